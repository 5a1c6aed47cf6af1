// Whether claims take a concept, by the rules of the master's verdicts.
import { containsPath } from "../core/paths.ts";
import type { Claim } from "../intents/claim.ts";
import { claimsConflict } from "../intents/verdicts/plan-overlaps.ts";
import { splitTarget } from "./concept-filter.ts";
import type { Concept } from "./registry.ts";

/**
 * A test of whether some claims would hold a plan to change the concept, or name a file or folder that has it.
 * `declared` are all the declared concepts, as a claim on one part of those holds every other part.
 */
export function conceptClaimTest(concept: Concept, declared: Concept[]): (claims: Claim[]) => boolean {
  const { files, symbols } = concept;
  const wholes = declared.filter(
    (whole) =>
      whole === concept ||
      symbols.some((symbol) => whole.symbols.includes(symbol)) ||
      (symbols.length === 0 && files.some((file) => whole.files.includes(file))),
  );
  const changes = symbols.map((target): Claim => {
    const [path, symbol] = splitTarget(target);
    return { action: "change", symbol, ...(path && { path }) };
  });
  const takes = (claim: Claim): boolean => {
    const { action, path, symbol } = claim;
    if (action === "use") return false;
    if (!claim.shared && wholes.some(({ name }) => name === claim.concept)) return true;
    if (path === undefined) return claimsConflict(changes, [claim]);
    if (!files.some((file) => containsPath(path, file))) return false;
    return !symbol || claim.whole === true || claimsConflict(changes, [{ ...claim, shared: false }]);
  };
  return (claims) => claims.some(takes);
}
