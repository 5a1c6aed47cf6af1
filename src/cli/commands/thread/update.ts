import { v4 as uuid } from "uuid";
import { TetherError } from "../../../core/errors.ts";
import { shortId } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { ThreadStore } from "../../../memory/sqlite/thread-store.ts";
import { threadNotes } from "../../../memory/threads/notes.ts";
import { snapshotOf } from "../../../memory/threads/site.ts";
import * as states from "../../../memory/threads/states.ts";
import { withStep } from "../../../memory/threads/steps.ts";
import { lineOf } from "../../../memory/threads/text.ts";
import {
  type Authorship,
  newThread,
  type Thread,
  withCheckpoint,
  withDecision,
  withFailure,
  withHandoff,
  withRequirement,
} from "../../../memory/threads/thread.ts";
import { currentBranch } from "../../../system/git/head.ts";
import { outerSession, refuseIfWrapped } from "../../../system/nesting.ts";
import type { Workspace } from "../../../system/workspace.ts";
import { linesOf, type OutputOptions, print } from "../../views/output.ts";
import { threadView } from "../../views/thread-json.ts";
import { describeUpdate } from "../../views/thread-lines.ts";

const HANDOFF_TOKENS = 4000;

export interface UpdateOptions extends OutputOptions {
  ifVersion?: number;
}

export function create(
  objective: string,
  options: OutputOptions & { step?: string[]; require?: string[] },
): Promise<void> {
  const { step: steps = [], require: requirements = [] } = options;
  requireWords({ "the objective": [objective], "a step": steps, "a requirement": requirements });
  return withThreads(async (store, { worktree }) => {
    const branch = await currentBranch(worktree);
    const bare = newThread({ id: uuid(), objective, branch, worktree, now: Date.now(), byUser: true });
    const planned = steps.reduce((soFar, text) => withStep(soFar, text, true), bare);
    report(options, store.create(requirements.reduce(withRequirement, planned)), "was created");
  });
}

export function addStep(
  id: string,
  text: string,
  options: UpdateOptions & { optional?: boolean },
): Promise<void> {
  requireWords({ "the step": [text] });
  return update(id, options, "has the step", (thread) => {
    const next = withStep(states.requireOpen(thread), text, !options.optional);
    const isWaived = next.steps.some(
      ({ id, required }) => !required && thread.steps.some((old) => old.id === id && old.required),
    );
    if (isWaived) refuseIfWrapped("thread add-step --optional");
    return next;
  });
}

export function checkpoint(
  id: string,
  note: string,
  options: UpdateOptions & { decision?: string[]; failure?: string[] },
): Promise<void> {
  const { decision: decisions = [], failure: failures = [] } = options;
  requireWords({ "a decision": decisions, "a failure": failures });
  return withThreads(async (store, workspace) => {
    const snapshot = await snapshotOf(store.get(id), workspace);
    const by = author();
    const change = (thread: Thread): Thread => {
      const noted = withCheckpoint(states.requireOpen(thread), { note, ...snapshot }, by);
      const decided = decisions.reduce((soFar, text) => withDecision(soFar, text, by), noted);
      return failures.reduce((soFar, text) => withFailure(soFar, text, by), decided);
    };
    report(options, store.update(id, change, options.ifVersion), "has a new checkpoint");
  });
}

export function handoff(id: string, note: string, options: UpdateOptions): Promise<void> {
  return withThreads((store) => {
    const change = (thread: Thread): Thread => withHandoff(states.requireOpen(thread), note, author());
    const thread = store.update(id, change, options.ifVersion);
    const text = threadNotes(thread, { tokens: HANDOFF_TOKENS });
    print(options, { ...threadView(thread), text }, () => linesOf(text));
  });
}

export function resume(id: string, options: UpdateOptions): Promise<void> {
  return withThreads(async (store, { worktree }) => {
    const branch = await currentBranch(worktree);
    const change = (thread: Thread): Thread => {
      if (!states.isOpen(thread)) refuseIfWrapped("thread resume");
      return states.resume(thread, { branch, worktree }, Date.now());
    };
    const thread = store.update(id, change, options.ifVersion);
    const other = store.presences(outerSession()).find(({ threadId }) => threadId === thread.id);
    const caveat = other ? `, but no new session gets it until session ${shortId(other.sessionId)} ends` : "";
    report(options, thread, `is active ${branch === null ? `in ${worktree}` : `on ${branch}`}${caveat}`);
  });
}

export function complete(id: string, options: UpdateOptions): Promise<void> {
  refuseIfWrapped("thread complete");
  return update(id, options, "is completed", (thread) => states.complete(thread, Date.now()));
}

export function drop(id: string, options: UpdateOptions): Promise<void> {
  refuseIfWrapped("thread drop");
  return update(id, options, "is dropped", (thread) => states.drop(thread, Date.now()));
}

export function withThreads(
  use: (store: ThreadStore, workspace: Workspace) => void | Promise<void>,
): Promise<void> {
  return withRecords(process.cwd(), ({ database, workspace }) => use(new ThreadStore(database), workspace));
}

function update(
  id: string,
  options: UpdateOptions,
  outcome: string,
  change: (thread: Thread) => Thread,
): Promise<void> {
  return withThreads((store) => report(options, store.update(id, change, options.ifVersion), outcome));
}

function report(options: OutputOptions, thread: Thread, outcome: string): void {
  print(options, threadView(thread), () => describeUpdate(thread, outcome));
}

function author(): Authorship {
  return { sessionId: outerSession(), now: Date.now() };
}

/** A blank one is most likely an unset variable. */
function requireWords(given: Record<string, string[]>): void {
  const [blank] = Object.entries(given).find(([, texts]) => texts.some((text) => !lineOf(text))) ?? [];
  if (blank) throw new TetherError(`${blank} is blank, so nothing was changed. Give it some words.`);
}
