// Running gates on combined commits, in a ready worktree aside. That is made only once there is a gate to run.
import { v4 as uuid } from "uuid";
import { rejectionOf } from "../../../gates/rejection.ts";
import { runGate } from "../../../gates/run-gate.ts";
import { wrappedVariable } from "../../../system/nesting.ts";
import { SandboxPolicy } from "../../../system/sandbox/policy.ts";
import { openSandbox } from "../../../system/sandbox/sandbox.ts";
import { loadSettings } from "../../../system/settings/settings.ts";
import type { Workspace } from "../../../system/workspace.ts";
import { siteOf } from "../../worktrees/site.ts";
import { openTrialWorktree, type TrialWorktree } from "../../worktrees/trial.ts";
import type { Terms } from "../entry.ts";

export type Gates = Pick<Terms, "gates" | "gateTimeoutMs" | "sandbox">;

export interface GateFailure {
  gate: string;
  account: string;
}

export interface TrialParts {
  workspace: Workspace;
  /** The command that a stored gate stands for, with its secrets. */
  commandOf(gate: string): string;
  signal: AbortSignal;
}

export class Trials {
  /** How many trees have had gates run on them. */
  runs = 0;
  private readonly parts: TrialParts;
  private worktree: TrialWorktree | undefined;
  /** By commit and gate: whether it passed, each time that it was run. */
  private readonly results = new Map<string, boolean[]>();

  constructor(parts: TrialParts) {
    this.parts = parts;
  }

  /** Runs the gates in order, as far as the first that fails. Throws the signal's reason if that aborts. */
  async run(commit: string, terms: Gates, onGate: (gate: string) => void): Promise<GateFailure | undefined> {
    const { workspace, commandOf, signal } = this.parts;
    const gates = terms.gates.filter((gate) => !this.resultsOf(commit, gate).includes(true));
    if (gates[0] === undefined) return undefined;
    onGate(gates[0]);
    const policy = terms.sandbox
      ? new SandboxPolicy(terms.sandbox.mode, { network: terms.sandbox.network })
      : undefined;
    const { root, env, notes } = await this.worktreeAt(commit, policy);
    const sandbox = await openSandbox({
      policy,
      workspace: { ...workspace, worktree: root },
      cwd: root,
      // A gate is agents' code, and may no more land or undo than they may.
      env: { ...env, ...wrappedVariable(uuid()) },
    });
    this.runs++;
    try {
      for (const gate of gates) {
        onGate(gate);
        const ran = await runGate(commandOf(gate), sandbox, { timeoutMs: terms.gateTimeoutMs, signal });
        if (!ran) throw signal.reason;
        const passed = ran.result.outcome === "passed";
        this.results.set(`${commit} ${gate}`, [...this.resultsOf(commit, gate), passed]);
        if (!passed) return { gate, account: rejectionOf(ran.result, ran.cause, notes.join("\n")).account };
      }
      return undefined;
    } finally {
      sandbox.close();
    }
  }

  /** Whether a gate has ever passed on a commit, and has ever failed there. */
  isFlaky(commit: string, gate: string): boolean {
    return new Set(this.resultsOf(commit, gate)).size > 1;
  }

  /** Whether one gate fails on a commit. It is run only if it has not been. */
  async fails(commit: string, gate: string, terms: Gates, onGate: (gate: string) => void): Promise<boolean> {
    if (this.resultsOf(commit, gate).length === 0)
      await this.run(commit, { ...terms, gates: [gate] }, onGate);
    return !this.resultsOf(commit, gate).includes(true);
  }

  async close(): Promise<void> {
    await this.worktree?.close();
  }

  private resultsOf(commit: string, gate: string): boolean[] {
    return this.results.get(`${commit} ${gate}`) ?? [];
  }

  private async worktreeAt(commit: string, policy: SandboxPolicy | undefined): Promise<TrialWorktree> {
    const site = siteOf(this.parts.workspace);
    await this.worktree?.switchTo(commit, policy);
    this.worktree ??= await openTrialWorktree(
      site,
      await loadSettings(site),
      commit,
      this.parts.signal,
      policy,
    );
    return this.worktree;
  }
}
