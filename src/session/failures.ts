// The ways in which a session ends a run, each with its exit code.
import { ExitCode, TetherError } from "../core/errors.ts";
import type { Conflict, Refusal } from "../intents/verdict.ts";
import type { Doubt } from "./shell/read-only.ts";
import { describeHold, IF_ONLY_READS, NOBODY_TO_ALLOW } from "./user-messages.ts";

export function holdTimedOut(conflicts: Conflict[], timeoutMs: number): TetherError {
  return new TetherError(
    `gave up after ${timeoutMs / 1000} s, still ${describeHold(conflicts)}. ` +
      "Run it again later, or raise TETHER_HOLD_TIMEOUT_SECS.",
    ExitCode.held,
  );
}

export function outageTimedOut(reason: string, timeoutMs: number): TetherError {
  return new TetherError(
    `gave up after ${timeoutMs / 1000} s, as ${reason}. Run it again once it is back, or raise TETHER_HOLD_TIMEOUT_SECS.`,
    ExitCode.masterUnreachable,
  );
}

/** The failure of a run that was refused and cannot plan again. */
export function gaveUp({ cause, conflicts }: Refusal): TetherError {
  const why = {
    overlap: "Not waiting, as the conflict setting is `fail`; `--on-conflict wait` would.",
    replan: "It was asked for another plan; run it again with one.",
    deadlock: "That work is waiting for this, so waiting would deadlock. Finish or release one of them.",
    released: "Its wait was cancelled.",
    removed: "Merge that work first, or run it again with another plan.",
    discard: NOBODY_TO_ALLOW,
  }[cause];
  return new TetherError(`${describeHold(conflicts)}. ${why}`, ExitCode.held);
}

/** `doubt` is why a refused call was not taken for a read. */
export function neverPlanned({ reason, writes }: Doubt): TetherError {
  const message = writes
    ? "the agent tried to change something and never gave a plan that tether could read, so its changes were refused. " +
      "Ask it to state one, or give yours with `tether wrap --plan TEXT`."
    : `the agent never gave a plan that tether could read, and its calls were refused three times in a row: ${reason}. ${IF_ONLY_READS}`;
  return new TetherError(message, ExitCode.noPlan);
}
