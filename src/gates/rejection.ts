import { keepFailingLines } from "../core/failing-lines.ts";
import { printable, truncate } from "../core/text.ts";
import type { GateResult } from "../store/record.ts";

const MAX_OUTPUT_LENGTH = 4000;

/** The words for a gate that did not pass. */
export interface Rejection {
  /** What happened, for anyone. */
  account: string;
  /** The same, with what the agent should do about it. */
  rejection: string;
}

/**
 * Words a gate's failure. `cause` is why the gate is broken, and `circumstances` tells of others' edits, if
 * any.
 */
export function rejectionOf(
  { command, exitCode, output }: GateResult,
  cause: string | undefined,
  circumstances: string,
): Rejection {
  const ending = cause ? "could not run" : `exited ${exitCode}`;
  const account = [
    `[VERIFICATION GATE FAILED: ${nameGate(command)} ${ending}]`,
    keepFailingLines(output.trimEnd(), MAX_OUTPUT_LENGTH) || "(no output)",
    cause && `The gate itself is broken: ${cause}.`,
    circumstances,
  ]
    .filter(Boolean)
    .join("\n");
  const advice = cause
    ? "If your work caused that, put it right; if not, tell the user. Then finish again."
    : "The work is not done until this passes. Fix the cause, not the check, then finish again.";
  const caution = circumstances && " If a colleague's edits are the cause, leave them alone and say so.";
  return { account, rejection: `${account}\n${advice}${caution}` };
}

/** A gate's command on one short line. */
export function nameGate(command: string): string {
  return printable(truncate(command.trim().replace(/(?:\r?\n)+/g, "; "), 300));
}
