import type { GateResult } from "../store/record.ts";
import { treeState } from "../system/git/tree-state.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";
import type { Workspace } from "../system/workspace.ts";
import { requireGateCommands } from "./commands.ts";
import { type Rejection, rejectionOf } from "./rejection.ts";
import { runGate } from "./run-gate.ts";

export const MAX_GATE_FAILURES = 3;

/** Where gates run. */
export interface GateSite {
  sandbox: Pick<Sandbox, "run">;
  workspace: Workspace;
}

export interface VerificationParts extends GateSite {
  commands: string[];
  /** The time limit of each gate. */
  timeoutMs: number;
  /** Where gates run if the work has moved to another worktree of the clone. Without it, they stay put. */
  siteIn?(worktree: string): Promise<GateSite>;
  onStart?(command: string): void;
  /**
   * Takes the results of a run. `tree` is as it was when the first gate began; `rejection` is absent if all
   * passed.
   */
  onResults(results: GateResult[], tree: string | null, rejection: string | undefined): void;
}

interface Attempt {
  signal: AbortSignal;
  /** Where the work is. */
  worktree?: string;
  /** What else may be to blame for a failure in that worktree. Empty if nothing. */
  circumstances?(worktree: string): Promise<string>;
}

export type GateVerdict =
  { gates: "passed" } | ({ gates: "failed" | "exhausted"; failure: GateResult } & Rejection);

/** Whether a pass outlasts changes that were made while the gates ran, which may be the gates' own. */
export type PassTolerance = "none" | "changes during the run";

/** A piece of work's gates, and its failures in a row. */
export class Verification {
  readonly commands: string[];
  private readonly parts: VerificationParts;
  private failures = 0;
  /** Where the gates last passed, and the tree as it was when they began and when they ended. */
  private lastPass: { workspace: Workspace; began: string | null; ended: string | null } | undefined;

  constructor(parts: VerificationParts) {
    this.commands = requireGateCommands(parts.commands);
    this.parts = parts;
  }

  /** Runs the gates in order, as far as the first that does not pass. An aborted run has no verdict. */
  async run({ signal, worktree, circumstances }: Attempt): Promise<GateVerdict | undefined> {
    const { siteIn, timeoutMs, onStart, onResults } = this.parts;
    const hasMoved = worktree !== undefined && worktree !== this.parts.workspace.worktree;
    const { sandbox, workspace } = hasMoved && siteIn ? await siteIn(worktree) : this.parts;
    const tree = await treeState(workspace);
    const results: GateResult[] = [];
    for (const command of this.commands) {
      if (signal.aborted) return undefined;
      onStart?.(command);
      const ran = await runGate(command, sandbox, { timeoutMs, signal });
      if (!ran) return undefined;
      const { result, cause } = ran;
      results.push(result);
      if (result.outcome === "passed") continue;

      const told = rejectionOf(result, cause, (await circumstances?.(workspace.worktree)) ?? "");
      onResults(results, tree, told.rejection);
      const gates = ++this.failures >= MAX_GATE_FAILURES ? "exhausted" : "failed";
      return { gates, failure: result, ...told };
    }
    const ended = await treeState(workspace);
    if (signal.aborted) return undefined;
    this.failures = 0;
    this.lastPass = { workspace, began: tree, ended };
    onResults(results, tree, undefined);
    return { gates: "passed" };
  }

  /** Whether the last pass is of the tree as it is now. In doubt, it is not. */
  async isPassCurrent(tolerance: PassTolerance): Promise<boolean> {
    if (!this.lastPass) return false;
    const { workspace, began, ended } = this.lastPass;
    const tree = await treeState(workspace);
    return tolerance === "none" ? tree !== null && tree === began : tree === began || tree === ended;
  }

  /** Gives the agent all its tries again, as when the user has spoken. */
  forgetFailures(): void {
    this.failures = 0;
  }
}
