// Written by bench/match-fit.mjs.
import type { Weights } from "./likely-places.ts";

export const WEIGHTS: Weights = {
  file: {
    pathNamed: 1.41,
    symbolsNamed: 1.83,
    nameSpelled: 2.17,
    nameInSummary: 2.67,
    summaryNameWords: 1.03,
    nameWords: 1.41,
    summaryWords: 1.62,
    words: 1.07,
    spellings: 0.8,
    pairs: 1.51,
    precedents: 1.33,
    activity: 0.19,
    size: 0.04,
    elsewhere: 2.87,
  },
  symbol: {
    named: 1.57,
    nameWords: 1.54,
    words: 0.97,
    summaryWords: 1.53,
    size: 0.59,
    isFunction: 1.6,
    elsewhere: 4.72,
  },
};
