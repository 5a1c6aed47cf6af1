import type { Command } from "commander";
import { listSome, oneLine, shortId } from "../../core/text.ts";
import type { SnapshotView } from "../../protocol/snapshot-views.ts";
import { addJsonCommand, parseCount } from "../declarations.ts";
import { alignColumns, labelled, localTime, type OutputOptions, print } from "../views/output.ts";
import { withMaster } from "../with-master.ts";

const LINES_FOR_PEOPLE = 20;

interface SnapshotOptions extends OutputOptions {
  limit?: number;
}

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "snapshots [id]",
    "list the snapshots of uncommitted work, or one's files",
    "snapshots",
  )
    .option("-n, --limit <count>", "show only the last ones (default: 20, or all with --json)", parseCount)
    .action(listSnapshots);
}

function listSnapshots(idPrefix: string | undefined, options: SnapshotOptions): Promise<void> {
  return withMaster(async (master, workspace) => {
    const limit = options.limit ?? (options.json ? Number.MAX_SAFE_INTEGER : LINES_FOR_PEOPLE);
    const snapshots = await master.request("snapshots", { idPrefix, limit });
    const views = snapshots.map((snapshot) => ({ ...snapshot, at: new Date(snapshot.at).toISOString() }));
    const [chosen] = idPrefix === undefined ? [] : snapshots;
    if (chosen) return print(options, views[0], () => describeOne(chosen));
    print(options, views, () => {
      if (snapshots.length === 0) return ["No snapshot has been taken yet."];
      return alignColumns(snapshots.map((snapshot) => rowOf(snapshot, workspace.worktree)));
    });
  });
}

function rowOf(snapshot: SnapshotView, here: string): string[] {
  const { id, at, worktree, erased } = snapshot;
  const remarks = [
    ...(worktree === here ? [] : [`in ${worktree}`]),
    ...(erased.length > 0 ? [`undo restores ${listSome(erased, 3)}`] : []),
  ];
  const event = oneLine(describeEvent(snapshot), 80);
  return [
    shortId(id),
    localTime(at),
    whoOf(snapshot),
    remarks.length > 0 ? `${event}  (${remarks.join("; ")})` : event,
  ];
}

function describeOne(snapshot: SnapshotView): string[] {
  const { id, at, worktree, erased, files = [], staged = {} } = snapshot;
  const held = files.map(({ path, state }) => (state === "kept" ? path : `${path} (${state})`));
  const stagedVersions = Object.entries(staged).map(([path, blob]) => `${path}: git cat-file blob ${blob}`);
  return alignColumns([
    ["id", id],
    ["taken", `${localTime(at)}, in ${worktree}`],
    ["before", `${whoOf(snapshot)}: ${oneLine(describeEvent(snapshot))}`],
    ...labelled("holds", held.length > 0 ? held : ["no file"]),
    ...labelled("staged", stagedVersions),
    ...labelled("undo restores", erased),
  ]);
}

function whoOf({ id, before, agent, intent }: SnapshotView): string {
  if (before === "run") return `tether ${shortId(id)}`;
  if (intent) return `${agent} ${shortId(intent)}`;
  return before === "change" ? "unknown" : before === "put back" ? "tether" : "you";
}

function describeEvent({ before, command, paths, sync }: SnapshotView): string {
  if (before === "sync" || (before === "undo" && !paths)) return `${before}: ${sync ?? "it did not finish"}`;
  if (before === "run") return "the start of a run";
  if (command !== null) return command;
  const verb = { call: "edit", change: "change", "put back": "put back", undo: "undo", revert: "revert" }[
    before
  ];
  return `${verb} ${listSome(paths ?? [], 3)}`;
}
