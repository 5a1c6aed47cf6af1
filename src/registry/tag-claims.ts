import type { Claim } from "../intents/claim.ts";
import { conceptMatcher } from "./declared-concepts.ts";
import type { PlanContext } from "./registry.ts";
import { sharedFileMatcher } from "./shared-files.ts";

/** Marks the claims on shared files, and on parts of a declared concept: the first, if several have that part. */
export function tagClaims(claims: Claim[], context: Pick<PlanContext, "sharedFiles" | "concepts">): Claim[] {
  const isShared = sharedFileMatcher(context.sharedFiles);
  const concepts = context.concepts.map((concept) => ({ name: concept.name, has: conceptMatcher(concept) }));
  return claims.map((claim) => {
    const concept = claim.concept ?? concepts.find(({ has }) => has(claim))?.name;
    return {
      ...claim,
      ...(claim.path && isShared(claim.path) && { shared: true }),
      ...(concept && { concept }),
    };
  });
}
