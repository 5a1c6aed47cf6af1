// The user's list and search, which take in threads. Those are in no index, so they are read through.

import type { Database } from "../../store/sqlite.ts";
import { queryTerms, searchTerms, snippet } from "../recall/search-terms.ts";
import { type Item, ItemStore } from "../sqlite/item-store.ts";
import { DEFAULT_LIMIT, type Hit, NoteStore, PROJECT_SCOPE, SNIPPET_LENGTH } from "../sqlite/note-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import type { Thread } from "../threads/thread.ts";

/** The scripts that put no space between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

export type MemorySearchResult = Hit | (Omit<Hit, "kind"> & { kind: "thread" });

/** Lists items and threads, the latest first. */
export function listItems(
  database: Database,
  { kind, limit }: { kind?: Item["kind"]; limit?: number } = {},
): Item[] {
  const threads = !kind || kind === "thread" ? new ThreadStore(database).list() : [];
  return [...new ItemStore(database).list({ kind, limit }), ...threads.map(itemOf)]
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .slice(0, limit);
}

/** The items whose title or text has every one of these words, whole and in any case. The latest is first. */
export function itemsWithWords(database: Database, words: string): Item[] {
  const wordsIn = (text: string): string[] =>
    text
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const wanted = wordsIn(words);
  const hasAll = ({ kind, title, text }: Item): boolean => {
    // A thread's text is its state.
    const own = wordsIn(kind === "thread" ? title : `${title} ${text}`);
    return wanted.every((word) =>
      UNSPACED.test(word) ? own.some((each) => each.includes(word)) : own.includes(word),
    );
  };
  return wanted.length > 0 ? listItems(database).filter(hasAll) : [];
}

/** Searches notes and threads, best first. A thread with all of the words ranks with the best note. */
export function searchAll(database: Database, words: string, limit = DEFAULT_LIMIT): MemorySearchResult[] {
  const hits = new NoteStore(database).search(words, { project: true, limit });
  const terms = queryTerms(words);
  const threads = new ThreadStore(database).list().flatMap((thread): MemorySearchResult[] => {
    const text = textOf(thread);
    const own = new Set(searchTerms(`${thread.objective} ${text}`));
    const shared = terms.filter((term) => own.has(term));
    if (shared.length === 0) return [];
    const score = ((hits[0]?.score ?? 1) * shared.length) / terms.length;
    const place = { id: thread.id, scope: PROJECT_SCOPE, sessionId: null, step: null };
    return [{ kind: "thread", ...place, key: thread.objective, text, score }];
  });
  return [...hits, ...threads]
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map((hit) => (hit.kind === "thread" ? { ...hit, text: snippet(hit.text, terms, SNIPPET_LENGTH) } : hit));
}

function itemOf({ id, objective, state, updatedAt }: Thread): Item {
  return { kind: "thread", id, title: objective, text: state, session: null, updatedAt };
}

function textOf(thread: Thread): string {
  const { approach, requirements, steps, decisions, failures, checkpoints, handoffs, files } = thread;
  const entries = [...steps, ...decisions, ...failures, ...checkpoints, ...handoffs].map(({ text }) => text);
  return [approach, ...requirements, ...entries, ...files].filter(Boolean).join("; ");
}
