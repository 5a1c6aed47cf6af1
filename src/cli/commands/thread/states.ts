// The subcommands that change a thread's state.

import type { Command } from "commander";
import { shortId } from "../../../core/text.ts";
import { complete, drop, isOpen, resume } from "../../../memory/threads/states.ts";
import type { Thread } from "../../../memory/threads/thread.ts";
import { currentBranch } from "../../../system/git/head.ts";
import { outerSession, refuseIfWrapped } from "../../../system/nesting.ts";
import { addUpdateCommand, reportUpdate, type UpdateOptions, updateThread, withThreads } from "./update.ts";

export function declareStateCommands(thread: Command): void {
  addUpdateCommand(
    thread,
    "resume <id>",
    "make it active here, so that the next session receives it",
    "thread resume 1a2b",
  ).action(resumeThread);
  addUpdateCommand(
    thread,
    "complete <id>",
    "close it, once its required work is verified",
    "thread complete 1a2b",
  ).action(completeThread);
  addUpdateCommand(
    thread,
    "drop <id>",
    "close it unfinished; no agent hears of it again",
    "thread drop 1a2b",
  ).action(dropThread);
}

function resumeThread(id: string, options: UpdateOptions): Promise<void> {
  return withThreads(async (store, { worktree }) => {
    const branch = await currentBranch(worktree);
    const change = (thread: Thread): Thread => {
      if (!isOpen(thread)) refuseIfWrapped("thread resume");
      return resume(thread, { branch, worktree }, Date.now());
    };
    const thread = store.update(id, change, options.ifVersion);
    const other = store.presences(outerSession()).find(({ threadId }) => threadId === thread.id);
    const caveat = other ? `, but no new session gets it until session ${shortId(other.sessionId)} ends` : "";
    reportUpdate(
      options,
      thread,
      `is active ${branch === null ? `in ${worktree}` : `on ${branch}`}${caveat}`,
    );
  });
}

function completeThread(id: string, options: UpdateOptions): Promise<void> {
  refuseIfWrapped("thread complete");
  return updateThread(id, options, "is completed", (thread) => complete(thread, Date.now()));
}

function dropThread(id: string, options: UpdateOptions): Promise<void> {
  refuseIfWrapped("thread drop");
  return updateThread(id, options, "is dropped", (thread) => drop(thread, Date.now()));
}
