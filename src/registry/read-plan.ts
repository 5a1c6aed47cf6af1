import { claimedFiles, uniqueClaims } from "../core/claim.ts";
import { EMPTY_GIST } from "../core/gist.ts";
import { changesNothing, type Plan } from "../core/plan.ts";
import { unique } from "../core/text.ts";
import { namedClaims } from "./claims/named-claims.ts";
import { SourceTree } from "./claims/source-tree.ts";
import { conceptName } from "./concept-names.ts";
import type { Commit } from "./indexing/git-history.ts";
import type { WorktreeIndex } from "./indexing/worktree-index.ts";
import type { PlanContext, Reading } from "./registry.ts";
import { tagClaims } from "./tag-claims.ts";

export function readPlan(
  plan: Plan,
  context: PlanContext,
  index: WorktreeIndex,
  _commits: readonly Commit[],
): Reading {
  if (changesNothing(plan)) return { claims: [], gist: EMPTY_GIST };
  const tree = new SourceTree(context.worktree, context.cwd, index);
  const claims = tagClaims(uniqueClaims(namedClaims(plan, context, tree)), context);
  const files = claimedFiles(claims)
    .slice(0, 10)
    .map((path) => ({ path, weight: 1 }));
  const concepts = unique(claims.flatMap(({ path, symbol }) => (path ? conceptName(path, symbol) : [])));
  return { claims, gist: { files, concepts: concepts.slice(0, 5) } };
}
