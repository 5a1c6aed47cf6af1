// What `--land` means for a wrapped command: its terms, and what happens at its exit.
import type { Terms } from "../landing/queue/entry.ts";
import type { SessionLanding } from "../session/landing/session-landing.ts";
import { tellUser } from "../system/stdio.ts";
import type { Workspace } from "../system/workspace.ts";
import { type ExitStatus, untilSignalled } from "./child.ts";
import type { CoordinatedRun } from "./coordinated.ts";
import { policyOf } from "./gates.ts";

/** Throws if nothing that the command does could land. */
export async function landingTermsOf(run: CoordinatedRun, workspace: Workspace): Promise<Terms> {
  const { requireLandable } = await import("../landing/queue/own-work.ts");
  return requireLandable(workspace, { gates: run.verify, sandbox: policyOf(run) ?? null });
}

/**
 * Lands what a command that succeeded has left. Returns the status to exit with, or throws if its work did not land.
 * Whoever `hasQuit` an agent has not said that its work is finished.
 */
export async function landAtExit(
  landing: SessionLanding,
  status: ExitStatus,
  { hasQuit }: { hasQuit: boolean },
): Promise<ExitStatus> {
  const cutShort =
    hasQuit || !("code" in status) || status.code !== 0
      ? status
      : await untilSignalled(async (signal) => {
          const failure = await landing.landAtExit(signal);
          if (failure) throw failure;
        });
  const left = cutShort && (await landing.describeWhatIsLeft());
  if (left) tellUser(left);
  return cutShort ?? status;
}
