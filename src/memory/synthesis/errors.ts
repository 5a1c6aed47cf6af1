// How synthesis tells the worker what to do with a job. Any other error is retried.
import { TetherError } from "../../core/errors.ts";

/** Advice for a missing key or program, which the user's own shell may well have. */
const WHOSE_ENVIRONMENT =
  "A worker has the environment of whatever started it, which may be the master, " +
  "so run `tether jobs retry --failed` in a shell where this is set up.";

/** The day's calls are spent. The job waits, and loses no attempt. */
export class Postponed extends Error {
  readonly until: number;

  constructor(until: number, message: string) {
    super(message);
    this.until = until;
  }
}

/** A failure that no retry will mend. The message says what the user can do. */
export class PermanentFailure extends Error {}

export function misconfigured(message: string): PermanentFailure {
  return new PermanentFailure(`${message} ${WHOSE_ENVIRONMENT}`);
}

export function failIfMisconfigured(error: unknown): never {
  throw error instanceof TetherError ? misconfigured(error.message) : error;
}
