// Runs a job until it has a question, a result or a failure, and stores that outcome whatever happens.
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { explainFault } from "../core/faults.ts";
import { wakeWorker } from "../memory/worker/wake.ts";
import { ModelError } from "../model/model.ts";
import type { MasterClient } from "../protocol/client.ts";
import type { HoldDisplay } from "../session/admission/hold.ts";
import { UNTRUSTED } from "../session/user-messages.ts";
import type { FailureCause, SessionOutcome } from "../store/record.ts";
import { isFolder } from "../system/folders.ts";
import { openLogger } from "../system/logger.ts";
import { ownIdentity } from "../system/processes.ts";
import type { RunEvent } from "./api.d.ts";
import { budgetOf } from "./budget.ts";
import { Coordination } from "./coordination.ts";
import { displayAsEvents } from "./hold-events.ts";
import type { HarnessJob } from "./job.ts";
import { runStages } from "./pipeline/stages.ts";
import { endSession } from "./records.ts";
import { writeResultFile } from "./result-file.ts";
import { runSession } from "./run-session.ts";
import { rootSpecOf, runSpecSchema } from "./spec.ts";

const STOP_POLL_MS = 200;
export const STOPPED: SessionOutcome = { state: "FAILED", cause: "stopped", text: "it was stopped" };

export interface DriveOptions {
  onEvent?(event: RunEvent): void;
  /** Where holds are shown. Without a display, they are told as events. */
  display?(master: MasterClient): HoldDisplay;
  isAttended?: boolean;
  signal?: AbortSignal;
}

export async function drive(job: HarnessJob, options: DriveOptions = {}): Promise<void> {
  const { records, root } = job;
  const { sessions } = records;
  try {
    sessions.handTo(root.id, ownIdentity(), "RUNNING");
    for (let hasEnded = false; !hasEnded; ) {
      const outcome = await attempt(job, options);
      // `send` leaves a message only while the session is running, so none can slip in after this look.
      hasEnded = sessions.atomically(() => {
        if (outcome.state !== "FAILED" && sessions.turns.undelivered(root.id).length > 0) return false;
        endRoot(job, outcome);
        return true;
      });
    }
  } finally {
    wakeWorker(job.workspace, openLogger(job.workspace, "shim"));
  }
}

/** Ends the job's root session. If a pipeline fails, so does its unfinished stage. */
export function endRoot(
  { records, root }: Pick<HarnessJob, "records" | "root">,
  outcome: SessionOutcome,
): void {
  const stages = outcome.state === "FAILED" ? records.sessions.stagesOf(root.id) : [];
  const unfinished = stages.filter(({ state }) => state !== "COMPLETED" && state !== "FAILED");
  for (const session of [...unfinished, root]) endSession(records, session, outcome);
}

/**
 * Runs the job once. The master is told before the outcome is stored: once the session is seen to have ended,
 * another process may take its intent over.
 */
async function attempt(job: HarnessJob, options: DriveOptions): Promise<SessionOutcome> {
  const { root, settings, originals } = job;
  const stop = new AbortController();
  const stopped = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
  const halted = new AbortController();
  const watch = (): void => {
    try {
      requireWorktree(job);
      // A stop is asked for through the database, because a signal would end a library user's whole program.
      if (job.records.sessions.isAskedToStop(root.id)) stop.abort();
    } catch (error) {
      halted.abort(error);
    }
  };
  const poll = setInterval(watch, STOP_POLL_MS);
  const emit = (event: RunEvent): void => {
    if (event.type === "action") watch();
    options.onEvent?.(event);
  };
  let coordination: Coordination | undefined;
  let outcome: SessionOutcome;
  try {
    if (settings.untrustedCommands.length > 0) emit({ type: "note", text: UNTRUSTED });
    coordination = new Coordination(job, {
      display: options.display ?? (() => displayAsEvents(emit)),
      isAttended: options.isAttended ?? false,
      onFailure: (failure) => halted.abort(failure),
    });
    const { maxTokens, resultFile } = rootSpecOf(root);
    const budget = budgetOf(job.records, root.id, maxTokens, job.parent?.budget);
    const running = { ...job, coordination, budget, emit, signal: AbortSignal.any([stopped, halted.signal]) };
    await coordination.prepareLanding();
    const worked =
      root.kind === "pipeline"
        ? await runStages(running)
        : await runSession(running, root, originals.restore(runSpecSchema.parse(root.spec)));
    outcome = await coordination.land(worked, running.signal);
    if (resultFile && outcome.state === "COMPLETED")
      writeResultFile(originals.restore(resultFile), outcome.text);
  } catch (error) {
    outcome = stopped.aborted ? STOPPED : failureOf(halted.signal.reason ?? error);
  }
  clearInterval(poll);
  const removal = await coordination?.close(outcome);
  if (removal) emit({ type: "note", text: removal });
  return outcome;
}

/**
 * Throws if the worktree is gone. An edit would make the folder again, and the work would seem to go well
 * where git no longer looks.
 */
function requireWorktree({ workspace: { worktree } }: HarnessJob): void {
  if (!isFolder(worktree))
    throw new TetherError(
      `its worktree, ${worktree}, has been removed. Restore it with \`git worktree add\`, or \`tether wrap -w NAME true\` if -w made it`,
    );
}

function failureOf(error: unknown): SessionOutcome {
  const wasHeld = error instanceof TetherError && error.exitCode === ExitCode.held;
  const cause: FailureCause = error instanceof ModelError ? "model" : wasHeld ? "held" : "error";
  return { state: "FAILED", cause, text: messageOf(explainFault(error) ?? error) };
}
