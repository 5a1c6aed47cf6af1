// What real edits did to a file, in terms that others can be compared with and that hold no source.
import * as z from "zod";
import { isSamePlace, type Place, placeSchema } from "./change.ts";
import { type Claim, claimSchema, uniqueClaims } from "./claim.ts";
import { diffLines, type Hunk, isTelling, type Lines, markOf, sampleMarks, splitLines } from "./line-diff.ts";
import { unique } from "./text.ts";

const MOST_CLAIMS = 200;

/** All that one intent has written in one file. */
export const footprintSchema = placeSchema.extend({
  claims: z.array(claimSchema),
  /** Marks of the lines that it wrote. */
  wrote: z.array(z.string()),
  /** The symbols whose signature it changed, each with the new one; null for one that it removed. */
  brokenContracts: z.array(z.object({ symbol: z.string(), contract: z.string().nullable() })),
});
export type Footprint = z.infer<typeof footprintSchema>;

/** What one edit does. */
export interface Trace extends Place {
  claims: Claim[];
  wrote: string[];
  /** Marks of the lines that it takes away. A line that it only adds to is not among them. */
  erased: string[];
  brokenContracts: Footprint["brokenContracts"];
}

interface Span {
  symbol: string;
  firstLine: number;
  lastLine: number;
  contract: string;
}

/** A version of a file with its definitions, outermost first. */
export interface Outlined {
  text: string;
  /** Absent while it holds conflict markers, which no parser can make sense of. */
  definitions: Span[] | undefined;
}

/** Null stands for no file. */
export function traceEdit({ worktree, path }: Place, before: Outlined | null, after: Outlined | null): Trace {
  const afterLines = splitLines(after?.text ?? "");
  const hunks = diffLines(splitLines(before?.text ?? ""), afterLines);
  const [was, is] = [contractsOf(before), contractsOf(after)];
  const isReadable = [before, after].every((version) => !version || version.definitions);
  const touched = !isReadable
    ? []
    : unique([
        ...hunks.flatMap(({ removed }) => symbolsAt(removed, before)),
        ...hunks.flatMap(({ added }) => symbolsAt(added, after)),
      ]);

  // An edit that breaks the syntax hides definitions from the parser without removing them.
  const removedText = hunks.flatMap(({ removed }) => removed.lines).join("\n");
  const isRemoved = (symbol: string): boolean =>
    !is.has(symbol) && removedText.includes(symbol.split(".").at(-1) ?? "");
  const ofFile: Claim = { action: !after ? "remove" : before ? "change" : "create", path };
  const ofSymbols = touched.map(
    (symbol): Claim => ({ action: isRemoved(symbol) ? "remove" : "change", path, symbol }),
  );
  const claims = ofFile.action === "change" && touched.length > 0 ? ofSymbols : [ofFile, ...ofSymbols];

  const occurrences = new Map<string, number>();
  for (const line of afterLines) occurrences.set(line.trim(), (occurrences.get(line.trim()) ?? 0) + 1);
  const marksOf = (lines: string[], times: number): string[] =>
    lines
      .map((line) => line.trim())
      .filter((line) => isTelling(line) && (occurrences.get(line) ?? 0) === times)
      .map(markOf);
  return {
    worktree,
    path,
    claims: claims.slice(0, MOST_CLAIMS).map((claim) => ({ ...claim, seen: true })),
    wrote: marksOf(
      hunks.flatMap(({ added }) => added.lines),
      1,
    ),
    erased: marksOf(hunks.flatMap(lostLines), 0),
    brokenContracts: touched
      .filter(
        (symbol) =>
          isRemoved(symbol) || (was.has(symbol) && is.has(symbol) && was.get(symbol) !== is.get(symbol)),
      )
      .map((symbol) => ({ symbol, contract: is.get(symbol) ?? null })),
  };
}

/** The trace of an edit that could not be read. */
export function blindTrace({ worktree, path }: Place, claims: Claim[]): Trace {
  return { worktree, path, claims, wrote: [], erased: [], brokenContracts: [] };
}

export function addTrace(footprints: Footprint[], trace: Trace): Footprint[] {
  const earlier = footprints.find((footprint) => isSamePlace(footprint, trace));
  const others = footprints.filter((footprint) => footprint !== earlier);
  const hasFileClaim = (claims: Claim[] = [], action: Claim["action"]): boolean =>
    claims.some((claim) => claim.action === action && !claim.symbol);
  // A scratch file, made and deleted again, is no work.
  if (hasFileClaim(earlier?.claims, "create") && hasFileClaim(trace.claims, "remove")) return others;

  // What was removed and put back has only been changed.
  const stillTrue = (earlier?.claims ?? []).filter(
    ({ action, symbol }) => action !== "remove" || !trace.claims.some((claim) => claim.symbol === symbol),
  );
  const isRestored = hasFileClaim(earlier?.claims, "remove");
  const latest = trace.claims.map((claim) =>
    isRestored && claim.action === "create" ? { ...claim, action: "change" as const } : claim,
  );
  const { worktree, path } = trace;
  const wrote = sampleMarks([...(earlier?.wrote ?? []), ...trace.wrote]);
  const stillBroken = (earlier?.brokenContracts ?? []).filter(({ symbol, contract }) =>
    contract === null
      ? !trace.claims.some((claim) => claim.symbol === symbol)
      : !trace.brokenContracts.some((broken) => broken.symbol === symbol),
  );
  const brokenContracts = [...stillBroken, ...trace.brokenContracts].slice(0, MOST_CLAIMS);
  const claims = uniqueClaims([...stillTrue, ...latest]).slice(0, MOST_CLAIMS);
  return [...others, { worktree, path, claims, wrote, brokenContracts }];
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

/** Overloads share a name, and have one contract between them. */
function contractsOf(version: Outlined | null): Map<string, string> {
  const contracts = new Map<string, string>();
  for (const { symbol, contract } of version?.definitions ?? []) {
    contracts.set(symbol, (contracts.get(symbol) ?? "") + contract);
  }
  return contracts;
}

/** Adding a name to a colleague's import line discards nothing of theirs. */
function lostLines({ removed, added }: Hunk): string[] {
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
  const kept = new Set(wordsOf(added.lines.join(" ")));
  return removed.lines.filter((line) => wordsOf(line).some((word) => !kept.has(word)));
}
