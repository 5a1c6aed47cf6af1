// Weighs the evidence into the files, and the symbols in them, that a plan is likely to change.
import { type LikelyFile, MAX_FILES } from "../../intents/verdicts/gist.ts";
import type { IndexedFile } from "../indexing/worktree-index.ts";
import { type FileFeatures, gatherFileEvidence, type MatchInputs } from "./file-evidence.ts";
import { addTo, best, chancesOf, weigh } from "./scoring.ts";
import type { Scores } from "./search.ts";
import { gatherSymbolEvidence, type SymbolFeatures } from "./symbol-evidence.ts";

/** The weight of each feature. `elsewhere` is the score of the change being in none of the candidates. */
export interface Weights {
  file: FileFeatures & { elsewhere: number };
  symbol: SymbolFeatures & { elsewhere: number };
}

/**
 * The penalty for a file of another role, as tests and docs repeat the words of their code. Not fitted: the data
 * has only source.
 */
const OFF_AIM_PENALTY = 9;
const FILES_WITH_SYMBOLS = 4;
const SYMBOLS_PER_FILE = 4;
const MIN_SYMBOL_SHARE = 0.04;

export function likelyFiles(inputs: MatchInputs, weights: Weights): LikelyFile[] {
  return best(fileChances(inputs, weights), MAX_FILES).map(([file, weight], rank) => ({
    path: file.path,
    weight,
    symbols: rank < FILES_WITH_SYMBOLS ? likelySymbols(file, inputs, weights) : [],
    ...(rank < FILES_WITH_SYMBOLS && {
      activity: Number(inputs.history.shareChanging(file.path).toPrecision(2)),
    }),
    ...(inputs.claims.some(
      ({ action, path, symbol }) => path === file.path && symbol && action !== "use",
    ) && {
      claimed: true,
    }),
  }));
}

function fileChances(inputs: MatchInputs, { file: weights }: Weights): Scores {
  const evidence = gatherFileEvidence(inputs);
  const scores = evidence.map(({ file, features }) => {
    const isOffAim = file.role !== inputs.search.role && !features.pathNamed;
    return weigh(features, weights) - (isOffAim ? OFF_AIM_PENALTY : 0);
  });
  const chances = chancesOf(scores, weights.elsewhere);
  return new Map(evidence.map(({ file }, index) => [file, chances[index] ?? 0]));
}

function likelySymbols(
  file: IndexedFile,
  inputs: MatchInputs,
  { symbol: weights }: Weights,
): LikelyFile["symbols"] {
  const evidence = gatherSymbolEvidence(file, inputs);
  const chances = chancesOf(
    evidence.map(({ features }) => weigh(features, weights)),
    weights.elsewhere,
  );
  const shares = new Map<string, number>();
  for (const [index, { symbol }] of evidence.entries()) addTo(shares, symbol, chances[index] ?? 0);
  // A function that the plan only calls is in its words for that reason. A class's members are another matter.
  for (const { action, path, symbol } of inputs.claims) {
    const isChangedToo = inputs.claims.some((claim) => claim.symbol === symbol && claim.action !== "use");
    if (action === "use" && path === file.path && symbol && !isChangedToo) shares.delete(symbol);
  }
  return best(shares, SYMBOLS_PER_FILE).filter(([, share]) => share >= MIN_SYMBOL_SHARE);
}
