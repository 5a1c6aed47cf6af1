import { TetherError } from "../../../core/errors.ts";
import { listSome, shortId } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { listItems } from "../../../memory/control/browse.ts";
import { editItem } from "../../../memory/control/edit.ts";
import { findItem, findTrace } from "../../../memory/control/find-item.ts";
import { forget as forgetAll } from "../../../memory/control/forget.ts";
import { provenanceOf } from "../../../memory/control/provenance.ts";
import { type Pruning, prune as pruneOld } from "../../../memory/control/prune.ts";
import type { Item } from "../../../memory/sqlite/item-store.ts";
import { RemovalStore } from "../../../memory/sqlite/removal-store.ts";
import type { Database } from "../../../store/sqlite.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { tellUser } from "../../../system/stdio.ts";
import {
  describeForgetting,
  describeItem,
  describeWholeTrace,
  nameOf,
  tabulateItems,
} from "../../views/mem-view.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { withProgress } from "../../views/progress.ts";

export function list(options: OutputOptions & { kind?: Item["kind"]; limit: number }): Promise<void> {
  return withRecords(process.cwd(), ({ database }) => {
    const found = listItems(database, { kind: options.kind, limit: options.limit + 1 });
    const items = found.slice(0, options.limit);
    const more = found.length > items.length ? ["There are older ones. Raise --limit to see them."] : [];
    const none = options.kind ? `No ${options.kind} is remembered.` : "Nothing is remembered.";
    print(options, items, () => (items.length > 0 ? [...tabulateItems(items), ...more] : [none]));
  });
}

export function show(id: string, options: OutputOptions): Promise<void> {
  return withRecords(process.cwd(), ({ database }) => {
    const trace = findTrace(database, id);
    if (trace) return print(options, { kind: "trace", ...trace }, () => describeWholeTrace(trace));
    const provenance = provenanceOf(database, findItem(database, id));
    print(options, provenance, () => describeItem(provenance));
  });
}

export function edit(
  id: string,
  words: string[],
  options: OutputOptions & { title?: string },
): Promise<void> {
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

export function forget(
  ids: string[],
  options: OutputOptions & { session?: string[]; erase?: boolean },
): Promise<void> {
  refuseIfWrapped("mem forget");
  const names = { items: ids, sessions: options.session ?? [] };
  const isNamed = names.items.length + names.sessions.length > 0;
  if (!isNamed && !options.erase)
    throw new TetherError("nothing was named. Give ids from `tether mem list`, or --session ID.");
  return withRecords(process.cwd(), async ({ database }) => {
    const forgetting = forgetAll(database, names);
    const erased = await erase(database);
    const otherwise = erased ? ["What was removed earlier is out of the database's files."] : [];
    print(options, { ...forgetting, erased }, () => (isNamed ? describeForgetting(forgetting) : otherwise));
  });
}

export function prune(options: OutputOptions & { olderThan: number; dryRun?: boolean }): Promise<void> {
  refuseIfWrapped("mem prune");
  return withRecords(process.cwd(), async ({ database, workspace }) => {
    const { dryRun = false } = options;
    const pruning = await withProgress("looking for what is old", () =>
      pruneOld(database, workspace, { before: Date.now() - options.olderThan, dryRun }),
    );
    const lines = describePruning(pruning);
    if (!dryRun && lines.length > 0) await erase(database);
    print(options, { dryRun, ...pruning }, () =>
      lines.length > 0 ? [dryRun ? "Would remove:" : "Removed:", ...lines] : ["Nothing to prune."],
    );
  });
}

async function erase(database: Database): Promise<boolean> {
  if (await withProgress("clearing the database's files", () => new RemovalStore(database).erase()))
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
