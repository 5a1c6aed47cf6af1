export const ExitCode = {
  usage: 1,
  waitingForInput: 2,
  gatesFailed: 3,
  conflict: 4,
  sessionFailed: 5,
  waitTimedOut: 6,
  noPlan: 65,
  masterUnreachable: 69,
  held: 75,
  refused: 77,
  guardMissing: 78,
  transcriptTimeout: 124,
  cannotRun: 126,
  notFound: 127,
} as const;

/** A failure that the user can act on. Its message says what happened, why, and what to do next. */
export class TetherError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = ExitCode.usage) {
    super(message);
    this.exitCode = exitCode;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node and SQLite put on their errors, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}
