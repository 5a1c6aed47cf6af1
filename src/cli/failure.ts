import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { explainFault } from "../core/faults.ts";
import { tellUser } from "../system/stdio.ts";

/** The end of every command that throws: tells the user why, and exits. */
export function fail(thrown: unknown): never {
  const error = explainFault(thrown) ?? thrown;
  if (error instanceof TetherError) {
    tellUser(error.message, "\n", error.message.startsWith("invalid pipeline") ? "Error" : undefined);
    process.exit(error.exitCode);
  }
  tellUser(
    `unexpected failure: ${messageOf(error)}\nRun \`tether doctor\`. TETHER_DEBUG=1 shows where it happened.`,
  );
  if (process.env.TETHER_DEBUG && error instanceof Error) tellUser(`${error.stack}`);
  process.exit(ExitCode.usage);
}
