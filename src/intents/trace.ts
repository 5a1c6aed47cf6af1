// The footprint of one edit: what it does to a file, in symbols and marks. It holds no source text.

import * as z from "zod";
import { unique, wordsOf } from "../core/text.ts";
import { type Place, placeSchema } from "./change.ts";
import { type Claim, claimSchema } from "./claim.ts";
import { extentSchema } from "./extent.ts";
import { diffLines, type Hunk, isTelling, type Lines, markOf, splitLines } from "./line-diff.ts";

export const MOST_SYMBOLS = 200;

/** A symbol with its new contract, which is null if it is gone. */
const brokenContractSchema = z.object({ symbol: z.string(), contract: z.string().nullable() });

export const traceSchema = placeSchema.extend({
  claims: z.array(claimSchema),
  /** Marks of the lines that it adds, if the file has no other like them. */
  wrote: z.array(z.string()),
  /** Marks of the lines that it takes away. A line that it only adds to is not among them. */
  erased: z.array(z.string()),
  brokenContracts: z.array(brokenContractSchema),
  /** Where the file now differs from its base. Set only with a team master. */
  extent: extentSchema.optional(),
});
export type Trace = z.infer<typeof traceSchema>;

interface Span {
  symbol: string;
  firstLine: number;
  lastLine: number;
  contract: string;
}

/** A version of a file with its definitions, outermost first. */
export interface Outlined {
  text: string;
  /** Its definitions. Absent while it holds conflict markers, which no parser can make sense of. */
  definitions: Span[] | undefined;
}

/** Compares two versions of a file. Null stands for no file. */
export function traceEdit({ worktree, path }: Place, before: Outlined | null, after: Outlined | null): Trace {
  const afterLines = splitLines(after?.text ?? "");
  const hunks = diffLines(splitLines(before?.text ?? ""), afterLines);
  const symbols = touchedSymbols(hunks, before, after);

  const ofFile: Claim = { action: !after ? "remove" : before ? "change" : "create", path };
  const ofSymbols = symbols.map(
    ({ symbol, fate }): Claim => ({ action: fate === "removed" ? "remove" : "change", path, symbol }),
  );
  const claims = ofFile.action === "change" && symbols.length > 0 ? ofSymbols : [ofFile, ...ofSymbols];
  return {
    worktree,
    path,
    claims: claims.map((claim) => ({ ...claim, seen: true })),
    ...markLines(hunks, afterLines),
    brokenContracts: symbols
      .filter(({ fate }) => fate !== "compatible")
      .map(({ symbol, contract }) => ({ symbol, contract })),
  };
}

/** The footprint of an edit that could not be read. */
export function blindTrace({ worktree, path }: Place, claims: Claim[]): Trace {
  return { worktree, path, claims, wrote: [], erased: [], brokenContracts: [] };
}

interface Touched {
  symbol: string;
  fate: "compatible" | "new signature" | "removed";
  contract: string | null;
}

function touchedSymbols(hunks: Hunk[], before: Outlined | null, after: Outlined | null): Touched[] {
  if ([before, after].some((version) => version && !version.definitions)) return [];
  const [was, is] = [contractsOf(before), contractsOf(after)];
  const removedText = hunks.flatMap(({ removed }) => removed.lines).join("\n");
  const fateOf = (symbol: string): Touched["fate"] => {
    if (is.has(symbol))
      return was.has(symbol) && was.get(symbol) !== is.get(symbol) ? "new signature" : "compatible";
    // An edit that breaks the syntax hides definitions from the parser without removing them.
    return removedText.includes(symbol.split(".").at(-1) ?? "") ? "removed" : "compatible";
  };
  const symbols = hunks.flatMap(({ removed, added }) => [
    ...symbolsAt(removed, before),
    ...symbolsAt(added, after),
  ]);
  return unique(symbols)
    .slice(0, MOST_SYMBOLS)
    .map((symbol) => ({ symbol, fate: fateOf(symbol), contract: is.get(symbol) ?? null }));
}

function markLines(hunks: Hunk[], afterLines: string[]): Pick<Trace, "wrote" | "erased"> {
  const occurrences = new Map<string, number>();
  for (const line of afterLines) occurrences.set(line.trim(), (occurrences.get(line.trim()) ?? 0) + 1);
  const marksOf = (lines: string[], times: number): string[] =>
    lines
      .map((line) => line.trim())
      .filter((line) => isTelling(line) && (occurrences.get(line) ?? 0) === times)
      .map(markOf);
  const added = hunks.flatMap((hunk) => hunk.added.lines);
  return { wrote: marksOf(added, 1), erased: marksOf(hunks.flatMap(lostLines), 0) };
}

/** The innermost definition around each line. */
function symbolsAt({ first, lines }: Lines, version: Outlined | null): string[] {
  const near = (version?.definitions ?? []).filter(
    ({ firstLine, lastLine }) => firstLine < first + lines.length && lastLine >= first,
  );
  const owners: (string | undefined)[] = lines.map(() => undefined);
  for (const { symbol, firstLine, lastLine } of near) {
    owners.fill(symbol, Math.max(0, firstLine - first), lastLine - first + 1);
  }
  return owners.flatMap((symbol, index) => (symbol && lines[index]?.trim() ? [symbol] : []));
}

/** Each symbol's contract. Overloads share a name, and have one contract between them. */
function contractsOf(version: Outlined | null): Map<string, string> {
  const contracts = new Map<string, string>();
  for (const { symbol, contract } of version?.definitions ?? []) {
    contracts.set(symbol, (contracts.get(symbol) ?? "") + contract);
  }
  return contracts;
}

/** The removed lines that lose a word. Adding a name to another's import line discards nothing of theirs. */
function lostLines({ removed, added }: Hunk): string[] {
  const kept = new Set(wordsOf(added.lines.join(" ")));
  return removed.lines.filter((line) => wordsOf(line).some((word) => !kept.has(word)));
}
