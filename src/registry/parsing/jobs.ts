// What the parser's thread is asked, and what it answers.
import type { Definition } from "../registry.ts";
import type { Bag } from "../terms.ts";
import type { Grammar } from "./grammars.ts";

export interface IndexedDefinition {
  symbol: string;
  kind: string;
  contract: string;
  lines: number;
}

/** All that is kept of a file's content. */
export interface Facts {
  definitions: IndexedDefinition[];
  terms: Bag;
  lines: number;
}

export interface Answers {
  facts: Facts;
  outline: Definition[];
}

export interface Job {
  wanted: keyof Answers;
  grammar: Grammar | undefined;
  source: string;
}
