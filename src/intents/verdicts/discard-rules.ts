// The verdict rules for commands that throw work away. Those that need git are in master/edits.
import { containsPath } from "../../core/paths.ts";
import { unique } from "../../core/text.ts";
import type { Change, WorktreeDiscard } from "../change.ts";
import { isDiscardCause, type RefMove } from "../discard.ts";
import type { Intent } from "../intent.ts";
import { isSameSite } from "../origin.ts";
import type { RequestConflict } from "./conflicts.ts";
import type { Overlap } from "./plan-overlaps.ts";

const REMOVING = new Set(["rm", "unlink", "git rm", "mv"]);
const OVERWRITING = new Set(["a redirect", "cp", "mv", "tee", "truncate"]);

/** Whether a conflict is a discard of finished work. That work will not move by itself, so no wait would end. */
export function needsUser({ against, overlaps }: RequestConflict): boolean {
  return against === "unmerged" && overlaps.some(({ cause }) => isDiscardCause(cause));
}

/**
 * Whether a command does to a file just what its author's plan says, which is how finished work is built on. A git
 * command that goes back to an earlier version never is.
 */
export function isPlanned({ command, worktree }: WorktreeDiscard, path: string, author: Intent): boolean {
  if (worktree !== author.worktree) return false;
  return author.claims.some((claim) => {
    if (claim.action === "use" || !claim.path || claim.path === ".") return false;
    const removesFile = claim.action === "remove" && !claim.symbol && containsPath(claim.path, path);
    return (REMOVING.has(command) && removesFile) || (OVERWRITING.has(command) && claim.path === path);
  });
}

/** Whether a command puts new content in a file's place. */
export function overwrites({ command }: WorktreeDiscard): boolean {
  return OVERWRITING.has(command);
}

/** Whether a change would take away the worktree or a branch of this intent, whatever files that has written. */
export function reachesPlaceOf(
  other: Intent,
  { discards, refMoves = [] }: Pick<Change, "discards" | "refMoves">,
): boolean {
  return (
    discards.some(
      ({ removes, worktree }) => removes === "repository" || (removes && worktree === other.worktree),
    ) || refMoves.some((move) => branchesOf(other).some((branch) => movesBranch(move, branch)))
  );
}

/** The branches that an intent's commits may be on. */
export function branchesOf({ branch, formerBranch, unmerged }: Intent): string[] {
  return unique([branch, formerBranch, ...unmerged.map((work) => work.branch)]).filter(
    (name) => name !== null,
  );
}

/** Whether a move can be of this branch, or of a remote's copy. Only git can say which branch `HEAD` is. */
export function movesBranch({ ref }: Pick<RefMove, "ref">, branch: string): boolean {
  return ref === null || ref === "HEAD" || branchIn(ref) === branch;
}

export function branchIn(ref: string): string | undefined {
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/s.exec(ref)?.[1];
}

/**
 * Two commands that use the stash take turns, unless both only add to it. An entry is taken by its position, and
 * `git stash && npm test && git stash pop` would otherwise pop whatever was stashed during the tests.
 */
export function stashOverlaps({ stash }: Change, author: Intent, other: Intent): Overlap[] {
  const meets = (theirs: Change): boolean =>
    theirs.stash === "takes" || (theirs.stash === "adds" && stash === "takes");
  if (!stash || !isSameSite(author, other) || !other.pending.some(meets)) return [];
  return [
    { severity: "hold", evidence: "has a command under way that uses the shared stash", cause: "stash" },
  ];
}
