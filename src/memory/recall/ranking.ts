// Which notes a prompt is about, and in what order.
import type { Recallable, RecallStore } from "../../store/recall-store.ts";
import { isPlain } from "./query.ts";

const CANDIDATES = 40;
const POSTINGS = 5000;
export const LEAST_LIKENESS = 0.2;

export interface Match {
  note: Recallable;
  score: number;
  likeness: number;
  shared: string[];
}

export function findMatches(store: RecallStore, terms: string[]): Match[] {
  const size = store.size();
  if (size === 0) return [];
  const frequencies = store.frequencies(terms);
  const weight = (term: string): number =>
    ((isPlain(term) ? 0.3 : 1) * Math.log(1 + (size + 10) / Math.max(1, frequencies.get(term) ?? 0))) /
    Math.log(size + 11);
  const whole = terms.reduce((sum, term) => sum + weight(term) ** 2, 0);
  let postings = 0;
  const rarest = [...frequencies]
    .filter(([, count]) => count > 0)
    .sort((a, b) => a[1] - b[1])
    .filter(([, count], index) => {
      postings += count;
      return index === 0 || postings <= POSTINGS;
    });
  return store
    .matching(
      rarest.map(([term]) => term),
      CANDIDATES,
    )
    .map((note) => {
      const own = new Set(`${note.keyTerms} ${note.textTerms} ${note.fileTerms}`.split(" "));
      const shared = terms.filter((term) => own.has(term));
      const likeness = shared.reduce((sum, term) => sum + weight(term) ** 2, 0) / whole;
      return { note, shared, likeness, score: likeness };
    })
    .sort((a, b) => b.score - a.score);
}
