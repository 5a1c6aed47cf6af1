// The subcommands that change a thread's state.

import type { Command } from "commander";
import { shortId } from "../../../core/text.ts";
import { complete, drop, isOpen, resume } from "../../../memory/threads/states.ts";
import type { Thread } from "../../../memory/threads/thread.ts";
import { currentBranch } from "../../../system/git/head.ts";
import { outerSession, refuseIfWrapped } from "../../../system/nesting.ts";
import { addUpdateCommand, reportUpdate, type UpdateOptions, updateThread, withThread } from "./update.ts";

export function declareStateCommands(thread: Command): void {
  addUpdateCommand(
    thread,
    "resume <work>",
    "make it active here, so that the next session receives it",
    "thread resume login",
  ).action(resumeThread);
  addUpdateCommand(
    thread,
    "complete <work>",
    "close it, once its required work is verified",
    "thread complete login",
  ).action(completeThread);
  addUpdateCommand(
    thread,
    "drop <work>",
    "close it unfinished; no agent hears of it again",
    "thread drop login",
  ).action(dropThread);
}

function resumeThread(name: string, options: UpdateOptions): Promise<void> {
  return withThread(name, async (store, id, { worktree }) => {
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

function completeThread(name: string, options: UpdateOptions): Promise<void> {
  refuseIfWrapped("thread complete");
  return updateThread(name, options, "is completed", (thread) => complete(thread, Date.now(), name), false);
}

function dropThread(name: string, options: UpdateOptions): Promise<void> {
  refuseIfWrapped("thread drop");
  return updateThread(name, options, "is dropped", (thread) => drop(thread, Date.now()), false);
}
