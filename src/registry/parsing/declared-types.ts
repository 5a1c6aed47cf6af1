import { checksum } from "../checksum.ts";
import type { Span } from "./facts.ts";

const DECLARATION =
  /^(?:[a-z]+ ){0,4}(class|struct|interface|object|protocol|trait|enum) (\p{Lu}[\p{L}\p{N}_]*)(?!.*;\s*$)/u;

/** For a language with no grammar: the types that start a line, so that prose can still name them. */
export function declaredTypes(source: string): Span[] {
  return source.split("\n").flatMap((line, row) => {
    const [declaration, kind, symbol] = DECLARATION.exec(line.replace(/\{.*/, "")) ?? [];
    if (!declaration || !kind || !symbol) return [];
    return [{ symbol, kind, contract: checksum([declaration]), firstRow: row, lastRow: row }];
  });
}
