import { claimTarget } from "../core/claim.ts";
import { type Intent, isGranted } from "../core/intent.ts";
import { unique } from "../core/text.ts";
import { conceptName, domainOf, ownerOf } from "../registry/concept-names.ts";
import type { Concept } from "../registry/registry.ts";

/** What accepted plans will add, and so can collide before any file holds it. */
export function plannedConcepts(intents: Intent[], existing: Concept[]): Concept[] {
  const known = new Set(existing.map(({ name }) => name));
  const planned = new Map<string, Concept>();
  for (const { claims } of intents.filter(isGranted)) {
    for (const claim of claims.filter(({ action }) => action === "change" || action === "create")) {
      const { action, path, symbol } = claim;
      const name = path ? conceptName(path, symbol) : symbol && ownerOf(symbol);
      const isNewFile = action === "create" && !claims.some((other) => other.path === path && other.symbol);
      if (!name || known.has(name) || !(symbol || isNewFile)) continue;
      // A plan may name a method without its class.
      if (
        existing.some(
          ({ files, symbols }) =>
            path && files.includes(path) && symbols.some((each) => each.endsWith(`.${symbol}`)),
        )
      )
        continue;
      const { files = [], symbols = [] } = planned.get(name) ?? {};
      planned.set(name, {
        name,
        domain: path ? domainOf(path) : "",
        kind: "planned",
        files: unique([...files, ...(path ? [path] : [])]),
        symbols: unique([...symbols, ...(symbol ? [claimTarget(claim)] : [])]),
        contract: "",
      });
    }
  }
  return [...planned.values()];
}
