import type { Claim } from "../core/claim.ts";
import type { Plan } from "../core/plan.ts";

export interface PlanContext {
  worktree: string;
  /** Where the command was started; a path that is not at the root may be relative to this. */
  cwd: string;
  /** False for a command with no guard, which therefore claims the files that it names whole. */
  editsAreSeen: boolean;
  /** The user's globs, on top of manifests, lockfiles and changelogs. */
  sharedFiles: string[];
}

/** Turns what a plan says into claims on the repository's concepts. */
export interface Registry {
  claimsOf(plan: Plan, context: PlanContext): Promise<Claim[]>;
}
