import type { Command } from "commander";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { shortId, truncate } from "../../core/text.ts";
import type { OperationResult } from "../../protocol/operations.ts";
import { addJsonCommand, parseCount } from "../declarations.ts";
import { intentsOf, requireMeaning, withSources } from "../names/intents.ts";
import { alignColumns, localTime, type OutputOptions, print } from "../views/output.ts";
import { askWhileBusy, withMaster } from "../with-master.ts";

const LINES_FOR_PEOPLE = 50;

interface LogOptions extends OutputOptions {
  limit?: number;
  verify?: boolean;
}

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "log [work]",
    "show submissions, verdicts, overrides, releases and landings",
    "log --limit 20",
  )
    .option("-n, --limit <count>", "show only the last entries (default: 50, or all with --json)", parseCount)
    .option("--verify", "check the log's hash chain, and that it gives every intent's state")
    .action(log);
}

async function log(name: string | undefined, options: LogOptions): Promise<void> {
  if (!options.verify) return list(name, options);
  if (name === undefined && options.limit === undefined) return verify(options);
  throw new TetherError("--verify checks the whole log, so it takes no id and no --limit.");
}

async function list(name: string | undefined, options: LogOptions): Promise<void> {
  const limit = options.limit ?? (options.json ? Number.MAX_SAFE_INTEGER : LINES_FOR_PEOPLE);
  const entries = await (name
    ? entriesOf(name, limit)
    : withMaster((master) => master.request("log", { limit })));
  const views = entries.map(({ seq, at, ...entry }) => ({ seq, at: new Date(at).toISOString(), ...entry }));
  print(options, views, () => {
    if (entries.length === 0) return ["Nothing has been submitted yet."];
    return alignColumns(
      entries.map(({ at, intent, event, actor, who, message }) => [
        localTime(at),
        shortId(intent),
        event,
        truncate(who || actor, 40),
        truncate(message, 200),
      ]),
    );
  });
}

/** The last entries of all the intents that the named work has had. */
function entriesOf(name: string, limit: number): Promise<OperationResult<"log">> {
  return withSources(async (sources) => {
    const intents = await intentsOf(sources, await requireMeaning(sources, name), true);
    const logs = await Promise.all(
      intents.map(({ id }) => sources.master.request("log", { idPrefix: id, limit })),
    );
    return logs
      .flat()
      .sort((one, other) => one.seq - other.seq)
      .slice(-limit);
  });
}

async function verify(options: OutputOptions): Promise<void> {
  const audit = await withMaster((master) => askWhileBusy(() => master.request("verifyLog", {})));
  const { entries, intents, head, problems } = audit;
  const ok = problems.length === 0;
  print(options, { ok, ...audit }, () => [
    ok
      ? "The log is sound: its chain is whole, and it gives every intent's state and plan."
      : "The log is not sound. Its database was damaged or edited; compare it with a backup.",
    ...problems.map((problem) => `  ${problem}`),
    ...alignColumns([
      ["entries", String(entries)],
      ["intents", String(intents)],
      ["head", head ?? "none"],
    ]),
  ]);
  if (!ok) process.exitCode = ExitCode.usage;
}
