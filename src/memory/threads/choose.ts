// Which of the active threads a session takes up. A wrong thread misleads, so in doubt it is none.
import { countShared, shortId } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import type { BranchRename } from "../../system/git/branch-renames.ts";
import { asksToCarryOn, saysToGoOn, tellingTerms } from "../episodes/prompts.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { standingPartOf } from "./rounds.ts";
import { belongsTo, vocabularyOf, withBranchRenamed } from "./same-thread.ts";
import { isOpen } from "./states.ts";
import { isAboutThread } from "./subject.ts";
import { unresolvedFailures } from "./thread.ts";
import type { Thread, ThreadLocation } from "./thread-schema.ts";
import { undoingAsSeenFrom } from "./thread-workspace.ts";

export interface ThreadRequest extends ThreadLocation {
  prompt: string;
  ownThread?: string | undefined;
  sessionId?: string | undefined;
  /** Threads that this session has left for a new task. */
  passOver?: string[] | undefined;
  renames?: readonly BranchRename[] | undefined;
}

export interface ThreadChoice extends ExplainedChoice {
  /** The active threads that were not chosen. */
  others: { id: string; why: string }[];
}

/** A prompt names a thread by this many words that no other candidate has. */
const NAMING_TERMS = 2;
const UNDONE = "Its changes have been undone.";

interface ExplainedChoice {
  /** The thread, without whatever of it has been undone. */
  thread?: Thread | undefined;
  why: string;
}

interface ChoiceInput extends ThreadLocation {
  prompt: string;
  isUnfinished(thread: Thread): boolean;
}

/** Chooses the thread for a prompt, and says why. It writes nothing. */
export function chooseThread(database: Database, request: ThreadRequest): ThreadChoice {
  const { ownThread, sessionId, passOver = [], renames = [] } = request;
  const store = new ThreadStore(database);
  const active = store.list({ states: ["active"] }).map((thread) => withBranchRenamed(thread, renames));
  const taken = new Map(passOver.map((id) => [id, "This session left it for a new task."]));
  const liveSessions = active.length > 0 || ownThread ? store.presences(sessionId) : [];
  for (const live of liveSessions) {
    taken.set(live.threadId, `Session ${shortId(live.sessionId)} is working on it.`);
  }

  const own = ownThread === undefined ? undefined : store.find(ownThread);
  const standing = (thread: Thread): Thread | undefined => {
    const part = standingPartOf(thread, undoingAsSeenFrom(request, thread));
    if (!part) taken.set(thread.id, UNDONE);
    return part;
  };
  const choose = (): ExplainedChoice => {
    if (own && isOpen(own) && !taken.has(own.id)) {
      const thread = standing(withBranchRenamed(own, renames));
      return { thread, why: thread ? "It is this session's own thread." : UNDONE };
    }
    // Only those that could be chosen have their files read.
    const candidates = active.flatMap((thread) =>
      active.length === 1 || belongsTo(thread, request) ? (standing(thread) ?? []) : thread,
    );
    const here = { ...request, isUnfinished: (thread: Thread) => isUnfinished(database, thread) };
    const found = chooseAmong(candidates, new Set(taken.keys()), here);
    if (!found.thread || isAboutThread(request.prompt, found.thread)) return found;
    return { why: "The prompt is about something else." };
  };
  const choice = choose();
  const others = active
    .filter(({ id }) => id !== choice.thread?.id)
    .map((thread) => {
      const { id, branch, worktree } = thread;
      const elsewhere = `It belongs to ${branch === null ? worktree : `branch ${branch}`}.`;
      const passed = choice.thread ? "Another thread comes first." : choice.why;
      return { id, why: taken.get(id) ?? (belongsTo(thread, request) ? passed : elsewhere) };
    });
  return { ...choice, others };
}

/**
 * Whether a thread was left failing or cut short. An episode with no outcome, though nobody is on its thread, ended
 * in a crash.
 */
function isUnfinished(database: Database, thread: Thread): boolean {
  if (unresolvedFailures(thread).length > 0) return true;
  const last = new EpisodeStore(database).ofThread(thread.id).at(-1);
  return last !== undefined && last.outcome !== "completed";
}

/**
 * Chooses one of the active threads. Those in `taken` cannot be chosen, but still count against another being the
 * only one.
 */
function chooseAmong(active: Thread[], taken: Set<string>, here: ChoiceInput): ExplainedChoice {
  if (active.length === 0) return { why: "No thread is active in this repository." };
  const free = active.filter(({ id }) => !taken.has(id));
  const where = here.branch === null ? "this worktree" : `branch ${here.branch}`;
  const local = free.filter((thread) => belongsTo(thread, here));
  if (local.length > 1) return chooseOfSeveral(local, where, here);
  if (local[0]) return { thread: local[0], why: `It is the active thread of ${where}.` };
  if (free.length === 0) return { why: "No active thread is free for this session." };
  if (active.length === 1 && free[0])
    return { thread: free[0], why: "It is the repository's only active thread." };
  return {
    why: `${active.length} threads are active, and none that is free belongs to ${where}, so none is guessed.`,
  };
}

function chooseOfSeveral(threads: Thread[], where: string, here: ChoiceInput): ExplainedChoice {
  const ofSeveral = `Of the ${threads.length} active threads of ${where}`;
  const inWorktree = threads.filter(({ worktree }) => worktree === here.worktree);
  const [only] = inWorktree;
  if (only && inWorktree.length === 1)
    return { thread: only, why: `${ofSeveral}, it is the one in this worktree.` };
  const named = namedBy(here.prompt, threads);
  if (named) return { thread: named, why: `${ofSeveral}, it is the one that the prompt names.` };
  const [resumed] = inWorktree.toSorted((a, b) => (b.resumedAt ?? 0) - (a.resumedAt ?? 0));
  if (resumed?.resumedAt && inWorktree.every(({ createdAt }) => createdAt <= (resumed.resumedAt ?? 0))) {
    return { thread: resumed, why: `${ofSeveral}, it is the one that you last resumed here.` };
  }
  const [unfinished, another] = asksToCarryOn(here.prompt) ? threads.filter(here.isUnfinished) : [];
  if (unfinished && !another)
    return { thread: unfinished, why: `${ofSeveral}, it is the only one that was left unfinished.` };
  return { why: `${ofSeveral}, the prompt clearly names none, so none is guessed.` };
}

function namedBy(prompt: string, threads: Thread[]): Thread | undefined {
  const byId = threads.filter(({ id }) => prompt.includes(shortId(id)));
  if (byId.length === 1) return byId[0];
  const asked = tellingTerms(prompt);
  const termsByWord = new Map<string, string[]>();
  const vocabularies = threads.map((thread) => vocabularyOf(thread, termsByWord));
  const telling = asked.filter((term) => vocabularies.filter((terms) => terms.has(term)).length === 1);
  const scores = vocabularies.map((terms) => countShared(telling, terms));
  const [best = 0, second = 0] = scores.toSorted((a, b) => b - a);
  // One word may be chance, unless the prompt has no other, or is about work that has begun.
  const needed = asked.length === 1 || saysToGoOn(prompt) ? 1 : NAMING_TERMS;
  return best >= needed && best > 2 * second ? threads[scores.indexOf(best)] : undefined;
}
