// Deciding what a branch is to sit on: which base commit, and which layers, now that some have landed or been dropped.
import { unique } from "../../../core/text.ts";
import { type Layer, type Stack, topOf } from "../../../system/git/stacks.ts";
import type { Clone } from "../git/clone.ts";
import { pathsBetween } from "../git/trees.ts";
import type { Parent, SyncRequest } from "../request.ts";
import { Blocked } from "../stops.ts";
import { buildFoundation, joinBases, nameOf, parentOf } from "./foundation.ts";
import { findAnyLanding, tipThatConflicts } from "./landed-within.ts";
import {
  baseCommitsSince,
  type Landing,
  type Remainder,
  remainderOf,
  thoseThatCouldHave,
} from "./landing.ts";
import { gatherLayers, idOf } from "./layers.ts";

const LANDED_LAYERS_KEPT = 20;

export interface Restacked {
  stack: Stack;
  /** The branch's work so far, if that has become a layer. */
  ownLayer: Layer | undefined;
  taken: Layer[];
  landed: Layer[];
  dropped: Layer[];
  staleLockfiles: string[];
}

/** `own` is the branch's own work, and `under` the layers that it sits on now. */
export async function restack(
  clone: Clone,
  request: SyncRequest,
  own: Layer,
  under: Layer[],
): Promise<Restacked> {
  const { history } = clone;
  const before = clone.stacks.get(own.id)?.stack;
  const gathered = await gatherLayers(clone, own, under, request.add);
  const addedIds = request.add.map((parent) => idOf(clone, parent));
  const droppedIds = (before?.dropped ?? []).filter((id) => !addedIds.includes(id));
  const isDropped = (layer: Layer): boolean =>
    ![own.id, ...addedIds].includes(layer.id) &&
    (droppedIds.includes(layer.id) || request.isDropped(parentOf(layer)));

  const bases = [own.base, ...(request.withBase ? history.baseTips : [])];
  const [layers, landed, dropped]: [Layer[], Layer[], Layer[]] = [[], [], []];
  const remainders: Remainder[] = [];
  for (const layer of gathered.layers) {
    const landing = await landingOf(clone, layer, gathered.gone.has(layer.id));
    const isEmpty = topOf(layer) === layer.foundation;
    const had = under.find((each) => isSameWork(each, layer));
    if (landing?.isWhole) landed.push(layer);
    // A branch with nothing of its own left has been moved to a base that has it, or else has been reset.
    else if (isEmpty) (had?.base === layer.base ? dropped : landed).push(layer);
    else if (isDropped(layer)) {
      dropped.push(layer);
      droppedIds.push(layer.id);
      if (landing) bases.push(landing.at);
      continue;
    } else {
      layers.push(layer);
      remainders.push(remainderOf(clone, layer, landing));
    }
    bases.push(layer.base, ...(landing ? [landing.at] : []));
  }
  refuseToStackTheBase(clone, own, layers);

  await history.load(bases);
  const base = await joinBases(clone, (await Promise.all(bases.map((id) => history.forkPoints(id)))).flat());
  const unwanted = [...gathered.versions, ...dropped]
    .filter(({ id }) => droppedIds.includes(id))
    .flatMap((layer) => [...layer.commits, topOf(layer)])
    .filter((id) => !layers.some((kept) => kept.commits.includes(id)));
  const taken = layers.filter(
    (layer) => !under.some((had) => isSameWork(had, layer) && topOf(had) === topOf(layer)),
  );
  const isAsItWas = base === own.base && taken.length === 0 && layers.length === under.length;
  const foundation = isAsItWas
    ? { commit: own.foundation, staleLockfiles: [] }
    : await buildFoundation(clone, base, remainders, unwanted);

  const ownLayer = gathered.layers.find((layer) => isSameWork(layer, own));
  const isNews = (layer: Layer): boolean =>
    layer.id !== own.id && under.some((had) => isSameWork(had, layer));
  const isAsked = (layer: Layer): boolean =>
    addedIds.includes(layer.id) && !layers.some(({ id }) => id === layer.id);
  const newlyLanded = landed.filter((layer) => isNews(layer) && topOf(layer) !== layer.foundation);
  return {
    stack: {
      base,
      foundation: foundation.commit,
      layers,
      round: own.round + (ownLayer ? 1 : 0),
      dropped: unique(droppedIds),
      landed: [...(before?.landed ?? []), ...newlyLanded].slice(-LANDED_LAYERS_KEPT),
    },
    ownLayer,
    taken: taken.filter(({ id }) => id !== own.id),
    landed: landed.filter((layer) => isNews(layer) || isAsked(layer)),
    dropped: dropped.filter(isNews),
    staleLockfiles: foundation.staleLockfiles,
  };
}

/** The parents that these layers are the work of, each once. */
export function parentsOf(layers: Layer[]): Parent[] {
  return [...new Map(layers.map((layer) => [layer.id, parentOf(layer)])).values()];
}

function isSameWork(one: Layer, other: Layer): boolean {
  return one.id === other.id && one.round === other.round;
}

/**
 * A branch that is gone may have been changed again before it was squashed, and nothing says how. It has landed if
 * the base has since changed each of its files, and some of the same lines.
 */
async function landingOf(clone: Clone, layer: Layer, isGone: boolean): Promise<Landing | undefined> {
  const { repo, history } = clone;
  const landing = await findAnyLanding(clone, layer, history.baseTips);
  if (landing?.isWhole || !isGone) return landing;
  const [{ start }, tree] = [remainderOf(clone, layer, landing), history.treeOf(topOf(layer))];
  const news = await baseCommitsSince(clone, layer.base, history.baseTips);
  if (thoseThatCouldHave(await pathsBetween(repo, start, tree), news).length === 0) return landing;
  const at = await tipThatConflicts(clone, start, layer, history.baseTips);
  return at ? { at, tree, commitsLeft: [], isWhole: true } : landing;
}

function refuseToStackTheBase({ baseBranch }: Clone, own: Layer, layers: Layer[]): void {
  const unlanded = layers.findLast(({ id }) => id !== own.id);
  if (own.branch !== baseBranch || !unlanded) return;
  throw new Blocked(
    `${baseBranch} is the base branch, and the work on ${nameOf(unlanded)} has not landed. ` +
      "Merge that first, or move to a branch with `git switch -c NAME`.",
  );
}
