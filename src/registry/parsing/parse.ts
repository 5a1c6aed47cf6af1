// Runs tree-sitter, and loads each grammar when a file first needs it.
import { Language, type Node, Parser } from "web-tree-sitter";
import { dependencyFile } from "../../system/installation.ts";
import type { WasmModule } from "./big-grammars.ts";
import { findDefinitions, type LocatedDefinition } from "./definitions.ts";
import { type Grammar, grammarFile } from "./grammars.ts";
import type { ParserJob } from "./jobs.ts";
import { RULES } from "./language-rules.ts";
import { withLateOptimizing } from "./late-optimizing.ts";
import { mask } from "./masking/mask.ts";

const parsers = new Map<Grammar, Parser>();

export function startParser(): Promise<void> {
  const locateFile = (): string => dependencyFile("web-tree-sitter/web-tree-sitter.wasm");
  return withLateOptimizing(() => Parser.init({ locateFile }));
}

/** What `read` makes of a file's definitions, whose nodes are freed after it. Undefined if the file has no grammar. */
export async function parse<Result>(
  { syntax, source, exportName, grammar, compiled }: ParserJob,
  read: (definitions: LocatedDefinition[], root: Node) => Result,
): Promise<Result | undefined> {
  if (!grammar) return undefined;
  const tree = (await parserFor(grammar, compiled)).parse(mask(source, syntax, grammar));
  if (!tree) return undefined;
  const result = read(findDefinitions(tree.rootNode, source, RULES[grammar], exportName), tree.rootNode);
  tree.delete();
  return result;
}

async function parserFor(grammar: Grammar, compiled: WasmModule | undefined): Promise<Parser> {
  let parser = parsers.get(grammar);
  if (!parser) {
    const load = (): Promise<Language> => Language.load(dependencyFile(grammarFile(grammar)));
    parser = new Parser().setLanguage(
      compiled ? Language.loadSync(compiled) : await withLateOptimizing(load),
    );
    parsers.set(grammar, parser);
  }
  return parser;
}
