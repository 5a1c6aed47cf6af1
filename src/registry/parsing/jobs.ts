// What the parser's thread is asked, and what it answers.

import type { Bag } from "../bag.ts";
import type { Definition } from "../registry.ts";
import type { Syntax } from "./grammars.ts";

export interface IndexedDefinition {
  symbol: string;
  kind: string;
  contract: string;
  lines: number;
  /** Its part of the file's `passageStems`. */
  stemsStart: number;
  stemsEnd: number;
}

/** All that is kept of a file's content. */
export interface Facts {
  definitions: IndexedDefinition[];
  terms: Bag;
  /** Stems that stand together. */
  pairs: Bag;
  neighbourhoods: Uint8Array;
  /** The distinct stems of each definition in turn, ascending, less those of the definitions inside it. */
  passageStems: Uint32Array;
}

export interface ParserAnswers {
  facts: Facts;
  outline: Definition[];
}

export interface ParserJob {
  wanted: keyof ParserAnswers;
  syntax: Syntax;
  source: string;
  /** The symbol that an anonymous default export gets. */
  exportName: string | undefined;
}
