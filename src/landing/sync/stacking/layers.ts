// Gathering the layers that a branch is to sit on: its parents as they are now, their parents, and so on.
import { unique } from "../../../core/text.ts";
import { headCommit } from "../../../system/git/head.ts";
import { commitsNamedBy, type Layer } from "../../../system/git/stacks.ts";
import { branchWithId, type Clone, tipOf } from "../git/clone.ts";
import type { Parent } from "../request.ts";
import { Blocked } from "../stops.ts";
import { nameOf, parentOf } from "./foundation.ts";
import { type OwnWork, readOwnWork } from "./own-work.ts";
import { takeSnapshot } from "./snapshot.ts";

export interface Gathered {
  /** Each comes after those that it needs. It includes the branch's own work if another layer needs that. */
  layers: Layer[];
  /** Every state of every layer that was met on the way, as some branch took it in. */
  versions: Layer[];
  /** The ids of those whose branch no longer exists. */
  gone: Set<string>;
}

/** A branch that is part of the stack. */
interface Source {
  parent: Parent;
  /** Undefined if the branch is gone. */
  work: OwnWork | undefined;
}

export async function gatherLayers(
  clone: Clone,
  own: Layer,
  under: Layer[],
  add: Parent[],
): Promise<Gathered> {
  const sources = new Map<string, Source>([[own.id, { parent: own, work: { ...own, layers: under } }]]);
  const versions = [...under];
  const added = (id: string): Parent[] => add.filter((parent) => idOf(clone, parent) === id);
  const latest = (id: string, round?: number): Layer | undefined =>
    versions
      .filter((each) => each.id === id && (round === undefined || each.round === round))
      .sort((one, other) => other.takenAt - one.takenAt)[0];

  const ids = new Set([...under.map(({ id }) => id), ...add.map((parent) => idOf(clone, parent))]);
  await clone.history.load([...ids].flatMap((id) => startingPoints(clone, id)));
  for (const id of ids) {
    const parent = added(id).at(-1) ?? latest(id);
    if (!parent || id === own.id) continue;
    const source = await readSource(clone, id, parent, added(id).length > 0);
    if (!source.work && !latest(id))
      throw new Blocked(
        `${nameOf(parent)} no longer exists, so there is nothing to take from it. Sync without it.`,
      );
    sources.set(id, source);
    for (const layer of source.work?.layers ?? []) ids.add(layer.id);
    versions.push(...(source.work?.layers ?? []));
  }

  const layers: Layer[] = [];
  const visited = new Set<string>();
  async function visit(id: string, round: number): Promise<void> {
    const source = sources.get(id);
    if (!source || visited.has(`${id} ${round}`)) return;
    visited.add(`${id} ${round}`);
    const { parent, work } = source;
    const earlier = latest(id, round);
    if (work?.round !== round) {
      // A past round stays as its branch has kept it, and a branch that is gone as it was last seen.
      const kept = work ? work.layers.find((each) => each.id === id && each.round === round) : earlier;
      const stack = [...sources.values()].find((each) => kept && each.work?.layers.includes(kept))?.work
        ?.layers;
      if (!kept || !stack) return;
      for (const below of stack.slice(0, stack.indexOf(kept))) await visit(below.id, below.round);
      layers.push({ ...kept, branch: parent.branch });
      return;
    }
    for (const below of work.layers) await visit(below.id, below.round);
    // Of the branch's own uncommitted files, those that another has built on go under that work.
    const files =
      id === own.id ? (earlier?.snapshot ? earlier.files : []) : added(id).flatMap((each) => each.files);
    const snapshot = await takeSnapshot(clone, parent, work.tip, files, id === own.id ? undefined : earlier);
    const { layers: _, ...commits } = work;
    layers.push({
      ...commits,
      ...parentOf(parent),
      ...{ id, snapshot, files: unique([...(earlier?.files ?? []), ...files]) },
      takenAt: earlier && files.length === 0 ? earlier.takenAt : Date.now(),
    });
  }

  // Commits that a new parent shares with this branch may be the branch's own, and must outlast that parent.
  const newTips = [...sources].flatMap(([id, { work }]) =>
    work && id !== own.id && !latest(id) ? work.tip : [],
  );
  const theirs = clone.history.unlanded(newTips);
  for (const { id, round } of under) await visit(id, round);
  if (own.commits.some((id) => theirs.has(id))) await visit(own.id, own.round);
  for (const id of ids) {
    const round = sources.get(id)?.work?.round ?? latest(id)?.round;
    if (id !== own.id && round !== undefined) await visit(id, round);
  }
  return { layers, versions, gone: new Set([...sources].flatMap(([id, { work }]) => (work ? [] : id))) };
}

/** What a parent is known by. Only a local branch has a stack, and keeps its id through a rename. */
export function idOf({ stackIds }: Clone, { branch, worktree }: Parent): string {
  return branch === null ? `worktree ${worktree}` : (stackIds.get(branch) ?? `branch ${branch}`);
}

function startingPoints(clone: Clone, id: string): string[] {
  const tip = tipOf(clone, branchWithId(clone, id) ?? "");
  const stack = clone.stacks.get(id)?.stack;
  return tip ? [tip, ...(stack ? commitsNamedBy(stack) : [])] : [];
}

async function readSource(clone: Clone, id: string, known: Parent, isAdded: boolean): Promise<Source> {
  const branch = id.startsWith("branch ") ? known.branch : branchWithId(clone, id);
  const parent = { ...known, branch: branch ?? known.branch };
  // A detached HEAD is not followed: whatever is checked out there later is other work.
  const detachedAt = isAdded && known.branch === null && known.worktree && (await headCommit(known.worktree));
  const tip = branch ? tipOf(clone, branch) : detachedAt;
  if (!tip) return { parent, work: undefined };
  return { parent, work: await readOwnWork(clone, nameOf(parent), tip, clone.stacks.get(id)?.stack) };
}
