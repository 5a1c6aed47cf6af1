import { TetherError } from "../../core/errors.ts";
import { unique } from "../../core/text.ts";
import type { SnapshotView } from "../../protocol/snapshot-views.ts";
import type { SnapshotStore } from "../sqlite/snapshot-store.ts";
import type { Snapshot } from "./records.ts";
import type { Version } from "./versions.ts";

/** The latest snapshots, oldest first; or the one that `idPrefix` names, with its files. */
export function listSnapshots(
  store: SnapshotStore,
  idPrefix: string | undefined,
  limit: number,
): SnapshotView[] {
  if (idPrefix === undefined) return store.latestSnapshots(limit).map(viewOf);
  const snapshot = requireSnapshot(store, idPrefix);
  const files = [...filesOf(snapshot, store)].map(([path, version]) => {
    const state = version === "absent" ? "deleted" : version === "unkept" ? "not kept" : "kept";
    return { path, state } as const;
  });
  return [{ ...viewOf(snapshot), files, staged: snapshot.staged }];
}

export function requireSnapshot(store: SnapshotStore, idPrefix: string): Snapshot {
  const snapshot = store.findSnapshot(idPrefix);
  if (snapshot) return snapshot;
  throw new TetherError(`no snapshot's id starts with "${idPrefix}". Run \`tether snapshots\` to list them.`);
}

/** The files that a snapshot holds. */
export function filesOf({ worktree, position, paths }: Snapshot, store: SnapshotStore): Map<string, Version> {
  const files = [...store.filesAt(worktree, position)];
  const held = files.filter(([path, { watch }]) => (paths ? paths.includes(path) : watch !== "named"));
  return new Map(held.map(([path, { version }]) => [path, version]));
}

function viewOf({ id, at, worktree, before, caller, command, paths, undo, sync }: Snapshot): SnapshotView {
  const erased = unique(undo.map(({ path }) => path));
  return {
    id,
    at,
    worktree,
    before,
    agent: caller?.agent ?? null,
    intent: caller?.intent ?? null,
    command,
    paths,
    erased,
    sync: sync?.summary ?? null,
  };
}
