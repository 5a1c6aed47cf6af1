// Whether a first plan goes on with the thread that was offered. Two threads are better than one that mixes work.

import { countShared } from "../../core/text.ts";
import type { Plan } from "../../intents/plan.ts";
import { type BranchRename, renamedSince } from "../../system/git/branch-renames.ts";
import { saysToGoOn, tellingTerms, termsOf } from "../episodes/prompts.ts";
import { searchTerms } from "../recall/search-terms.ts";
import type { Thread, ThreadLocation } from "./thread.ts";

const SIMILAR = 0.6;

export function continuesThread(
  thread: Thread,
  plan: Plan,
  prompts: readonly string[],
  here: ThreadLocation,
): boolean {
  if (prompts.some((prompt) => goesOnWith(thread, prompt))) return true;
  // On another branch, the same files or the same words are as likely to be a colleague's work beside it.
  if (!belongsTo(thread, here)) return false;
  const files = new Set([...(plan.changes ?? []), ...(plan.removes ?? [])].map((each) => each.split("#")[0]));
  const shared = thread.files.filter((file) => files.has(file));
  // One file in common among many may be a manifest or a changelog.
  if (shared.length > files.size / 2) return true;
  const theirs = [thread.objective, ...thread.steps.map(({ text }) => text)].map(termsOf);
  return [plan.summary, ...prompts]
    .map(termsOf)
    .some((own) => theirs.some((other) => areSimilar(own, other)));
}

/**
 * Whether a thread belongs to this branch. With none, as on a detached HEAD or outside git, the worktree stands for
 * it.
 */
export function belongsTo(thread: Thread, { branch, worktree }: ThreadLocation): boolean {
  return branch === null ? thread.worktree === worktree : thread.branch === branch;
}

/** The thread with its branch's present name. */
export function withBranchRenamed(thread: Thread, renames: readonly BranchRename[]): Thread {
  const branch = thread.branch && renamedSince(thread.branch, thread.createdAt, renames);
  return branch === thread.branch ? thread : { ...thread, branch };
}

/** The terms by which a prompt may refer to it. Threads share most words, so `known` keeps each word's terms. */
export function vocabularyOf(
  { objective, approach, requirements, steps }: Thread,
  known = new Map<string, string[]>(),
): Set<string> {
  const texts = [objective, approach ?? "", ...requirements, ...steps.map(({ text }) => text)];
  const vocabulary = new Set<string>();
  for (const word of texts.join(" ").split(" ")) {
    const terms = known.get(word) ?? searchTerms(word);
    known.set(word, terms);
    for (const term of terms) vocabulary.add(term);
  }
  return vocabulary;
}

function goesOnWith(thread: Thread, text: string): boolean {
  if (!saysToGoOn(text)) return false;
  const own = tellingTerms(text);
  const theirs = vocabularyOf(thread);
  return own.length === 0 || own.some((term) => theirs.has(term));
}

function areSimilar(a: Set<string>, b: Set<string>): boolean {
  const common = countShared(a, b);
  return common > 1 && common / Math.sqrt(a.size * b.size) > SIMILAR;
}
