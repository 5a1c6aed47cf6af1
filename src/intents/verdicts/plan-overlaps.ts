// The verdict rules for plans: when two intents' claims mean a hold, a notice, or nothing. `judge` decides a
// pair of claims. gist.ts adds the rules for plans in prose, and edit-overlaps.ts has those for edits.
// conflicts.ts turns overlaps into conflicts, and queue.ts decides who waits for whom.

import { containsPath } from "../../core/paths.ts";
import { type Claim, claimKey, claimTarget } from "../claim.ts";
import type { MergeTrouble } from "../known-conflicts.ts";
import { compareGists, type Gist, mayBeAlike } from "./gist.ts";

export interface Overlap {
  severity: "hold" | "notice";
  /** What the other intent does, to follow its name: "also changes lib/a.js#parse". */
  evidence: string;
  /** Names the pair of claims in either order, so that an override is remembered. */
  cause: string;
  /** Set for an edit that does not merge with the other's work in another worktree, or may not. */
  merge?: MergeTrouble | undefined;
}

/** An intent's claims, with the gist of each of its plans. */
export interface PlanScope {
  claims: readonly Claim[];
  gists: readonly Gist[];
}

export function findPlanOverlaps(mine: PlanScope, theirs: PlanScope): Overlap[] {
  const overlaps = findOverlaps(mine.claims, theirs.claims);
  for (const my of mine.gists) {
    for (const their of theirs.gists) {
      const likeness = mayBeAlike(my, their) && compareGists(my, their);
      if (likeness) overlaps.push(likeness);
    }
  }
  return overlaps;
}

export function findOverlaps(mine: readonly Claim[], theirs: readonly Claim[]): Overlap[] {
  const overlaps: Overlap[] = [];
  for (const my of mine) {
    for (const their of theirs) {
      const overlap = overlapOf(my, their);
      if (overlap) overlaps.push(overlap);
    }
  }
  return overlaps;
}

export function claimsConflict(mine: readonly Claim[], theirs: readonly Claim[]): boolean {
  return findOverlaps(mine, theirs).some(isHold);
}

export function isHold({ severity }: Overlap): boolean {
  return severity === "hold";
}

function overlapOf(my: Claim, their: Claim): Overlap | undefined {
  if (meetInConcept(my, their)) {
    const part = their.path ? `${verbOf(their)} ${claimTarget(their)}, part of` : verbOf(their);
    return {
      severity: "hold",
      evidence: `${part} the concept ${their.concept}`,
      cause: `concept ${their.concept}`,
    };
  }
  const severity = judge(my, their);
  if (!severity) return undefined;
  const cause = [claimKey(my), claimKey(their)].sort().join(" / ");
  return { severity, evidence: describe(my, their), cause };
}

function meetInConcept(a: Claim, b: Claim): boolean {
  if (!a.concept || a.concept !== b.concept || a.shared || b.shared) return false;
  // Removing one part takes nothing from those who use another.
  return a.path && b.path ? a.action !== "use" && b.action !== "use" : actionsClash(a, b);
}

/** The rule for one pair of claims. Swapping them never changes the answer. */
function judge(a: Claim, b: Claim): Overlap["severity"] | undefined {
  // Until a symbol has a file, its full name is all there is to compare.
  if (!a.path || !b.path) return a.symbol && a.symbol === b.symbol && actionsClash(a, b) ? "hold" : undefined;
  if (!actionsClash(a, b)) return undefined;
  if (!containsPath(a.path, b.path) && !containsPath(b.path, a.path)) return undefined;
  // Everyone touches these, and whether the edits conflict cannot be told from a plan.
  if (a.shared || b.shared) return undefined;

  const samePath = a.path === b.path;
  if (samePath && a.action === "create" && b.action === "create") return "hold";
  if (samePath && meetInSymbol(a, b)) return "hold";
  if (takesAllOf(a, b) || takesAllOf(b, a)) return "hold";
  return samePath ? "notice" : undefined;
}

/** Whether two actions on one target clash. Using something clashes only with its removal. */
function actionsClash(a: Claim, b: Claim): boolean {
  if (a.action === "use") return b.action === "remove";
  return b.action !== "use" || a.action === "remove";
}

function takesAllOf(outer: Claim, inner: Claim): boolean {
  const takesAll = outer.whole || (outer.action === "remove" && !outer.symbol);
  if (!takesAll || !containsPath(outer.path ?? "", inner.path ?? "")) return false;
  // Removing one symbol does not take the rest of its file from those who use it.
  return inner.action !== "use" || !outer.symbol;
}

/**
 * Whether two claims on one file share a symbol. An edit names the innermost symbol that it touched, so its
 * claim stands for those lines and no others.
 */
function meetInSymbol(a: Claim, b: Claim): boolean {
  if (!a.symbol || !b.symbol || !symbolsOverlap(a.symbol, b.symbol)) return false;
  const outer = a.symbol.length <= b.symbol.length ? a : b;
  return a.symbol === b.symbol || !outer.seen || outer.action === "remove";
}

/**
 * Whether two symbols of one file overlap: `Reply` holds `Reply.send`, and a bare `send` may be `Reply.send`.
 */
export function symbolsOverlap(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  return long === short || long.startsWith(`${short}.`) || long.endsWith(`.${short}`);
}

function describe(my: Claim, their: Claim): string {
  const target = claimTarget(their);
  if (their.whole && their.action !== "use") return `claims all of ${their.path}`;
  const deed = `${verbOf(their)} ${target}`;
  if (my.action === their.action) return their.seen ? deed : `also ${deed}`;
  const isRemoval = my.action === "remove" || their.action === "remove";
  return isRemoval ? `${deed}, which this plan ${my.action}s` : deed;
}

function verbOf({ action, seen }: Claim): string {
  return seen ? `has ${action}d` : `${action}s`;
}
