// Written by bench/match-fit.mjs.
import type { Weights } from "./likely-files.ts";

export const WEIGHTS: Weights = {
  file: {
    pathNamed: 2.11,
    symbolsNamed: 1.57,
    nameSpelled: 2.08,
    nameInSummary: 1.93,
    summaryNameWords: 0.87,
    nameWords: 1.62,
    summaryWords: 1.28,
    words: 1.3,
    spellings: 0.72,
    pairs: 0.89,
    nearby: 0.69,
    precedents: 1.53,
    activity: 0.23,
    elsewhere: 2.92,
  },
  symbol: {
    named: 3,
    nameWords: 2.07,
    words: 0.56,
    summaryWords: 1.64,
    size: 0.94,
    isFunction: 0.08,
    elsewhere: 4.21,
  },
};
