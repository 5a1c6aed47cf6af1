// The entry of the parser's thread. It answers one job at a time, and any failure ends it.
import { parentPort } from "node:worker_threads";
import { checksum } from "../checksum.ts";
import { type LocatedDefinition, lastRowOf, outlined } from "./definitions.ts";
import { type DefinitionSpan, factsOf } from "./facts.ts";
import type { ParserAnswers, ParserJob } from "./jobs.ts";
import { parse, startParser } from "./parse.ts";

const DECLARATION =
  /^(?:[a-z]+ ){0,4}(class|struct|interface|object|protocol|trait|enum) (\p{Lu}[\p{L}\p{N}_]*)(?!.*;\s*$)/u;

await startParser();
parentPort?.on("message", async (job: ParserJob) => parentPort?.postMessage(await answer(job)));
parentPort?.postMessage("ready");

async function answer(job: ParserJob): Promise<ParserAnswers[keyof ParserAnswers]> {
  const { wanted, syntax, source } = job;
  if (wanted === "outline") return (await parse(job, (found) => found.map(outlined))) ?? [];
  const spans = await parse(job, (found) => found.map(spanOf));
  return factsOf(source, spans ?? (syntax === "code" ? declaredTypes(source) : []));
}

function spanOf({ node, last, symbol, kind, contract }: LocatedDefinition): DefinitionSpan {
  return { symbol, kind, contract, firstRow: node.startPosition.row, lastRow: lastRowOf(last) };
}

/** The types that start a line, in a language with no grammar, so that prose can still name them. */
function declaredTypes(source: string): DefinitionSpan[] {
  return source.split("\n").flatMap((line, row) => {
    const [declaration, kind, symbol] = DECLARATION.exec(line.replace(/\{.*/, "")) ?? [];
    if (!declaration || !kind || !symbol) return [];
    return [{ symbol, kind, contract: checksum([declaration]), firstRow: row, lastRow: row }];
  });
}
