// Grammars that V8 must never optimise. Their lexers are so large that it spends hundreds of megabytes on one, or
// for Swift's tens of seconds, during which its thread cannot be ended. Unoptimised, they are about as quick.
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { TetherError } from "../../core/errors.ts";
import { nameSet } from "../../core/text.ts";
import { dependencyFile, reinstallAdvice } from "../../system/installation.ts";
import { type Grammar, grammarFile } from "./grammars.ts";

/** The little of WebAssembly that is used here, as Node's types have none of it. */
declare const WebAssembly: { Module: new (bytes: Buffer) => WasmModule };
export type WasmModule = object;

const BIG = nameSet("bash c cpp c_sharp kotlin ruby swift");
/** With these off, all of a module is compiled at once, by the baseline compiler, and stays so. */
const FLAGS = ["wasm-tier-up", "wasm-dynamic-tiering", "wasm-lazy-compilation"];

const compiled = new Map<Grammar, WasmModule>();

/**
 * A big grammar's module, which threads can share. Undefined for any other grammar. Only the main thread may call
 * this, as V8's flags are the whole process's.
 */
export function compileIfBig(grammar: Grammar): WasmModule | undefined {
  if (BIG.has(grammar) && !compiled.has(grammar)) compiled.set(grammar, compileUnoptimized(read(grammar)));
  return compiled.get(grammar);
}

function read(grammar: Grammar): Buffer {
  try {
    return readFileSync(dependencyFile(grammarFile(grammar)));
  } catch {
    throw new TetherError(`tether's grammar ${grammarFile(grammar)} is not installed. ${reinstallAdvice()}`);
  }
}

function compileUnoptimized(bytes: Buffer): WasmModule {
  for (const flag of FLAGS) setFlagsFromString(`--no-${flag}`);
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    for (const flag of FLAGS.toReversed()) setFlagsFromString(`--${flag}`);
  }
}
