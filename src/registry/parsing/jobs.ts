// What the parser's thread is asked, and what it answers.

import type { Bag } from "../bag.ts";
import { defaultExportName } from "../concept-names.ts";
import type { Definition } from "../registry.ts";
import { compileIfBig, type WasmModule } from "./big-grammars.ts";
import { type Grammar, grammarOf, type Syntax, syntaxOf } from "./grammars.ts";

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
  grammar: Grammar | undefined;
  /** The grammar's module, unless the thread is to load it. */
  compiled: WasmModule | undefined;
}

export function jobFor(wanted: keyof ParserAnswers, path: string, source: string): ParserJob {
  const syntax = syntaxOf(path);
  const grammar = grammarOf(syntax, source);
  return {
    wanted,
    syntax,
    source,
    exportName: defaultExportName(path),
    grammar,
    compiled: grammar && compileIfBig(grammar),
  };
}
