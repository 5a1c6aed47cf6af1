// Whether a plan's claims meet what the base branch has changed, by the rules that hold between two intents.
import { containsPath } from "../../core/paths.ts";
import { unique } from "../../core/text.ts";
import type { Claim } from "../../intents/claim.ts";
import { findOverlaps, isHold, symbolsOverlap } from "../../intents/verdicts/plan-overlaps.ts";
import { lastPart } from "../../registry/claims/names.ts";
import { isParsedCode } from "../../registry/parsing/grammars.ts";
import type { PlanContext } from "../../registry/registry.ts";
import { tagClaims } from "../../registry/tag-claims.ts";
import type { BaseChanges } from "./base-changes.ts";
import { describeBreak, MOST_FILES_PARSED, MOST_FILES_SEARCHED, nameOf } from "./broken-uses.ts";

/** The evidence of the first overlap that would be a hold. */
export async function findPlannedCollision(
  base: BaseChanges,
  claims: Claim[],
  context: PlanContext,
): Promise<string | undefined> {
  const stamp = JSON.stringify([claims, context]);
  for (const path of await base.remember("planned", stamp, () => filesMetBy(base, claims, context))) {
    const changes = await base.changesTo(path);
    for (const theirs of tagClaims([...changes.claims, base.claimOn(path)], context)) {
      const overlap = findOverlaps(claims, [theirs]).find(isHold);
      if (overlap && (await base.lacks(path, theirs.symbol))) return overlap.evidence;
    }
    for (const broken of changes.brokenContracts) {
      const isUsed = claims.some((claim) => uses(claim, path, broken.symbol));
      if (isUsed && (await base.lacks(path, broken.symbol)))
        return `${describeBreak(path, broken)}, which this plan uses`;
    }
  }
  return undefined;
}

/** The changed files that could hold these claims, those that they name first. */
async function filesMetBy(base: BaseChanges, claims: Claim[], context: PlanContext): Promise<string[]> {
  const changed = [...base.files.keys()];
  const named = claims.flatMap(({ path, symbol }) => (path && symbol && base.files.has(path) ? path : []));
  const broad = claims.filter(({ path, concept }) => path || concept);
  const held = tagClaims(
    changed
      .filter((file) => broad.some(({ path, concept }) => concept || isNested(path ?? "", file)))
      .map((path) => base.claimOn(path)),
    context,
  ).filter((theirs) => findOverlaps(broad, [theirs]).some(isHold));
  const inConcepts = context.concepts
    .filter(({ name }) => claims.some(({ concept }) => concept === name))
    .flatMap(({ targets }) => targets.map((target) => target.replace(/#.*/, "")))
    .filter((path) => base.files.has(path));
  // A symbol with no file is new to the worktree, and the base may have added one of that name.
  const unplaced = claims.flatMap(({ action, path, symbol }) =>
    !path && symbol && action !== "use" ? symbol : [],
  );
  const code = changed.filter(isParsedCode).slice(0, MOST_FILES_SEARCHED);
  const adding = await base.thoseMentioning("tip", code, unplaced.map(lastPart));
  const all = [...named, ...held.flatMap(({ path }) => path ?? []), ...inConcepts, ...adding];
  return unique(all).slice(0, MOST_FILES_PARSED);
}

/** Using a class is not using each of its members, which only an edit can show. */
function uses(claim: Claim, path: string, symbol: string): boolean {
  if (claim.action !== "use" || claim.path !== path || !claim.symbol || claim.shared) return false;
  return (
    symbolsOverlap(claim.symbol, symbol) &&
    [nameOf(symbol), lastPart(symbol)].includes(lastPart(claim.symbol))
  );
}

function isNested(one: string, other: string): boolean {
  return containsPath(one, other) || containsPath(other, one);
}
