import { unique } from "../../core/text.ts";
import { type Claim, claimTarget } from "../../intents/claim.ts";
import { type Intent, isGranted } from "../../intents/intent.ts";
import { conceptName, domainOf, ownerOf } from "../../registry/concept-names.ts";
import type { Concept } from "../../registry/registry.ts";

/** The concepts that granted plans will add. Plans can overlap in one before any file holds it. */
export function plannedConcepts(intents: Intent[], existing: Concept[]): Concept[] {
  const claims = intents.filter(isGranted).flatMap((intent) => intent.claims);
  const additions = claims.filter(
    (claim) => mayAddConcept(claim, claims) && !existing.some((each) => has(each, claim)),
  );
  return unique(additions.map(nameOf)).map((name) => {
    const parts = additions.filter((claim) => nameOf(claim) === name);
    const files = unique(parts.flatMap(({ path }) => path ?? []));
    const symbols = unique(parts.filter(({ symbol }) => symbol).map(claimTarget));
    return {
      name,
      domain: files[0] ? domainOf(files[0]) : "",
      kind: "planned",
      files,
      symbols,
      contract: "",
    };
  });
}

/** A new file is a concept only if no symbol is planned in it. */
function mayAddConcept({ action, path, symbol }: Claim, claims: Claim[]): boolean {
  if (symbol) return action === "change" || action === "create";
  return action === "create" && !claims.some((other) => other.path === path && other.symbol);
}

/** Whether a concept has what is claimed. A plan may name a method without its class. */
function has({ name, files, symbols }: Concept, claim: Claim): boolean {
  if (name === nameOf(claim)) return true;
  return files.includes(claim.path ?? "") && symbols.some((each) => each.endsWith(`.${claim.symbol}`));
}

function nameOf({ path, symbol }: Claim): string {
  return path ? conceptName(path, symbol) : ownerOf(symbol ?? "");
}
