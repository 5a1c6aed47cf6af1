// The subcommands that leave a note on a thread.

import type { Command } from "commander";
import { threadNotes } from "../../../memory/threads/notes.ts";
import { requireOpen } from "../../../memory/threads/states.ts";
import {
  type Authorship,
  type Thread,
  withCheckpoint,
  withDecision,
  withFailure,
  withHandoff,
} from "../../../memory/threads/thread.ts";
import { snapshotOf } from "../../../memory/threads/thread-workspace.ts";
import { outerSession } from "../../../system/nesting.ts";
import { collect } from "../../declarations.ts";
import { linesOf, print } from "../../views/output.ts";
import { threadJson } from "../../views/thread-json.ts";
import {
  addUpdateCommand,
  reportUpdate,
  requireWords,
  textOf,
  type UpdateOptions,
  withThread,
} from "./update.ts";

const HANDOFF_TOKENS = 4000;

export function declareNoteCommands(thread: Command): void {
  addUpdateCommand(
    thread,
    "checkpoint <work> [note...]",
    "note where the work stands, with its commit and tree",
    'thread checkpoint login "TTL works" --decision "Keep times in UTC"',
  )
    .option("--decision <text>", "something that was decided (repeatable)", collect)
    .option("--failure <text>", "something that did not work (repeatable)", collect)
    .action(checkpoint);
  addUpdateCommand(
    thread,
    "handoff <work> [note...]",
    "leave a note, and print what the next agent or person needs",
    'thread handoff login "Only the docs are left"',
  ).action(handoff);
}

function checkpoint(
  name: string,
  words: string[],
  options: UpdateOptions & { decision?: string[]; failure?: string[] },
  command: Command,
): Promise<void> {
  const note = textOf(words, command);
  const { decision: decisions = [], failure: failures = [] } = options;
  requireWords({ "a decision": decisions, "a failure": failures });
  return withThread(name, async (store, id, workspace) => {
    const snapshot = await snapshotOf(store.get(id), workspace);
    const by = author();
    const change = (thread: Thread): Thread => {
      const noted = withCheckpoint(requireOpen(thread, name), { note, ...snapshot }, by);
      const decided = decisions.reduce((soFar, text) => withDecision(soFar, text, by), noted);
      return failures.reduce((soFar, text) => withFailure(soFar, text, by), decided);
    };
    reportUpdate(options, store.update(id, change, options.ifVersion), "has a new checkpoint", name);
  });
}

function handoff(name: string, words: string[], options: UpdateOptions, command: Command): Promise<void> {
  const note = textOf(words, command);
  return withThread(name, (store, id) => {
    const change = (thread: Thread): Thread => withHandoff(requireOpen(thread, name), note, author());
    const thread = store.update(id, change, options.ifVersion);
    const text = threadNotes(thread, { tokens: HANDOFF_TOKENS });
    print(options, { ...threadJson(thread), text }, () => linesOf(text));
  });
}

function author(): Authorship {
  return { sessionId: outerSession(), now: Date.now() };
}
