// The subcommands that show, correct and delete what is remembered.

import { type Command, InvalidArgumentError, Option } from "commander";
import { TetherError } from "../../../core/errors.ts";
import { listSome, shortId, unique } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { listItems } from "../../../memory/control/browse.ts";
import { editItem } from "../../../memory/control/edit.ts";
import { findItem, findTrace } from "../../../memory/control/find-item.ts";
import { type Forgetting, forget } from "../../../memory/control/forget.ts";
import { provenanceOf } from "../../../memory/control/provenance.ts";
import { type Pruning, prune } from "../../../memory/control/prune.ts";
import type { Item } from "../../../memory/sqlite/item-store.ts";
import { RemovalStore } from "../../../memory/sqlite/removal-store.ts";
import { SessionStore } from "../../../store/session-store.ts";
import { type Database, sizeOf } from "../../../store/sqlite.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { tellUser } from "../../../system/stdio.ts";
import { addJsonCommand, collect, parseCount } from "../../declarations.ts";
import {
  describeForgetting,
  describeItem,
  describeWholeTrace,
  type ForgettingView,
  nameOf,
  tabulateItems,
} from "../../views/mem-view.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { withProgress } from "../../views/progress.ts";
import { forgetNamedPlan, forgetPlans, type PlansOutcome } from "./plans.ts";

const KINDS: Item["kind"][] = ["memory", "observation", "pin", "summary", "thread"];
const HOUR_MS = 3_600_000;
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };

export function declareControlCommands(mem: Command): void {
  addJsonCommand(mem, "list", "list what is remembered, newest first", "mem list --kind memory")
    .addOption(new Option("--kind <kind>", "only this kind").choices(KINDS))
    .option("-n, --limit <count>", "show at most this many", parseCount, 50)
    .action(list);
  addJsonCommand(
    mem,
    "show <id>",
    "show where something came from, and where it was shown",
    "mem show 3f2a9c1e",
  ).action(show);
  addJsonCommand(
    mem,
    "edit <id> <text...>",
    "correct a memory, observation, pin or summary",
    'mem edit 3f2a9c1e "Tokens last an hour"',
  )
    .option("--title <title>", "a memory's or an observation's new title (default: the start of the text)")
    .action(edit);
  addJsonCommand(
    mem,
    "forget [ids...]",
    "delete memories, observations, pins, summaries or threads for good",
    "mem forget 3f2a9c1e",
  )
    .option("--session <id>", "all that this finished session left (repeatable)", collect)
    .option("--plan <id>", "by itself: this ended intent's plans, in `tether status` and `tether log`")
    .option("--erase", "with no id: only clear what was removed earlier out of the database's files")
    .action(forgetItems);
  addJsonCommand(
    mem,
    "prune",
    "remove old records, ended threads and memories of vanished files",
    "mem prune --older-than 30d --dry-run",
  )
    .addOption(
      new Option("--older-than <age>", "in hours, days or weeks: 12h, 30d, 8w")
        .argParser(parseAge)
        .default(parseAge("90d"), "90d"),
    )
    .option("--dry-run", "only say what would go")
    .action(pruneOldItems);
}

function list(options: OutputOptions & { kind?: Item["kind"]; limit: number }): Promise<void> {
  return withRecords(process.cwd(), ({ database }) => {
    const found = listItems(database, { kind: options.kind, limit: options.limit + 1 });
    const items = found.slice(0, options.limit);
    const more = found.length > items.length ? ["There are older ones. Raise --limit to see them."] : [];
    const none = options.kind ? `No ${options.kind} is remembered.` : "Nothing is remembered.";
    print(options, items, () => (items.length > 0 ? [...tabulateItems(items), ...more] : [none]));
  });
}

function show(id: string, options: OutputOptions): Promise<void> {
  return withRecords(process.cwd(), ({ database }) => {
    const trace = findTrace(database, id);
    if (trace) return print(options, { kind: "trace", ...trace }, () => describeWholeTrace(trace));
    const provenance = provenanceOf(database, findItem(database, id));
    print(options, provenance, () => describeItem(provenance));
  });
}

function edit(id: string, words: string[], options: OutputOptions & { title?: string }): Promise<void> {
  refuseIfWrapped("mem edit");
  return withRecords(process.cwd(), ({ database, workspace }) => {
    const text = words.join(" ").trim();
    const item = editItem(database, id, { text, title: options.title }, workspace.worktree);
    print(options, item, () => [
      `Corrected ${nameOf(item)}: ${item.text}`,
      ...(item.text === text ? [] : ["What looked like a secret was not kept."]),
    ]);
  });
}

function forgetItems(
  ids: string[],
  options: OutputOptions & { session?: string[]; plan?: string; erase?: boolean },
): Promise<void> {
  refuseIfWrapped("mem forget");
  const names = { items: ids, sessions: options.session ?? [] };
  const isNamed = names.items.length + names.sessions.length > 0;
  if (options.plan !== undefined && (isNamed || !options.plan))
    throw new TetherError(
      "--plan takes one id from `tether status --all`, and goes with no other id or --session.",
    );
  if (!isNamed && !options.plan && !options.erase)
    throw new TetherError("nothing was named. Give ids from `tether mem list`, or --session ID.");
  return withRecords(process.cwd(), async ({ database }) => {
    const forgetting = forget(database, names);
    const plans = await (options.plan ? forgetNamedPlan(options.plan) : forgetPlans(forgetting.plans ?? []));
    const erased = await erase(database);
    const view = viewOf(database, forgetting, plans);
    const otherwise = erased ? ["What was removed earlier is out of the database's files."] : [];
    print(options, { ...view, erased }, () =>
      isNamed || options.plan ? describeForgetting(view) : otherwise,
    );
    if (plans.failure) throw plans.failure;
  });
}

function viewOf(
  database: Database,
  { forgotten, remaining }: Forgetting,
  plans: PlansOutcome,
): ForgettingView {
  const sessions = unique(plans.forgotten.flatMap((plan) => plan.sessions)).filter(
    (id) =>
      new SessionStore(database).find(id) &&
      !remaining.some((item) => item.kind === "session" && item.id === id),
  );
  return {
    forgotten,
    plans: plans.forgotten.map(({ intent }) => intent),
    remaining: [
      ...remaining,
      ...sessions.map((id) => ({ kind: "session" as const, id })),
      ...plans.kept.map((id) => ({ kind: "plan" as const, id })),
    ],
  };
}

function pruneOldItems(options: OutputOptions & { olderThan: number; dryRun?: boolean }): Promise<void> {
  refuseIfWrapped("mem prune");
  return withRecords(process.cwd(), async ({ database, workspace }) => {
    const { dryRun = false } = options;
    const pruning = await withProgress(
      "looking for what is old",
      () => prune(database, workspace, { before: Date.now() - options.olderThan, dryRun }),
      sizeOf(database),
    );
    const lines = describePruning(pruning);
    if (!dryRun && lines.length > 0) await erase(database);
    print(options, { dryRun, ...pruning }, () =>
      lines.length > 0 ? [dryRun ? "Would remove:" : "Removed:", ...lines] : ["Nothing to prune."],
    );
  });
}

async function erase(database: Database): Promise<boolean> {
  if (
    await withProgress(
      "clearing the database's files",
      () => new RemovalStore(database).erase(),
      sizeOf(database),
    )
  )
    return true;
  tellUser(
    "the database is busy or its disk is full, so removed text may still be in its files. Run `tether mem forget --erase` later.",
  );
  return false;
}

function describePruning(pruning: Pruning): string[] {
  return Object.entries(pruning).flatMap(([what, removed]: [string, number | string[]]) => {
    if (typeof removed === "number") return removed > 0 ? [`  ${what}: ${removed}`] : [];
    return removed.length > 0 ? [`  ${what}: ${removed.length} (${listSome(removed.map(shortId), 10)})`] : [];
  });
}

function parseAge(text: string): number {
  const [, count, unit = ""] = /^(\d{1,5})([hdw])$/.exec(text) ?? [];
  const milliseconds = UNIT_MS[unit];
  if (milliseconds) return Number(count) * milliseconds;
  throw new InvalidArgumentError("Expected a whole number and a unit, such as 12h, 30d or 8w.");
}
