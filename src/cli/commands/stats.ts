import type { Command } from "commander";
import { countOf, formatCount, formatDuration, formatRate } from "../../core/quantities.ts";
import { listSome, printable, truncate } from "../../core/text.ts";
import { withRecords } from "../../harness/records.ts";
import type { CommandStats } from "../../harness/stats/friction.ts";
import { gatherStats, type ModelStats, type Stats } from "../../harness/stats/stats.ts";
import { type RunFilter, StatsStore } from "../../harness/stats/stats-store.ts";
import { type SynthesisSpending, spendingOf } from "../../memory/synthesis/spending.ts";
import { FRICTION } from "../../store/record.ts";
import { loadUserSettings } from "../../system/settings/settings.ts";
import { writeFully } from "../../system/stdio.ts";
import { addJsonCommand, parseCount } from "../declarations.ts";
import { alignColumns, type OutputOptions, print } from "../views/output.ts";

const MOST_NAMES = 20;

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "stats",
    "sum up runs by model, their friction, holds and landings",
    "stats --skill reviewer --limit 50",
  )
    .option("--model <model>", "only runs on this model, named as `tether list` shows it")
    .option("--skill <name>", "only runs with this skill")
    .option("-n, --limit <count>", "only this many runs, the most recent", parseCount)
    .action(stats);
}

async function stats(options: OutputOptions & RunFilter): Promise<void> {
  const settings = await loadUserSettings();
  return withRecords(process.cwd(), (records) => {
    const figures = gatherStats(records, options, Date.now());
    const { models, commands, coordination, queue } = figures;
    const synthesis = spendingOf(records.database, settings, Date.now());
    const whyEmpty = models.length === 0 && explainEmpty(new StatsStore(records.database, {}), options);
    if (whyEmpty && options.json) writeFully(2, `${whyEmpty}\n`);
    print(options, { ...figures, synthesis }, () => [
      ...(whyEmpty ? [whyEmpty] : tabulateModels(models)),
      ...(commands.length > 0 ? ["", ...tabulateCommands(commands)] : []),
      "",
      describeCoordination(coordination),
      ...describeQueue(queue),
      ...describeSynthesis(synthesis),
    ]);
  });
}

function explainEmpty(store: StatsStore, filter: RunFilter): string {
  if (store.namesOf("model").length === 0)
    return "There are no runs yet. Start one with `tether run GOAL` or `tether wrap claude`.";
  const asked = (["model", "skill"] as const).filter((column) => filter[column] !== undefined);
  const wanted = asked.map((column) => `the ${column} "${filter[column]}"`).join(" and ");
  const known = asked.map(
    (column) => `Recorded ${column}s: ${listSome(store.namesOf(column), MOST_NAMES) || "none"}.`,
  );
  return printable(`No run has ${wanted}. ${known.join(" ")}`);
}

function tabulateModels(models: ModelStats[]): string[] {
  const spent = models.map(({ model, runs, pass_rate, average_steps, tokens }) => [
    printable(model),
    formatCount(runs),
    formatRate(pass_rate),
    average_steps.toFixed(1),
    ...[tokens.peak, tokens.total, tokens.input, tokens.output].map(formatCount),
  ]);
  const friction = models.map((each) => [
    printable(each.model),
    ...FRICTION.map((kind) => formatCount(each.friction[kind])),
  ]);
  const headings = [
    "MODEL",
    "RUNS",
    "PASS RATE",
    "AVG STEPS",
    "PEAK TOKENS",
    "TOTAL TOKENS",
    "INPUT",
    "OUTPUT",
  ];
  const unfinished = models.reduce((sum, each) => sum + each.unfinished, 0);
  return [
    ...alignColumns([headings, ...spent]),
    ...(unfinished > 0 ? [`The pass rate leaves out ${countOf(unfinished, "unfinished run")}.`] : []),
    "",
    ...alignColumns([["FRICTION", ...FRICTION], ...friction]),
  ];
}

function tabulateCommands(commands: CommandStats[]): string[] {
  return alignColumns([
    ["COMMAND", "FRICTION", "KINDS"],
    ...commands.map(({ command, count, friction }) => [
      truncate(printable(command), 60),
      formatCount(count),
      FRICTION.filter((kind) => friction[kind] > 0)
        .map((kind) => `${formatCount(friction[kind])} ${kind}`)
        .join(", "),
    ]),
  ]);
}

function describeCoordination({ holds, still_held, held_ms, overridden }: Stats["coordination"]): string {
  if (holds === 0) return "Coordination: no holds.";
  const open = still_held > 0 ? ` (${still_held} still held)` : "";
  return `Coordination: ${countOf(holds, "hold")}${open}, ${formatDuration(held_ms)} spent held, ${formatCount(overridden)} overridden.`;
}

function describeQueue(queue: Stats["queue"]): string[] {
  if (!Object.values(queue).some(Boolean)) return [];
  const { landings, undone, branches_landed, gate_runs, failed_gates, conflicts } = queue;
  const branches = `${formatCount(branches_landed)} ${branches_landed === 1 ? "branch" : "branches"}`;
  return [
    `Queue: ${countOf(landings, "landing")} (${formatCount(undone)} undone) of ${branches}, ${countOf(gate_runs, "gate run")}, ` +
      `${formatCount(failed_gates)} turned down by gates and ${formatCount(conflicts)} by a conflict.`,
  ];
}

function describeSynthesis({ mode, calls_today, daily_calls, providers }: SynthesisSpending): string[] {
  if (mode === "off" && providers.length === 0) return [];
  const rows = providers.map(({ provider, calls, tokens }) => [
    printable(provider),
    ...[calls, tokens.input, tokens.output].map(formatCount),
  ]);
  return [
    "",
    `Synthesis (${mode}): ${formatCount(calls_today)} of ${countOf(daily_calls, "call")} today.`,
    ...(rows.length > 0 ? alignColumns([["PROVIDER", "ALL CALLS", "INPUT", "OUTPUT"], ...rows]) : []),
  ];
}
