// Knowing a text again without keeping it.
import { createHash } from "node:crypto";
import { countShared, unique } from "../../core/text.ts";
import { queryTerms } from "../recall/search-terms.ts";

/** Short hashes of a text's terms, in no order that the text had. */
export type TermPrint = string[];

const ALIKE = 0.75;
const CONTAINED = 0.9;
/** Fewer terms than this turn up together in a long text by chance. */
const DISTINCTIVE = 6;

export function termPrint(text: string): TermPrint {
  const hashes = queryTerms(text).map((term) => createHash("sha256").update(term).digest("hex").slice(0, 5));
  return unique(hashes).sort();
}

/** Whether `later` says the same in nearly the same words, alone or among other things. */
export function repeats(later: ReadonlySet<string>, earlier: TermPrint): boolean {
  const shared = countShared(earlier, later);
  if (shared === 0) return false;
  if ((2 * shared) / (later.size + earlier.length) >= ALIKE) return true;
  return earlier.length >= DISTINCTIVE && shared / earlier.length >= CONTAINED;
}
