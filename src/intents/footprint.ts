import type * as z from "zod";
import { isSameFile } from "./change.ts";
import { type Claim, uniqueClaims } from "./claim.ts";
import { boundedClaims, type EditFootprint, editFootprintSchema } from "./edit-footprint.ts";
import { sampleMarks } from "./line-diff.ts";

/** All that one intent has written in one file: the sum of its edits' footprints. */
export const footprintSchema = editFootprintSchema.omit({ erased: true });
export type Footprint = z.infer<typeof footprintSchema>;
export type BrokenContracts = Pick<Footprint, "path" | "brokenContracts">;

export function addEditFootprint(footprints: Footprint[], edit: EditFootprint): Footprint[] {
  const { worktree, path } = edit;
  const nothingYet: Footprint = { worktree, path, claims: [], wrote: [], brokenContracts: [] };
  const earlier = footprints.find((footprint) => isSameFile(footprint, edit)) ?? nothingYet;
  const others = footprints.filter((footprint) => footprint !== earlier);
  // A scratch file, made and deleted again, is no work.
  if (actsOnFile(earlier, "create") && actsOnFile(edit, "remove")) return others;

  // What was removed and is put back has only been changed.
  const isTouched = (symbol: string | undefined): boolean =>
    edit.claims.some((claim) => claim.symbol === symbol);
  const stillTrue = earlier.claims.filter(({ action, symbol }) => action !== "remove" || !isTouched(symbol));
  const latest = edit.claims.map(
    (claim): Claim =>
      claim.action === "create" && actsOnFile(earlier, "remove") ? { ...claim, action: "change" } : claim,
  );
  const onWholeFile = stillTrue.filter(({ whole }) => whole);
  const brokenAgain = new Set(edit.brokenContracts.map(({ symbol }) => symbol));
  const stillBroken = earlier.brokenContracts.filter(
    ({ symbol, contract }) => !brokenAgain.has(symbol) && (contract !== null || !isTouched(symbol)),
  );
  const wrote = sampleMarks([...earlier.wrote, ...edit.wrote]);
  const footprint = {
    worktree,
    path,
    claims: boundedClaims(uniqueClaims([...stillTrue, ...latest, ...onWholeFile]), wrote),
    wrote,
    brokenContracts: [...stillBroken, ...edit.brokenContracts],
    ...(edit.extent && { extent: edit.extent }),
  };
  return [...others, footprint];
}

export function breaksAny({ brokenContracts }: BrokenContracts): boolean {
  return brokenContracts.length > 0;
}

/** Whether the claims create, or remove, the file itself and not only a symbol in it. */
export function actsOnFile({ claims }: { claims: Claim[] }, action: "create" | "remove"): boolean {
  return claims.some((claim) => claim.action === action && !claim.symbol);
}
