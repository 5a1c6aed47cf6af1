// What a branch would bring to the base branch, and what has to land before it.
import { unique } from "../../../core/text.ts";
import type { Layer } from "../../../system/git/stacks.ts";
import { type Clone, idOf, tipOf } from "../../git/clone.ts";
import { nameOf } from "../../stacking/foundation.ts";
import type { Remainder } from "../../stacking/landed.ts";
import { gatherLayers } from "../../stacking/layers.ts";
import { fatesOf } from "../../stacking/restack.ts";
import { Blocked } from "../../stops.ts";
import type { Entry } from "../entry.ts";

/** A branch to combine. Only a preview has `uncommitted` files, as work is committed before it joins the queue. */
export type Source = Pick<Entry, "branch" | "tip" | "worktree" | "finishedAt"> & { uncommitted?: string[] };

export interface Contribution {
  /** Its own unlanded work and its parents', each layer after those that it needs. */
  layers: Remainder[];
  parents: string[];
  /** The commits of the base branch, here or on a remote, that it rests on. */
  bases: string[];
}

/** Whether the queue has landed a layer's branch since the layer was taken from it, in whatever form. */
export type HasLanded = (layer: Layer) => boolean;

/** Throws `Blocked` if the branch cannot land as it is. */
export async function readContribution(
  clone: Clone,
  { branch, tip, worktree, uncommitted = [] }: Source,
  base: string,
  hasLanded: HasLanded,
): Promise<Contribution> {
  const now = tipOf(clone, branch);
  if (!now) throw new Blocked("its branch no longer exists.");
  if (now !== tip) throw new Blocked("its branch has moved since it joined the queue. Land it again.");

  const self = { intent: null, worktree, branch, files: uncommitted };
  const gathered = await gatherLayers(clone, emptyLayerOn(base), [], [self]);
  const fates = await fatesOf(clone, gathered, gathered.versions, () => false);
  const isOwn = ({ id }: Layer): boolean => id === idOf(clone, self);
  const isAwaited = (layer: Layer): boolean => !isOwn(layer) && !hasLanded(layer);

  const awaited = fates.remainders.filter(isAwaited);
  const dropped = fates.dropped.find(isAwaited) ?? awaited.find(({ id }) => gathered.gone.has(id));
  if (dropped)
    throw new Blocked(
      `it is stacked on ${nameOf(dropped)}, which is gone and has not landed. \`tether sync\` takes that out of it.`,
    );
  // A parent that took this branch in may hold files of its that were never committed.
  const asCommitted = (layer: Remainder): Remainder =>
    isOwn(layer) && layer.tip === tip && uncommitted.length === 0 ? { ...layer, snapshot: null } : layer;
  return {
    layers: fates.remainders.filter((layer) => isOwn(layer) || awaited.includes(layer)).map(asCommitted),
    parents: unique(awaited.map(nameOf)),
    bases: fates.bases,
  };
}

/** The base branch as a child with no work of its own, under which a branch's layers can be gathered. */
function emptyLayerOn(base: string): Layer {
  const place = { intent: null, worktree: null, branch: null, files: [] };
  const work = { base, foundation: base, commits: [], tip: base, snapshot: null };
  return { ...place, ...work, id: "base branch", round: 0, takenAt: 0 };
}
