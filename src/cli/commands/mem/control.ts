// The subcommands that show, correct and delete what is remembered.

import { type Command, InvalidArgumentError, Option } from "commander";
import { TetherError } from "../../../core/errors.ts";
import { listSome, shortId, unique } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { listItems } from "../../../memory/control/browse.ts";
import { editItem } from "../../../memory/control/edit.ts";
import { findTrace } from "../../../memory/control/find-item.ts";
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
import { itemNamed } from "../../names/items.ts";
import { nameForThread } from "../../names/recorded.ts";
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
import { type ChangeOptions, confirmedIds } from "./confirm.ts";
import { forgetNamedPlan, forgetPlans, type PlansOutcome } from "./plans.ts";

const KINDS: Item["kind"][] = ["memory", "observation", "pin", "summary", "thread"];
const YES = ["-y, --yes", "do not ask about what was named by its words or its branch"] as const;
const HOUR_MS = 3_600_000;
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };

export function declareControlCommands(mem: Command): void {
  addJsonCommand(mem, "list", "list what is remembered, newest first", "mem list --kind memory")
    .addOption(new Option("--kind <kind>", "only this kind").choices(KINDS))
    .option("-n, --limit <count>", "show at most this many", parseCount, 50)
    .action(list);
  addJsonCommand(
    mem,
    "show <item...>",
    "show where something came from, and where it was shown",
    "mem show token expiry",
  ).action(show);
  addJsonCommand(
    mem,
    "edit <item> <text...>",
    "correct a memory, observation, pin or summary",
    'mem edit "token expiry" "Tokens last an hour"',
  )
    .option("--title <title>", "a memory's or an observation's new title (default: the start of the text)")
    .option(...YES)
    .action(edit);
  addJsonCommand(
    mem,
    "forget [items...]",
    "delete memories, observations, pins, summaries or threads for good",
    'mem forget "token expiry"',
  )
    .option("--session <work>", "all that this finished session left (repeatable)", collect)
    .option("--plan <id>", "by itself: this ended intent's plans, in `tether status` and `tether log`")
    .option("--erase", "with no id: only clear what was removed earlier out of the database's files")
    .option(...YES)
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

function show(words: string[], options: OutputOptions): Promise<void> {
  const name = words.join(" ");
  return withRecords(process.cwd(), async (records) => {
    const trace = findTrace(records.database, name);
    if (trace) return print(options, { kind: "trace", ...trace }, () => describeWholeTrace(trace));
    const { item } = await itemNamed(records, name);
    const provenance = provenanceOf(records.database, item);
    print(options, provenance, () => [
      ...describeItem(provenance),
      ...(item.kind === "thread"
        ? [`\`tether thread show ${nameForThread(records, item.id)}\` has the rest.`]
        : []),
    ]);
  });
}

function edit(name: string, words: string[], options: ChangeOptions & { title?: string }): Promise<void> {
  refuseIfWrapped("mem edit");
  return withRecords(process.cwd(), async (records) => {
    const {
      items: [id = name],
    } = await confirmedIds(records, "rewrite", { items: [name], sessions: [] }, options);
    const text = words.join(" ").trim();
    const item = editItem(records.database, id, { text, title: options.title }, records.workspace.worktree);
    print(options, item, () => [
      `Corrected ${nameOf(item)}: ${item.text}`,
      ...(item.text === text ? [] : ["What looked like a secret was not kept."]),
    ]);
  });
}

function forgetItems(
  items: string[],
  options: ChangeOptions & { session?: string[]; plan?: string; erase?: boolean },
): Promise<void> {
  refuseIfWrapped("mem forget");
  const { session: sessions = [] } = options;
  const isNamed = items.length + sessions.length > 0;
  if (options.plan !== undefined && (isNamed || !options.plan))
    throw new TetherError(
      "--plan takes one id from `tether status --all`, and goes with no other id or --session.",
    );
  if (!isNamed && !options.plan && !options.erase)
    throw new TetherError(
      "nothing was named. Give some words or the id of what `tether mem list` shows, or --session WORK.",
    );
  return withRecords(process.cwd(), async (records) => {
    const { database } = records;
    const forgetting = forget(database, await confirmedIds(records, "forget", { items, sessions }, options));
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
