import { cutMiddle, printable, truncate } from "../core/text.ts";
import type { GateResult } from "../store/record.ts";

const MAX_OUTPUT_LENGTH = 4000;
/** A test runner sums up last. */
const HEAD_SHARE = 0.2;

export interface Rejection {
  /** What happened, for anyone. */
  account: string;
  /** The same, with what the agent should do about it. */
  rejection: string;
}

/** `cause` is why the gate is broken, if it is. `circumstances` tells of others' edits, if there are any. */
export function rejectionOf(
  { command, exitCode, output }: GateResult,
  cause: string | undefined,
  circumstances: string,
): Rejection {
  const ending = cause ? "could not run" : `exited ${exitCode}`;
  const account = [
    `[VERIFICATION GATE FAILED: ${nameGate(command)} ${ending}]`,
    cutMiddle(output.trimEnd(), MAX_OUTPUT_LENGTH, HEAD_SHARE) || "(no output)",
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

/** On one line. */
export function nameGate(command: string): string {
  return printable(truncate(command.trim().replace(/(?:\r?\n)+/g, "; "), 300));
}
