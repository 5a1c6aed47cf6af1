// The concepts that the user declares in the settings: what is part of one, and what a plan may call it.
import { posix } from "node:path";
import picomatch from "picomatch";
import type { Claim, DeclaredConcept } from "../intents/claim.ts";
import { symbolsOverlap } from "../intents/verdicts/plan-overlaps.ts";
import { lastPart, parseTarget } from "./claims/names.ts";
import { nameKey } from "./terms.ts";

export type PathOrSymbol = Pick<Claim, "path" | "symbol">;

/** Tells whether a file or symbol is part of the concept. A bare file is not part of one of its symbols. */
export function conceptMatcher({ targets }: DeclaredConcept): (location: PathOrSymbol) => boolean {
  const parts = targets
    .map((target) => parseTarget(target.normalize()))
    .map(({ path, symbol }) => ({ covers: pathMatcher(path), symbol }));
  return ({ path, symbol }) =>
    path !== undefined &&
    parts.some(
      (part) =>
        part.covers(path.normalize()) &&
        (!part.symbol || (symbol !== undefined && symbolsOverlap(part.symbol, symbol))),
    );
}

/** The full name of the concept that a plan calls this, however it is spelled. */
export function conceptCalled(written: string, concepts: readonly DeclaredConcept[]): string | undefined {
  return concepts.find((concept) => keysOf(concept).includes(nameKey(written.normalize())))?.name;
}

/** The name keys of a concept: `billing.Invoices` answers to that, and to "invoices". */
export function keysOf({ name }: DeclaredConcept): string[] {
  return [name, lastPart(name)].map((each) => nameKey(each.normalize())).filter(Boolean);
}

function pathMatcher(written: string): (path: string) => boolean {
  const target = posix.normalize(written).replace(/^\/|\/$/g, "") || ".";
  if (target === ".") return () => true;
  const matches = picomatch([target, `${target}/**`], { dot: true, nonegate: true });
  return (path) => path === target || path.startsWith(`${target}/`) || matches(path);
}
