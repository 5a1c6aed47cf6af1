// What `--land` means for a run or a pipeline.
import { ExitCode, TetherError } from "../core/errors.ts";
import { unique } from "../core/text.ts";
import type { Terms } from "../landing/queue/entry.ts";
import type { FailureCause, SessionOutcome, SessionRecord } from "../store/record.ts";
import { isFolder } from "../system/folders.ts";
import { refuseIfWrapped } from "../system/nesting.ts";
import { tellUser } from "../system/stdio.ts";
import type { RunContext } from "./job.ts";
import type { Records } from "./records.ts";
import { landsItsWork, runSpecsOf } from "./spec.ts";

const CAUSES = new Map<number, FailureCause>([
  [ExitCode.gatesFailed, "land_gates"],
  [ExitCode.conflict, "land_conflict"],
]);

/**
 * The terms on which a session lands, if it does. Throws if it never could. A pipeline's gates are those that judge its
 * final tree: of the last stage that may change it, and of any after.
 */
export async function landingTermsOf(
  { workspace, originals }: RunContext,
  session: Pick<SessionRecord, "kind" | "spec">,
): Promise<Terms | undefined> {
  if (!landsItsWork(session)) return undefined;
  const specs = originals.restore(runSpecsOf(session));
  const lastWriter = specs.findLast(({ policy }) => policy.mode !== "read-only");
  if (!lastWriter)
    throw new TetherError(
      "a read-only session changes nothing, so it has nothing to land. Leave --land out.",
    );
  const judges = specs.slice(specs.indexOf(lastWriter));
  const { requireLandable } = await import("../landing/queue/own-work.ts");
  return requireLandable(workspace, {
    gates: unique(judges.flatMap(({ gates }) => gates)),
    sandbox: lastWriter.policy,
  });
}

/** Makes a session's worktree again, from the base branch, if it was removed when its work landed. */
export async function restoreLandedWorktree(
  { database, workspace }: Records,
  root: SessionRecord,
): Promise<void> {
  if (!landsItsWork(root) || isFolder(root.worktree)) return;
  refuseIfWrapped("--land");
  const { QueueStore } = await import("../landing/queue/store.ts");
  const { openWorktree } = await import("../landing/worktrees/open.ts");
  const landed = new QueueStore(database).lastLandedFrom(root.worktree);
  if (landed) await openWorktree(workspace, landed.branch, { doing: () => {}, note: tellUser });
}

export function outcomeOfUnlanded({ exitCode, message }: TetherError): SessionOutcome {
  return { state: "FAILED", cause: CAUSES.get(exitCode) ?? "land_blocked", text: message };
}

/** Whether the work was finished, and only its landing failed. */
export function isUnlanded(outcome: SessionOutcome): boolean {
  return outcome.state === "FAILED" && outcome.cause.startsWith("land_");
}
