// Working a sync out, aside: the commit, the index and the files that the worktree is to have.
import { unique } from "../../core/text.ts";
import {
  assignStackIds,
  commitsNamedBy,
  type Layer,
  recordOf,
  type Stack,
  topOf,
} from "../../system/git/stacks.ts";
import { type Clone, idOf, tipOf } from "../git/clone.ts";
import { pathsBetween } from "../git/trees.ts";
import { parentOf } from "../stacking/foundation.ts";
import { baseCommitsSince } from "../stacking/landed.ts";
import { carryUncommitted } from "../stacking/own-changes.ts";
import { commitOwnWork, mergeCommitted } from "../stacking/own-commits.ts";
import { readOwnWork } from "../stacking/own-work.ts";
import { type Child, type Restacked, restack } from "../stacking/restack.ts";
import { Conflict } from "../stops.ts";
import type { StatusOnBranch } from "../switching/bad-states.ts";
import { readTreeState, type TreeState } from "../switching/tree-state.ts";
import type { Parent, Synced, SyncRequest } from "./request.ts";

export interface Plan {
  before: TreeState;
  after: TreeState;
  report: Omit<Synced, "outcome" | "files" | "created" | "removed" | "undo">;
}

/** Undefined if the worktree is up to date. */
export async function planSync(
  clone: Clone,
  request: SyncRequest,
  status: StatusOnBranch,
): Promise<Plan | undefined> {
  const { repo, history } = clone;
  const child = await readChild(clone, request, status);
  const restacked = await restack(clone, request, child);
  if (!restacked) return undefined;

  const [{ own }, { stack, ownLayer }] = [child, restacked];
  const committed = await mergeCommitted(clone, own, restacked);
  const before = await readTreeState(clone, status, async () => [
    ...(await pathsBetween(repo, history.treeOf(own.tip), committed.tree)),
    ...(ownLayer?.files ?? []),
  ]);
  const carried = await carryUncommitted(clone, own, restacked, committed, before);
  const unmarked = request.onConflict === "markers" ? [] : [...committed.conflicts, ...carried.conflicts];
  const conflicts = unique([...unmarked, ...carried.stagedConflicts]);
  if (conflicts.length > 0)
    throw new Conflict(conflicts, await parentThatChanged(clone, restacked, conflicts));

  const [head, record, baseCommits] = await Promise.all([
    commitOwnWork(clone, own, restacked, committed),
    before.record || stack.layers.length > 0 ? writeRecord(clone, stack) : null,
    baseCommitsSince(clone, own.base, await history.forkPoints(stack.base)),
  ]);
  return {
    before,
    after: { head, record, staged: carried.staged, files: carried.tree },
    report: {
      taken: parentsOf(restacked.taken),
      landed: parentsOf(restacked.landed),
      dropped: parentsOf(restacked.dropped),
      baseCommits: baseCommits.length,
      conflicts: carried.conflicts,
      staleLockfiles: unique([...restacked.staleLockfiles, ...carried.staleLockfiles]),
    },
  };
}

async function readChild(
  clone: Clone,
  { worktree, add, dryRun }: SyncRequest,
  { branch, head }: StatusOnBranch,
): Promise<Child> {
  const parents = add.flatMap((parent) => parent.branch ?? []);
  const lacksId = (name: string): boolean =>
    clone.refs.has(`refs/heads/${name}`) && !clone.stackIds.has(name);
  const lacking = add.length > 0 && !dryRun ? unique([branch, ...parents]).filter(lacksId) : [];
  if (lacking.length > 0) clone.stackIds = await assignStackIds(worktree, lacking);

  const self = { intent: null, worktree, branch, files: [] };
  const id = idOf(clone, self);
  const stack = clone.stacks.get(id)?.stack;
  // One process reads what would otherwise take one for each parent.
  const names = [...parents, ...(stack?.layers ?? []).flatMap((layer) => layer.branch ?? [])];
  const tips = names.flatMap((name) => tipOf(clone, name) ?? []);
  await clone.history.load([head, ...tips, ...(stack ? commitsNamedBy(stack) : [])]);
  const { layers, ...work } = await readOwnWork(clone, branch, head, stack);
  return { own: { ...self, ...work, id, snapshot: null, takenAt: Date.now() }, under: layers };
}

/** The parent that brought a change to one of these files. Null if it was the base branch. */
async function parentThatChanged(
  { repo }: Clone,
  { taken, dropped }: Restacked,
  files: string[],
): Promise<Parent | null> {
  for (const layer of [...dropped, ...taken].reverse()) {
    const changed = await pathsBetween(repo, layer.foundation, topOf(layer));
    if (changed.length === 0 || files.some((file) => changed.includes(file))) return parentOf(layer);
  }
  return null;
}

function writeRecord({ repo, history }: Clone, stack: Stack): Promise<string> {
  const tree = history.treeOf(stack.foundation);
  return history.commit({ ...recordOf(stack), tree, author: repo.user, isAside: true });
}

/** The parents that these layers are the work of, each once. */
function parentsOf(layers: Layer[]): Parent[] {
  return [...new Map(layers.map((layer) => [layer.id, parentOf(layer)])).values()];
}
