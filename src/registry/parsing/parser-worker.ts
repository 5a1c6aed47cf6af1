// The entry of the parser's thread. It answers one job at a time, and any failure ends it.
import { parentPort } from "node:worker_threads";
import { Language, Parser } from "web-tree-sitter";
import { dependencyFile } from "../../system/installation.ts";
import { checksum } from "../checksum.ts";
import type { Definition } from "../registry.ts";
import { extentOf, findDefinitions, type LocatedDefinition, lastRowOf } from "./definitions.ts";
import { type DefinitionSpan, factsOf } from "./facts.ts";
import type { Grammar } from "./grammars.ts";
import type { ParserAnswers, ParserJob } from "./jobs.ts";
import { RULES } from "./language-rules.ts";
import { withLateOptimizing } from "./late-optimizing.ts";

const DECLARATION =
  /^(?:[a-z]+ ){0,4}(class|struct|interface|object|protocol|trait|enum) (\p{Lu}[\p{L}\p{N}_]*)(?!.*;\s*$)/u;

const locateFile = (): string => dependencyFile("web-tree-sitter/web-tree-sitter.wasm");
await withLateOptimizing(() => Parser.init({ locateFile }));
const parsers = new Map<Grammar, Parser>();
parentPort?.on("message", async (job: ParserJob) => parentPort?.postMessage(await answer(job)));
parentPort?.postMessage("ready");

async function answer(job: ParserJob): Promise<ParserAnswers[keyof ParserAnswers]> {
  const { wanted, syntax, source, exportName } = job;
  if (syntax === "code" || syntax === "text")
    return factsOf(source, syntax === "code" ? declaredTypes(source) : []);
  const tree = (await parserFor(syntax)).parse(source);
  const definitions = tree ? findDefinitions(tree.rootNode, source, RULES[syntax], exportName) : [];
  const result = wanted === "facts" ? factsOf(source, definitions.map(spanOf)) : definitions.map(outlined);
  tree?.delete();
  return result;
}

async function parserFor(grammar: Grammar): Promise<Parser> {
  let parser = parsers.get(grammar);
  if (!parser) {
    const file = dependencyFile(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
    parser = new Parser().setLanguage(await withLateOptimizing(() => Language.load(file)));
    parsers.set(grammar, parser);
  }
  return parser;
}

function spanOf({ node, symbol, kind, contract }: LocatedDefinition): DefinitionSpan {
  return { symbol, kind, contract, firstRow: node.startPosition.row, lastRow: lastRowOf(node) };
}

function outlined({ node, ...definition }: LocatedDefinition): Definition {
  const { first, last } = extentOf(node);
  return { ...definition, firstLine: first.startPosition.row + 1, lastLine: lastRowOf(last) + 1 };
}

/** The types that start a line, in a language with no grammar, so that prose can still name them. */
function declaredTypes(source: string): DefinitionSpan[] {
  return source.split("\n").flatMap((line, row) => {
    const [declaration, kind, symbol] = DECLARATION.exec(line.replace(/\{.*/, "")) ?? [];
    if (!declaration || !kind || !symbol) return [];
    return [{ symbol, kind, contract: checksum([declaration]), firstRow: row, lastRow: row }];
  });
}
