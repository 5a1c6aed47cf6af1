// A wrapped command's gates: where they run, and what they mean for its exit.
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { nameGate } from "../gates/rejection.ts";
import { type GateSite, Verification } from "../gates/verification.ts";
import type { HoldDisplay } from "../session/admission/hold.ts";
import type { GateStatus } from "../session/gate-schedule.ts";
import type { Journal } from "../session/journal/journal.ts";
import type { Session } from "../session/session.ts";
import { describeFailedGate } from "../session/user-messages.ts";
import { SandboxPolicy } from "../system/sandbox/policy.ts";
import { openSandbox, type Sandbox } from "../system/sandbox/sandbox.ts";
import { notStarted } from "../system/sandbox/script.ts";
import type { Settings } from "../system/settings/settings.ts";
import { tellUser } from "../system/stdio.ts";
import type { Workspace } from "../system/workspace.ts";
import { type ExitStatus, untilSignalled } from "./child.ts";
import type { CoordinatedRun } from "./coordinated.ts";
import { outcomeOfFailure } from "./outcome.ts";

const NOTHING_TO_CONFINE = "--sandbox and --no-network confine gates only, and there are none.";
const PASS_IS_OUTDATED =
  "files have changed since the gates passed, so the tree as it stands is not verified.";

export interface GateParts {
  run: CoordinatedRun;
  settings: Settings;
  workspace: Workspace;
  env: NodeJS.ProcessEnv;
  session: Session;
  display: HoldDisplay;
  journal: Journal;
}

export class WrapGates {
  private readonly parts: GateParts;
  private readonly sandboxes = new Map<string, Sandbox>();

  constructor(parts: GateParts) {
    this.parts = parts;
  }

  /** Gives the session its gates. Throws if their sandbox cannot be used. */
  async install(): Promise<void> {
    const { run, settings, workspace, session, display, journal } = this.parts;
    if (run.isHousekeeping) return;
    const commands = [...(run.verify ?? []), ...(run.agent || run.plan || run.land ? settings.gates : [])];
    if (commands.length === 0) {
      if (!policyOf(run)) return;
      // An agent is often started by an alias, which serves repositories with no gates too.
      if (run.agent) return display.note(NOTHING_TO_CONFINE);
      throw new TetherError(
        `${NOTHING_TO_CONFINE} The command was not run. Add --verify COMMAND, or leave them out.`,
      );
    }
    session.verification = new Verification({
      ...(await this.siteIn(workspace.worktree)),
      commands,
      timeoutMs: settings.gateTimeoutMs,
      siteIn: (worktree) =>
        this.siteIn(worktree).catch((error) => brokenSite({ ...workspace, worktree }, error)),
      onStart(command) {
        display.clear();
        display.wait(`running the gate \`${nameGate(command)}\``);
      },
      onResults: (...ran) => journal.gatesRan(...ran),
    });
  }

  /** The command has exited. Returns the status to exit with, or throws if the work is not verified. */
  async judge(status: ExitStatus, wasInterrupted: boolean): Promise<ExitStatus> {
    const { run, session, display, journal } = this.parts;
    if (!session.verification || "signal" in status) return status;
    if (run.agent && !run.headless) {
      if (await session.withdrawOutdatedPass("changes during the run")) display.note(PASS_IS_OUTDATED);
      // Its user has seen the failure, and chosen to leave.
      if ("failure" in session.gateStatus) journal.end(outcomeOfFailure(failureOf(session.gateStatus)));
      if (session.gateStatus.gates === "unverified")
        tellUser("the gates have not run on the last changes. Run them before you rely on this work.");
      return status;
    }
    // The user's own stop hooks run beside the gates, and may end after them.
    await session.withdrawOutdatedPass();
    // Agents turn Ctrl-C into a status, and whoever pressed it does not want to wait.
    const cutShort =
      run.agent && wasInterrupted
        ? undefined
        : await untilSignalled((signal) => session.verifyAtExit(signal));
    if (cutShort) return cutShort;
    const failure = failureOf(session.gateStatus);
    if (failure) throw failure;
    if (session.gateStatus.gates === "unchanged")
      display.note("the gates were not run, as nothing was changed.");
    return status;
  }

  close(): void {
    for (const sandbox of this.sandboxes.values()) sandbox.close();
  }

  private async siteIn(worktree: string): Promise<GateSite> {
    const { run, env } = this.parts;
    const workspace = { ...this.parts.workspace, worktree };
    // One worktree may lie within another, so the launch folder counts only in its own.
    const cwd = worktree === this.parts.workspace.worktree ? process.cwd() : worktree;
    const sandbox =
      this.sandboxes.get(worktree) ?? (await openSandbox({ policy: policyOf(run), workspace, cwd, env }));
    this.sandboxes.set(worktree, sandbox);
    return { sandbox, workspace };
  }
}

/** A site whose gates cannot run, for a sandbox that cannot be opened once the agent is at work. */
function brokenSite(workspace: Workspace, error: unknown): GateSite {
  return { workspace, sandbox: { run: async () => notStarted(messageOf(error)) } };
}

/** The gates' sandbox policy. None if they run in the user's own environment. */
export function policyOf({ sandbox, network = true }: CoordinatedRun): SandboxPolicy | undefined {
  return sandbox || !network ? new SandboxPolicy(sandbox ?? "full-access", { network }) : undefined;
}

/** Why the work cannot count as done, if it cannot. */
function failureOf(status: GateStatus): TetherError | undefined {
  if (status.gates === "unverified") {
    return new TetherError(
      "the work is not verified: the run was interrupted before its gates had passed.",
      ExitCode.gatesFailed,
    );
  }
  if (!("failure" in status)) return undefined;
  const { gates, failure, account } = status;
  const message = `${describeFailedGate(failure, gates === "exhausted")}\n${account}`;
  return new TetherError(message, ExitCode.gatesFailed);
}
