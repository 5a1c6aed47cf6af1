// How a wrapped command's end goes into its record.
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import type { FailureCause, SessionOutcome } from "../store/record.ts";
import type { ExitStatus } from "./child.ts";

const CAUSES = new Map<number, FailureCause>([
  [ExitCode.held, "held"],
  [ExitCode.gatesFailed, "gates"],
]);

export function outcomeOf(status: ExitStatus): SessionOutcome {
  if (!("code" in status))
    return { state: "FAILED", cause: "killed", text: `it was ended by signal ${status.signal}` };
  if (status.code === 0) return { state: "COMPLETED", text: "" };
  return { state: "FAILED", cause: "error", text: `it exited with status ${status.code}` };
}

export function outcomeOfFailure(error: unknown): SessionOutcome {
  const cause = error instanceof TetherError ? CAUSES.get(error.exitCode) : undefined;
  return { state: "FAILED", cause: cause ?? "error", text: messageOf(error) };
}
