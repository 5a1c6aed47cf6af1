import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import { nameForSession } from "../../harness/session-names.ts";
import { summaryOf } from "../../harness/summary.ts";
import { isRunning } from "../../store/presence.ts";
import { isUnderWay } from "../../store/record.ts";
import { addJsonCommand } from "../declarations.ts";
import { exitWith } from "../launch.ts";
import { sessionNamed } from "../names/recorded.ts";
import type { OutputOptions } from "../views/output.ts";
import { reportOutcome } from "../views/session-view.ts";

/** The wait for a session's process to exit, which it does just after writing its outcome, unless it is a library user's. */
const TIME_TO_EXIT_MS = 500;

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "wait <work>",
    "wait until a session asks a question or ends",
    "wait login --timeout 600",
  )
    .option("--timeout <seconds>", "exit 6 if it is still running by then", parseSeconds)
    .action(wait);
}

async function wait(name: string, options: OutputOptions & { timeout?: number }): Promise<never> {
  const { waitFor } = await import("../../harness/control.ts");
  return exitWith(async (records) => {
    const { id } = await sessionNamed(records, name, "look");
    const session = await waitFor(
      records,
      id,
      options.timeout === undefined ? undefined : options.timeout * 1000,
    );
    const deadline = performance.now() + TIME_TO_EXIT_MS;
    while (
      !isUnderWay(session) &&
      isRunning(records.workspace, session.owner) &&
      performance.now() < deadline
    )
      await sleep(10);
    return reportOutcome(summaryOf(records.sessions, session), options, nameForSession(records, session));
  });
}

function parseSeconds(text: string): number {
  if (/^\d{1,9}(?:\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a number of seconds.");
}
