// The footprint of one edit: what it does to a file, in symbols and marks. It holds no source text.

import * as z from "zod";
import { unique, wordsOf } from "../core/text.ts";
import { type WorktreeFile, worktreeFileSchema } from "./change.ts";
import { type Claim, claimSchema } from "./claim.ts";
import { extentSchema } from "./extent.ts";
import {
  diffLines,
  hasWords,
  type LineHunk,
  type LineRun,
  MOST_MARKS,
  markOf,
  splitLines,
} from "./line-diff.ts";

/** The most symbols of one file that are claimed by name. */
const MOST_SYMBOLS = 200;

/** A symbol with its new contract, which is null if it is gone. */
const brokenContractSchema = z.object({ symbol: z.string(), contract: z.string().nullable() });

export const editFootprintSchema = worktreeFileSchema.extend({
  claims: z.array(claimSchema),
  /** Marks of the lines that it adds, if the file has no other like them. */
  wrote: z.array(z.string()),
  /** Marks of the lines that it takes away. A line that it only adds to is not among them. */
  erased: z.array(z.string()),
  brokenContracts: z.array(brokenContractSchema),
  /** Where the file now differs from its base. Set only with a team master. */
  extent: extentSchema.optional(),
});
export type EditFootprint = z.infer<typeof editFootprintSchema>;

interface Span {
  symbol: string;
  firstLine: number;
  lastLine: number;
  contract: string;
}

/** A version of a file with its definitions, outermost first. */
export interface OutlinedText {
  text: string;
  /** Its definitions. Absent while it holds conflict markers, which no parser can make sense of. */
  definitions: Span[] | undefined;
}

/** Compares two versions of a file. Null stands for no file. */
export function footprintOfEdit(
  { worktree, path }: WorktreeFile,
  before: OutlinedText | null,
  after: OutlinedText | null,
): EditFootprint {
  const afterLines = splitLines(after?.text ?? "");
  const hunks = diffLines(splitLines(before?.text ?? ""), afterLines);
  const symbols = touchedSymbols(hunks, before, after);

  const ofFile: Claim = { action: !after ? "remove" : before ? "change" : "create", path };
  const ofSymbols = symbols.map(
    ({ symbol, effect }): Claim => ({ action: effect === "removed" ? "remove" : "change", path, symbol }),
  );
  const claims = ofFile.action === "change" && symbols.length > 0 ? ofSymbols : [ofFile, ...ofSymbols];
  const marks = markLines(hunks, afterLines);
  return {
    worktree,
    path,
    claims: boundedClaims(
      claims.map((claim) => ({ ...claim, seen: true })),
      marks.wrote,
    ),
    ...marks,
    brokenContracts: symbols
      .filter(({ effect }) => effect !== "compatible")
      .map(({ symbol, contract }) => ({ symbol, contract })),
  };
}

/**
 * One file's claims, within the limit. Work with more symbols or lines than can be kept claims the whole file too, so
 * that what is left out stays guarded. Removals are kept first, as only they hold those who use a symbol.
 */
export function boundedClaims(claims: Claim[], wrote: string[]): Claim[] {
  const named = claims.filter(({ symbol }) => symbol);
  const [first] = claims;
  if (!first || (named.length < MOST_SYMBOLS && wrote.length < MOST_MARKS)) return claims;
  const { symbol: _symbol, ...ofFile } = first;
  const isRemoval = ({ action }: Claim): number => Number(action === "remove");
  return [
    ...claims.filter(({ symbol, action }) => !symbol && action !== "change"),
    ...named.toSorted((a, b) => isRemoval(b) - isRemoval(a)).slice(0, MOST_SYMBOLS),
    { ...ofFile, action: "change", whole: true },
  ];
}

/** The footprint of an edit that could not be read. */
export function unreadFootprint({ worktree, path }: WorktreeFile, claims: Claim[]): EditFootprint {
  return { worktree, path, claims, wrote: [], erased: [], brokenContracts: [] };
}

interface Touched {
  symbol: string;
  effect: "compatible" | "new signature" | "removed";
  contract: string | null;
}

function touchedSymbols(
  hunks: LineHunk[],
  before: OutlinedText | null,
  after: OutlinedText | null,
): Touched[] {
  if ([before, after].some((version) => version && !version.definitions)) return [];
  const [was, is] = [contractsOf(before), contractsOf(after)];
  const removedText = hunks.flatMap(({ removed }) => removed.lines).join("\n");
  const effectOf = (symbol: string): Touched["effect"] => {
    if (is.has(symbol))
      return was.has(symbol) && was.get(symbol) !== is.get(symbol) ? "new signature" : "compatible";
    // An edit that breaks the syntax hides definitions from the parser without removing them.
    return removedText.includes(symbol.split(".").at(-1) ?? "") ? "removed" : "compatible";
  };
  const symbols = hunks.flatMap(({ removed, added }) => [
    ...symbolsAt(removed, before),
    ...symbolsAt(added, after),
  ]);
  return unique(symbols).map((symbol) => ({
    symbol,
    effect: effectOf(symbol),
    contract: is.get(symbol) ?? null,
  }));
}

function markLines(hunks: LineHunk[], afterLines: string[]): Pick<EditFootprint, "wrote" | "erased"> {
  const occurrences = new Map<string, number>();
  for (const line of afterLines) occurrences.set(line.trim(), (occurrences.get(line.trim()) ?? 0) + 1);
  const marksOf = (lines: string[], times: number): string[] =>
    lines
      .map((line) => line.trim())
      .filter((line) => hasWords(line) && (occurrences.get(line) ?? 0) === times)
      .map(markOf);
  const added = hunks.flatMap((hunk) => hunk.added.lines);
  return { wrote: marksOf(added, 1), erased: marksOf(hunks.flatMap(lostLines), 0) };
}

/** The innermost definition around each line. */
function symbolsAt({ first, lines }: LineRun, version: OutlinedText | null): string[] {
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
function contractsOf(version: OutlinedText | null): Map<string, string> {
  const contracts = new Map<string, string>();
  for (const { symbol, contract } of version?.definitions ?? []) {
    contracts.set(symbol, (contracts.get(symbol) ?? "") + contract);
  }
  return contracts;
}

/** The removed lines that lose a word. Adding a name to another's import line discards nothing of theirs. */
function lostLines({ removed, added }: LineHunk): string[] {
  const kept = new Set(wordsOf(added.lines.join(" ")));
  return removed.lines.filter((line) => wordsOf(line).some((word) => !kept.has(word)));
}
