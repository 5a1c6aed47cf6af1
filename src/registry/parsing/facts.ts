// Reduces a file to what the index keeps of it.
import { memoizeByWord } from "../../core/memoize-by-word.ts";
import { bagOf } from "../bag.ts";
import { nearbyPairFilterOf } from "../nearby-pairs.ts";
import type { Definition } from "../registry.ts";
import { addPairs, exactTerm, identifiersIn, nameKey, stemsIn, type TermId, termId } from "../terms.ts";
import type { Facts } from "./jobs.ts";

/** A definition, with rows counted from 0. */
export interface DefinitionSpan extends Pick<Definition, "symbol" | "kind" | "contract"> {
  firstRow: number;
  lastRow: number;
}

interface IdentifierTerms {
  stems: TermId[];
  /** Its stems, its spelling, and its words together. */
  all: TermId[];
}

const MAX_CACHED_WORDS = 200_000;
const termsOf = memoizeByWord(MAX_CACHED_WORDS, cutIntoTerms);

export function factsOf(source: string, spans: DefinitionSpan[]): Facts {
  const lines = source.split("\n");
  const owners = new Int32Array(lines.length).fill(-1);
  for (const [index, { firstRow, lastRow }] of spans.entries()) owners.fill(index, firstRow, lastRow + 1);

  const terms: TermId[] = [];
  const pairs: TermId[] = [];
  const allStems: TermId[] = [];
  const passages = spans.map((): TermId[] => []);
  for (const [row, line] of lines.entries()) {
    const stems: TermId[] = [];
    for (const identifier of identifiersIn(line)) {
      const found = termsOf(identifier);
      for (const id of found.all) terms.push(id);
      for (const id of found.stems) stems.push(id);
    }
    addPairs(stems, 1, pairs);
    for (const id of stems) allStems.push(id);
    const passage = passages[owners[row] ?? -1];
    if (passage) for (const id of stems) passage.push(id);
  }
  return {
    ...withPassages(spans, passages),
    terms: bagOf(terms),
    pairs: bagOf(pairs),
    neighbourhoods: nearbyPairFilterOf(allStems),
  };
}

/**
 * The definitions, with their stems in one array for the whole file, as thousands of small ones cost more than
 * what is in them.
 */
function withPassages(
  spans: DefinitionSpan[],
  passages: TermId[][],
): Pick<Facts, "definitions" | "passageStems"> {
  const stems: TermId[] = [];
  const definitions = spans.map(({ symbol, kind, contract, firstRow, lastRow }, index) => {
    const stemsStart = stems.length;
    for (const id of bagOf(passages[index] ?? []).ids) stems.push(id);
    return { symbol, kind, contract, lines: lastRow - firstRow + 1, stemsStart, stemsEnd: stems.length };
  });
  return { definitions, passageStems: new Uint32Array(stems) };
}

function cutIntoTerms(identifier: string): IdentifierTerms {
  const stems = stemsIn(identifier).map(termId);
  const key = nameKey(identifier);
  const spellings = stems.length > 0 ? [exactTerm(identifier), ...(key.includes(" ") ? [key] : [])] : [];
  return { stems, all: [...stems, ...spellings.map(termId)] };
}
