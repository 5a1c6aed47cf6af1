// Deciding what a branch is to sit on: which base commit, and which layers, now that some have landed or been dropped.
import { unique } from "../../core/text.ts";
import { type Layer, type Stack, topOf } from "../../system/git/stacks.ts";
import { type Clone, idOf } from "../git/clone.ts";
import { pathsBetween, withPathsOf } from "../git/trees.ts";
import { Blocked, Conflict } from "../stops.ts";
import type { SyncRequest } from "../sync/request.ts";
import { buildFoundation, joinBases, nameOf, parentOf } from "./foundation.ts";
import { baseCommitsSince, type Landing, type Remainder, remainderOf, thoseThatCouldHave } from "./landed.ts";
import { findAnyLanding, onFoundationOf, tipThatConflicts } from "./landed-within.ts";
import { type Gathered, gatherLayers } from "./layers.ts";

const LANDED_LAYERS_KEPT = 20;

/** The branch that is being synced. */
export interface Child {
  own: Layer;
  /** The layers that it sits on now. */
  under: Layer[];
}

export interface Restacked {
  stack: Stack;
  /** The branch's work so far, if that has become a layer. */
  ownLayer: Layer | undefined;
  taken: Layer[];
  landed: Layer[];
  dropped: Layer[];
  staleLockfiles: string[];
}

/** What has become of the gathered layers. */
interface Fates {
  kept: Layer[];
  /** What is still to land of each that is kept. */
  remainders: Remainder[];
  landed: Layer[];
  dropped: Layer[];
  /** The base commits that all this needs. */
  bases: string[];
}

/** Undefined if the branch sits where it should. */
export async function restack(
  clone: Clone,
  request: SyncRequest,
  child: Child,
): Promise<Restacked | undefined> {
  const gathered = await gatherLayers(clone, child.own, child.under, request.add);
  try {
    return await stackOn(clone, request, child, gathered);
  } catch (error) {
    if (!(error instanceof Conflict) || request.onConflict !== "markers") throw error;
    const yielding = await withOwnLayerAsTaken(clone, child.own, gathered, error.files);
    if (!yielding) throw error;
    return stackOn(clone, request, child, yielding);
  }
}

async function stackOn(
  clone: Clone,
  request: SyncRequest,
  { own, under }: Child,
  gathered: Gathered,
): Promise<Restacked | undefined> {
  const { history } = clone;
  const before = clone.stacks.get(own.id)?.stack;
  const addedIds = request.add.map((parent) => idOf(clone, parent));
  const droppedIds = new Set(before?.dropped.filter((id) => !addedIds.includes(id)));
  const isDropped = (layer: Layer): boolean => {
    if (layer.id !== own.id && !addedIds.includes(layer.id) && request.isDropped(parentOf(layer)))
      droppedIds.add(layer.id);
    return droppedIds.has(layer.id);
  };
  const { kept, remainders, landed, dropped, bases } = await fatesOf(clone, gathered, under, isDropped);
  refuseToStackTheBase(clone, own, kept);

  const base = await joinBases(clone, [own.base, ...bases, ...(request.withBase ? history.baseTips : [])]);
  const taken = kept.filter(
    (layer) => !under.some((had) => isSameWork(had, layer) && topOf(had) === topOf(layer)),
  );
  const isSame = base === own.base && taken.length === 0 && kept.length === under.length;
  if (isSame && sitsOnRealCommits(clone, own, kept)) return undefined;

  const unwanted = [...gathered.versions, ...dropped]
    .filter(({ id }) => droppedIds.has(id))
    .flatMap((layer) => [...layer.commits, topOf(layer)])
    .filter((id) => !kept.some(({ commits }) => commits.includes(id)));
  const { commit, staleLockfiles } = await buildFoundation(clone, base, remainders, unwanted);

  const ownLayer = gathered.layers.find((layer) => isSameWork(layer, own));
  const wasParent = (layer: Layer): boolean =>
    layer.id !== own.id && under.some((had) => isSameWork(had, layer));
  const isAdded = ({ id }: Layer): boolean => addedIds.includes(id) && !kept.some((layer) => layer.id === id);
  const newlyLanded = landed.filter((layer) => wasParent(layer) && !isEmpty(layer));
  // Layers that were merged along with the branch itself were no longer under it.
  for (const layer of before?.layers ?? [])
    if (!under.includes(layer) && (await history.reaches([own.base], topOf(layer)))) newlyLanded.push(layer);
  return {
    stack: {
      base,
      foundation: commit,
      layers: kept,
      round: own.round + (ownLayer ? 1 : 0),
      dropped: [...droppedIds],
      landed: [...(before?.landed ?? []), ...newlyLanded].slice(-LANDED_LAYERS_KEPT),
    },
    ownLayer,
    taken: taken.filter(({ id }) => id !== own.id),
    landed: landed.filter((layer) => wasParent(layer) || isAdded(layer)),
    dropped: dropped
      .filter(wasParent)
      .filter(({ intent }) => !intent || kept.every((each) => each.intent !== intent)),
    staleLockfiles,
  };
}

export async function fatesOf(
  clone: Clone,
  { layers, gone }: Gathered,
  under: Layer[],
  isDropped: (layer: Layer) => boolean,
): Promise<Fates> {
  const fates: Fates = { kept: [], remainders: [], landed: [], dropped: [], bases: [] };
  for (const layer of layers) {
    const landing = await landingOf(clone, layer, gone.has(layer.id));
    // A branch with nothing of its own left has been moved to a base that has it, or else has been reset.
    const wasReset = isEmpty(layer) && under.some((had) => isSameWork(had, layer) && had.base === layer.base);
    const hasLanded = landing?.isWhole || (isEmpty(layer) && !wasReset);
    const fate = hasLanded ? "landed" : wasReset || isDropped(layer) ? "dropped" : "kept";
    fates[fate].push(layer);
    if (fate === "kept") fates.remainders.push(remainderOf(clone, layer, landing));
    if (fate !== "dropped") fates.bases.push(layer.base);
    if (landing) fates.bases.push(landing.at);
  }
  return { ...fates, bases: unique(fates.bases) };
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

/** False after a rebase or an amend by hand has left the branch with copies of its layers' commits. */
function sitsOnRealCommits({ history }: Clone, own: Layer, layers: Layer[]): boolean {
  const ancestors = history.unlanded([own.tip]);
  return ancestors.has(own.foundation) || layers.every((layer) => ancestors.has(topOf(layer)));
}

/**
 * The layers, with these files of the branch's own as a parent took them. What the branch has done to them since is
 * then merged last, where a conflict can be left in markers. Undefined if no parent has taken the branch in.
 */
async function withOwnLayerAsTaken(
  clone: Clone,
  own: Layer,
  { layers, versions, gone }: Gathered,
  files: string[],
): Promise<Gathered | undefined> {
  const { repo, history } = clone;
  const [now, taken] = [layers, versions].map((list) => list.find((layer) => isSameWork(layer, own)));
  const asTaken = now && taken && (await onFoundationOf(clone, now, taken, topOf(taken)));
  if (!now || !asTaken) return undefined;
  const tree = await withPathsOf(repo, history.treeOf(topOf(now)), asTaken, files);
  const message = `Set aside the changes on ${own.branch} that conflict\n`;
  const snapshot = await history.commit({ tree, parents: [now.tip], message });
  return { versions, gone, layers: layers.map((layer) => (layer === now ? { ...now, snapshot } : layer)) };
}

function refuseToStackTheBase({ baseBranch }: Clone, own: Layer, layers: Layer[]): void {
  const unlanded = layers.findLast(({ id }) => id !== own.id);
  if (own.branch !== baseBranch || !unlanded) return;
  throw new Blocked(
    `${baseBranch} is the base branch, and the work on ${nameOf(unlanded)} has not landed. ` +
      "Merge that first, or move to a branch with `git switch -c NAME`.",
  );
}

function isSameWork(one: Layer, other: Layer): boolean {
  return one.id === other.id && one.round === other.round;
}

function isEmpty(layer: Layer): boolean {
  return topOf(layer) === layer.foundation;
}
