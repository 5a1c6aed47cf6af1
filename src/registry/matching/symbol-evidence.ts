// The evidence for which of a file's definitions a plan would change.
import { symbolsOverlap } from "../../intents/verdicts/plan-overlaps.ts";
import { includesTerm } from "../bag.ts";
import { lastPart } from "../claims/names.ts";
import type { IndexedFile } from "../indexing/worktree-index.ts";
import { stemsIn, termId } from "../terms.ts";
import type { MatchInputs } from "./file-evidence.ts";
import { rarity, sum } from "./scoring.ts";

export interface SymbolFeatures {
  /** The plan names it. */
  named: number;
  /** The share of its name that the plan has. */
  nameWords: number;
  /** It has words of the plan, or of the summary, that few of the file's definitions have. */
  words: number;
  summaryWords: number;
  size: number;
  isFunction: number;
}

export interface SymbolEvidence {
  symbol: string;
  features: SymbolFeatures;
}

const MAX_DEFINITIONS = 400;

export function gatherSymbolEvidence(
  file: IndexedFile,
  { query, claims, search }: MatchInputs,
): SymbolEvidence[] {
  const definitions = file.definitions
    // Work that is near a class's name is seldom on the class itself.
    .filter(({ kind }) => kind !== "class")
    .map(({ symbol, kind, stemsStart, stemsEnd }) => ({
      symbol,
      kind,
      stems: file.words.passageStems.subarray(stemsStart, stemsEnd),
    }))
    .sort((a, b) => b.stems.length - a.stems.length)
    .slice(0, MAX_DEFINITIONS);
  // The path's stems told which file it is, and say nothing of where in it.
  const pathStems = stemsIn(file.path);
  const beyondPath = (stems: string[]): string[] => stems.filter((stem) => !pathStems.includes(stem));
  const scoresFor = (stems: string[]): number[] => {
    const scores = definitions.map(() => 0);
    for (const stem of stems.filter((each) => includesTerm(file.words.terms.ids, termId(each)))) {
      const id = termId(stem);
      const matching = definitions.flatMap(({ stems }, index) => (includesTerm(stems, id) ? index : []));
      const weight = rarity(matching.length, definitions.length) * Math.sqrt(search.relativeRarity(stem));
      for (const index of matching) scores[index] = (scores[index] ?? 0) + weight;
    }
    return scores;
  };
  const [words, summaryWords] = [
    scoresFor(beyondPath(query.all.stems)),
    scoresFor(beyondPath(query.summary.stems)),
  ];
  const named = claims.flatMap(
    ({ action, path, symbol }) => (action !== "use" && path === file.path && symbol) || [],
  );
  const planStems = new Set(beyondPath(query.all.stems));

  return definitions.map(({ symbol, kind, stems }, index) => {
    const name = stemsIn(lastPart(symbol));
    return {
      symbol,
      features: {
        named: Number(
          named.some((each) => lastPart(each) === lastPart(symbol) && symbolsOverlap(each, symbol)),
        ),
        nameWords: sum(name.map((stem) => Number(planStems.has(stem)))) / (name.length + 1),
        words: Math.log1p(words[index] ?? 0),
        summaryWords: Math.log1p(summaryWords[index] ?? 0),
        size: Math.log1p(stems.length),
        isFunction: Number(kind === "function" || kind === "method"),
      },
    };
  });
}
