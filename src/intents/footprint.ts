import type * as z from "zod";
import { isSamePlace } from "./change.ts";
import { type Claim, uniqueClaims } from "./claim.ts";
import { sampleMarks } from "./line-diff.ts";
import { MOST_SYMBOLS, type Trace, traceSchema } from "./trace.ts";

/** All that one intent has written in one file: the sum of its edits' footprints. */
export const footprintSchema = traceSchema.omit({ erased: true });
export type Footprint = z.infer<typeof footprintSchema>;

export function addTrace(footprints: Footprint[], trace: Trace): Footprint[] {
  const { worktree, path } = trace;
  const nothingYet: Footprint = { worktree, path, claims: [], wrote: [], brokenContracts: [] };
  const earlier = footprints.find((footprint) => isSamePlace(footprint, trace)) ?? nothingYet;
  const others = footprints.filter((footprint) => footprint !== earlier);
  // A scratch file, made and deleted again, is no work.
  if (actsOnFile(earlier, "create") && actsOnFile(trace, "remove")) return others;

  // What was removed and is put back has only been changed.
  const isTouched = (symbol: string | undefined): boolean =>
    trace.claims.some((claim) => claim.symbol === symbol);
  const stillTrue = earlier.claims.filter(({ action, symbol }) => action !== "remove" || !isTouched(symbol));
  const latest = trace.claims.map(
    (claim): Claim =>
      claim.action === "create" && actsOnFile(earlier, "remove") ? { ...claim, action: "change" } : claim,
  );
  const stillBroken = earlier.brokenContracts.filter(({ symbol, contract }) =>
    contract === null
      ? !isTouched(symbol)
      : !trace.brokenContracts.some((broken) => broken.symbol === symbol),
  );
  const footprint = {
    worktree,
    path,
    claims: uniqueClaims([...stillTrue, ...latest]).slice(0, MOST_SYMBOLS),
    wrote: sampleMarks([...earlier.wrote, ...trace.wrote]),
    brokenContracts: [...stillBroken, ...trace.brokenContracts].slice(0, MOST_SYMBOLS),
    ...(trace.extent && { extent: trace.extent }),
  };
  return [...others, footprint];
}

/** Whether the claims create, or remove, the file itself and not only a symbol in it. */
export function actsOnFile({ claims }: { claims: Claim[] }, action: "create" | "remove"): boolean {
  return claims.some((claim) => claim.action === action && !claim.symbol);
}
