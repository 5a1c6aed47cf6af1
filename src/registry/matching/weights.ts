// Written by bench/match-fit.mjs.
import type { Weights } from "./likely-files.ts";

export const WEIGHTS: Weights = {
  file: {
    pathNamed: 1.55,
    symbolsNamed: 1.53,
    nameSpelled: 2.16,
    nameInSummary: 2.48,
    summaryNameWords: 1.09,
    nameWords: 1.32,
    summaryWords: 1.45,
    words: 0.94,
    spellings: 0.75,
    pairs: 0.94,
    nearby: 1.02,
    precedents: 1.15,
    activity: 0.25,
    elsewhere: 2.85,
  },
  symbol: {
    named: 3.1,
    nameWords: 1.83,
    words: 0.53,
    summaryWords: 1.76,
    size: 0.91,
    isFunction: 0.22,
    elsewhere: 4.3,
  },
};
