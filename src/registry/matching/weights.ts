// Written by bench/match-fit.mjs.
import type { Weights } from "./likely-places.ts";

export const WEIGHTS: Weights = {
  file: {
    pathNamed: 1.61,
    symbolsNamed: 1.64,
    nameSpelled: 2.14,
    nameInSummary: 2.62,
    summaryNameWords: 1.07,
    nameWords: 1.21,
    summaryWords: 1.39,
    words: 1.5,
    spellings: 0.78,
    pairs: 0.98,
    precedents: 1.27,
    activity: 0.3,
    size: -0.03,
    elsewhere: 3.05,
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
