// What the master is told of an intent: its plans, where it is at work, and whose it is.
import { redactJson } from "../../core/redaction.ts";
import type { Claimant } from "../../intents/intent.ts";
import type { PlanContext } from "../../registry/registry.ts";
import { currentBranch } from "../../system/git/head.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { ownIdentity } from "../../system/processes.ts";
import type { AdmissionParts } from "./parts.ts";
import type { PlanList } from "./plans.ts";

/** Where an agent is at work. It can move to another worktree of the clone while it runs. */
export interface Location {
  cwd: string;
  worktree: string;
  branch: string | null;
}

/** One revision of an intent's plans. */
export interface Proposal {
  plans: PlanList;
  /** The plans as the master is sent them, without secrets. */
  redacted: PlanList;
  revision: number;
  location: Promise<Location>;
}

export class Proposals {
  readonly intent: string;
  readonly owner = ownIdentity();
  readonly worktrees: WorktreeFinder;
  latest: Proposal;
  /** Where the master was last told that the intent is. Unset until it has first been asked. */
  location: Location | undefined;
  private readonly parts: AdmissionParts;

  constructor(intent: string, parts: AdmissionParts, plans: PlanList, cwd: string) {
    this.intent = intent;
    this.parts = parts;
    this.worktrees = new WorktreeFinder(parts.workspace);
    this.latest = this.proposalOf(plans, cwd, 1);
  }

  revise(plans: PlanList, cwd: string): void {
    this.latest = this.proposalOf(plans, cwd, this.latest.revision + 1);
  }

  /** Takes the latest proposal's location for the intent's, as the master is about to be asked. */
  async arrive(): Promise<Location> {
    this.location = await this.latest.location;
    return this.location;
  }

  contextAt({ cwd, worktree }: Location): PlanContext {
    const { editsAreSeen, settings } = this.parts;
    return { worktree, cwd, editsAreSeen, sharedFiles: settings.sharedFiles, concepts: settings.concepts };
  }

  claimantAt({ worktree, branch }: Location): Claimant {
    const { session, agent, settings, lineage, borrowsPlan, startsOnPlan } = this.parts;
    const subagent = lineage ? { lineage, borrowsPlan: borrowsPlan?.() ?? false } : null;
    const { baseBranch, waitsForMerge, syncs } = settings;
    const { intent: id, owner } = this;
    const terms = { baseBranch, waitsForMerge, syncs, ...(startsOnPlan && { startsOnPlan }) };
    return { id, session, subagent, agent, worktree, branch, owner, ...terms };
  }

  private proposalOf(plans: PlanList, cwd: string, revision: number): Proposal {
    return { plans, redacted: redactJson(plans), revision, location: this.locate(cwd) };
  }

  private async locate(cwd: string): Promise<Location> {
    const worktree = await this.worktrees.around(cwd);
    return { cwd, worktree, branch: await currentBranch(worktree) };
  }
}
