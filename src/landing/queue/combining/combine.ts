// Combining a batch of branches on top of the base branch. It makes git objects only: no ref or file changes.
import { listSome, unique } from "../../../core/text.ts";
import { type Clone, tipOf } from "../../git/clone.ts";
import { type Change, changesBetween } from "../../git/trees.ts";
import { joinBases, nameOf } from "../../stacking/foundation.ts";
import type { Remainder } from "../../stacking/landed.ts";
import { Blocked, Conflict, reasonFor } from "../../stops.ts";
import { untrackedInTheWay } from "../../switching/obstacles.ts";
import { groupParentsFirst } from "../rules/order.ts";
import type { BaseCheckout } from "../turn/base-branch.ts";
import { type Added, addLayer, Unresolved } from "./add-layer.ts";
import { type Contribution, type HasLanded, readContribution, type Source } from "./contribution.ts";

const MOST_FILES_NAMED = 3;

/** One branch, or several that land as one, on top of the steps before it. */
export interface Step<T extends Source> extends Omit<Added, "changes"> {
  sources: T[];
  /** The files that it changes. */
  files: string[];
  /** The commit of the base branch that its work began from. */
  fork: string;
}

/** Why a branch is in no step. A conflict is `withBatch` if earlier steps may be its cause, and so may yet go away. */
export type Obstacle =
  | { state: "waiting"; parents: string[] }
  | { state: "conflict"; files: string[]; isMarked: boolean; withBatch: boolean }
  | { state: "blocked"; reason: string };

export interface Combination<T extends Source> {
  /** The commit that the first step sits on: the base branch, with what is needed of its remote. */
  root: string;
  steps: Step<T>[];
  setAside: Map<T, Obstacle>;
}

export interface Ground<T extends Source> {
  /** The commits that the result must have: the base branch's tip, and its remote's if it is to be pushed. */
  tips: [string, ...string[]];
  checkout: BaseCheckout | undefined;
  hasLanded: HasLanded;
  /** The message of the one commit that these are to become, given their own. Undefined if they are not squashed. */
  squashed(sources: T[], messages: string[]): Promise<string | undefined>;
}

export async function combine<T extends Source>(
  clone: Clone,
  batch: T[],
  ground: Ground<T>,
): Promise<Combination<T>> {
  const setAside = new Map<T, Obstacle>();
  const contributions = new Map<string, Contribution>();
  await clone.history.load([...ground.tips, ...batch.flatMap(({ branch }) => tipOf(clone, branch) ?? [])]);
  for (const source of batch) {
    await readContribution(clone, source, ground.tips[0], ground.hasLanded).then(
      (contribution) => contributions.set(source.branch, contribution),
      (error) => setAside.set(source, obstacleOf(error, false)),
    );
  }
  const root = await joinBases(clone, [
    ...ground.tips,
    ...[...contributions.values()].flatMap(({ bases }) => bases),
  ]);

  const steps: Step<T>[] = [];
  const parents = new Map([...contributions].map(([branch, { parents }]) => [branch, parents]));
  const combined = new Set<string>();
  for (const group of groupParentsFirst([...contributions.keys()], parents)) {
    const sources = batch.filter(({ branch }) => group.includes(branch));
    const awaited = unique(group.flatMap((branch) => parents.get(branch) ?? []));
    const lacking = awaited.filter((parent) => !combined.has(parent) && !group.includes(parent));
    const head = steps.at(-1)?.commit ?? root;
    const outcome: Step<T> | Obstacle =
      lacking.length > 0
        ? { state: "waiting", parents: lacking }
        : await takeStep(clone, head, sources, layersOf(group, contributions), ground).catch((error) =>
            obstacleOf(error, head !== root),
          );
    if ("commit" in outcome) {
      steps.push(outcome);
      for (const branch of group) combined.add(branch);
    } else for (const source of sources) setAside.set(source, outcome);
  }
  return { root, steps, setAside };
}

async function takeStep<T extends Source>(
  clone: Clone,
  head: string,
  sources: T[],
  layers: Remainder[],
  { tips, checkout, squashed }: Ground<T>,
): Promise<Step<T>> {
  const { repo, history } = clone;
  const step: Step<T> = { sources, fork: layers.at(-1)?.base ?? head, commit: head, files: [], leftOut: [] };
  for (const layer of layers) {
    const { commit, changes, leftOut } = await addLayer(clone, step.commit, layer);
    if (checkout) await requireRoom(clone, checkout, changes, { from: tips[0], to: commit });
    step.commit = commit;
    step.files = unique([...step.files, ...changes.map(({ path }) => path)]);
    step.leftOut = unique([...step.leftOut, ...leftOut]);
  }

  const messages = layers.flatMap(({ commits }) => commits.map((id) => history.get(id).message));
  const message = await squashed(sources, messages);
  if (message === undefined) return step;
  if (step.files.length === 0) return { ...step, commit: head };
  const tree = history.treeOf(step.commit);
  return { ...step, commit: await history.commit({ tree, parents: [head], message, author: repo.user }) };
}

/** Throws `Blocked` if the base branch's checkout has a file of the user's that these changes would overwrite. */
async function requireRoom(
  { repo }: Clone,
  { worktree, dirty }: BaseCheckout,
  changes: Change[],
  move: { from: string; to: string },
): Promise<void> {
  const inTheWay = changes.flatMap(({ path }) => (dirty.has(path) ? path : []));
  if (inTheWay.length > 0)
    throw new Blocked(
      `it changes ${listSome(inTheWay, MOST_FILES_NAMED)}, which is uncommitted in ${worktree}. ` +
        "Commit or stash that there, then land again.",
    );
  // What seems to be in the way may be a tracked file that an earlier step removes.
  const ignored =
    untrackedInTheWay(worktree, changes) &&
    untrackedInTheWay(worktree, await changesBetween(repo, move.from, move.to));
  if (ignored)
    throw new Blocked(
      `it would overwrite ${ignored} in ${worktree}, which git does not track. Move that, then land again.`,
    );
}

/** A group's own layers in order, each as its own branch has it. */
function layersOf(group: string[], contributions: Map<string, Contribution>): Remainder[] {
  const layers = new Map<string, Remainder>();
  for (const branch of group) {
    for (const layer of contributions.get(branch)?.layers ?? []) {
      const key = `${layer.id} ${layer.round}`;
      if (nameOf(layer) === branch || (group.includes(nameOf(layer)) && !layers.has(key)))
        layers.set(key, layer);
    }
  }
  return [...layers.values()];
}

function obstacleOf(error: unknown, withBatch: boolean): Obstacle {
  if (!(error instanceof Conflict)) return { state: "blocked", reason: reasonFor(error) };
  const isMarked = error instanceof Unresolved;
  return { state: "conflict", files: error.files, isMarked, withBatch: withBatch && !isMarked };
}
