import type { Command } from "commander";
import { withRecords } from "../../harness/records.ts";
import { summaryOf } from "../../harness/summary.ts";
import { addJsonCommand, parseCount } from "../declarations.ts";
import { branchOfSession } from "../names/recorded.ts";
import { type OutputOptions, print } from "../views/output.ts";
import { tabulateSessions } from "../views/session-view.ts";

const NO_LIMIT = -1;

export function declare(program: Command): void {
  addJsonCommand(program, "list", "list sessions, the newest first", "list --limit 5")
    .option("-n, --limit <count>", "show at most this many (default: 20, or all with --json)", parseCount)
    .action(list);
}

function list(options: OutputOptions & { limit?: number }): Promise<void> {
  return withRecords(process.cwd(), (records) => {
    const { sessions } = records;
    const found = sessions.list(options.limit ?? (options.json ? NO_LIMIT : 20));
    const summaries = found.map((session) => summaryOf(sessions, session));
    print(options, summaries, () =>
      summaries.length > 0
        ? tabulateSessions(
            summaries.map((summary) => ({ summary, branch: branchOfSession(records, summary) })),
          )
        : ["There are no sessions yet. Start one with `tether run GOAL`."],
    );
  });
}
