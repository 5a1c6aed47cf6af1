// Gathering the layers that a branch is to sit on: its parents as they are now, their parents, and so on.
import { unique } from "../../core/text.ts";
import { headCommit } from "../../system/git/head.ts";
import { type Layer, topOf } from "../../system/git/stacks.ts";
import { dirtyFiles, gitStatus } from "../../system/git/status.ts";
import { branchWithId, type Clone, idOf, tipOf } from "../git/clone.ts";
import { pathsBetween } from "../git/trees.ts";
import { Blocked } from "../stops.ts";
import type { Parent } from "../sync/request.ts";
import { nameOf, parentOf } from "./foundation.ts";
import { findLanding } from "./landed.ts";
import { asItLanded, type Taker, withoutLeftOut } from "./left-out.ts";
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
  /** Undefined if the branch is not followed, and its work stays as it was taken. */
  work?: OwnWork;
}

/** `own` is the branch's own work, and `under` the layers that it sits on now. */
export async function gatherLayers(
  clone: Clone,
  own: Layer,
  under: Layer[],
  add: Parent[],
): Promise<Gathered> {
  const gathering = new Gathering(clone, own, under, add);
  await gathering.readSources();
  await gathering.orderLayers();
  return gathering;
}

class Gathering implements Gathered, Taker {
  readonly layers: Layer[] = [];
  readonly versions: Layer[];
  readonly gone = new Set<string>();
  private readonly clone: Clone;
  private readonly own: Layer;
  private readonly under: Layer[];
  private readonly add: Parent[];
  /** By id. */
  private readonly sources = new Map<string, Source>();
  private readonly visited = new Set<string>();

  constructor(clone: Clone, own: Layer, under: Layer[], add: Parent[]) {
    this.clone = clone;
    this.own = own;
    this.under = under;
    this.add = add;
    this.versions = [...under];
    this.sources.set(own.id, { parent: own, work: { ...own, layers: under } });
  }

  async readSources(): Promise<void> {
    const ids = new Set([
      ...this.under.map(({ id }) => id),
      ...this.add.map((each) => idOf(this.clone, each)),
    ]);
    for (const id of ids) {
      const parent = this.added(id).at(-1) ?? this.lastTaken(id);
      if (!parent || id === this.own.id) continue;
      const source = await this.readSource(id, parent);
      this.sources.set(id, source);
      for (const layer of source.work?.layers ?? []) {
        ids.add(layer.id);
        this.versions.push(layer);
      }
    }
  }

  async orderLayers(): Promise<void> {
    const { own } = this;
    const others = [...this.sources].filter(([id]) => id !== own.id);
    for (const { id, round } of this.under) await this.visit(id, round);

    // Commits that a new parent shares with this branch may be the branch's own, and must outlast that parent.
    const newTips = others.flatMap(([id, { work }]) => (work && !this.lastTaken(id) ? work.tip : []));
    const theirs = this.clone.history.unlanded(newTips);
    if (own.commits.some((id) => theirs.has(id))) await this.visit(own.id, own.round);
    for (const [id, { work }] of others) await this.visit(id, (work ?? this.lastTaken(id))?.round ?? 0);
  }

  get base(): string {
    return this.own.base;
  }

  async changedBesides(layer: Layer): Promise<string[]> {
    const { clone } = this;
    const isOther = ({ id }: { id: string }): boolean => id !== layer.id;
    const works = [...this.sources].flatMap(([id, { work }]) =>
      work ? { ...work, id, snapshot: null } : [],
    );
    const changed = [
      ...dirtyFiles(await gitStatus(clone.repo.worktree)),
      ...this.add.filter((each) => idOf(clone, each) !== layer.id).flatMap(({ files }) => files),
    ];
    for (const work of [...works, ...this.versions].filter(isOther))
      changed.push(...(await pathsBetween(clone.repo, work.foundation, topOf(work))));
    return changed;
  }

  private async readSource(id: string, known: Parent): Promise<Source> {
    const { clone } = this;
    const [isAdded, earlier] = [this.added(id).length > 0, this.lastTaken(id)];
    const branch = id.startsWith("branch ") ? known.branch : branchWithId(clone, id);
    const parent = { ...known, branch: branch ?? known.branch };
    // A detached HEAD is not followed: whatever is checked out there later is other work.
    const detachedAt =
      isAdded && known.branch === null && known.worktree && (await headCommit(known.worktree));
    const tip = branch ? tipOf(clone, branch) : detachedAt;
    if (!tip) {
      if (!earlier)
        throw new Blocked(`${nameOf(parent)} no longer exists, so it has nothing to take. Sync without it.`);
      this.gone.add(id);
      return { parent };
    }
    const work = await readOwnWork(clone, nameOf(parent), tip, clone.stacks.get(id)?.stack);
    return isAdded || !(await this.hasMovedOn(id, work)) ? { parent, work } : { parent };
  }

  /** Whether all that was taken from a branch has landed, and it has gone on to other work, which nobody asked for. */
  private async hasMovedOn(id: string, work: OwnWork): Promise<boolean> {
    const taken = this.versions.filter((each) => each.id === id);
    if (work.commits.length === 0 || taken.some(({ tip }) => tip === work.tip)) return false;
    for (const version of taken)
      if (!(await findLanding(this.clone, version, this.clone.history.baseTips))?.isWhole) return false;
    return true;
  }

  /** Appends one round of a branch's work, after all that it sits on. */
  private async visit(id: string, round: number): Promise<void> {
    const source = this.sources.get(id);
    if (!source || this.visited.has(`${id} ${round}`)) return;
    this.visited.add(`${id} ${round}`);
    const { parent, work } = source;
    if (work?.round === round) {
      for (const below of work.layers) await this.visit(below.id, below.round);
      this.layers.push(await this.take(id, parent, work));
      return;
    }

    // A past round stays as its branch has kept it, and a branch that is not followed as it was last taken.
    const kept = work
      ? work.layers.find((each) => each.id === id && each.round === round)
      : this.lastTaken(id, round);
    if (!kept) return;
    const stacks = [...this.sources.values()].map((each) => each.work?.layers ?? []);
    const stack = stacks.find((layers) => layers.includes(kept)) ?? [];
    for (const below of stack.slice(0, stack.indexOf(kept))) await this.visit(below.id, below.round);
    const layer = { ...kept, branch: parent.branch };
    this.layers.push(this.gone.has(id) ? await asItLanded(this.clone, layer, this) : layer);
  }

  private async take(id: string, parent: Parent, { layers: _, ...work }: OwnWork): Promise<Layer> {
    const earlier = this.lastTaken(id, work.round);
    const isOwn = id === this.own.id;
    // Of the branch's own uncommitted files, those that another has built on go under that work.
    const builtOn = earlier?.snapshot ? earlier.files : [];
    const files = isOwn ? builtOn : this.added(id).flatMap((each) => each.files);
    const kept = isOwn || (earlier && this.hasChangedBranch(earlier)) ? undefined : earlier;
    const layer = {
      ...work,
      ...parentOf(parent),
      id,
      snapshot: await takeSnapshot(this.clone, parent, work.tip, files, kept),
      files: unique([...(earlier?.files ?? []), ...files]),
      takenAt: earlier && files.length === 0 ? earlier.takenAt : Date.now(),
    };
    return kept ? withoutLeftOut(this.clone, layer, kept, this) : layer;
  }

  /** Whether a snapshot's files are now being taken from another branch, as after `git switch -c` in their worktree. */
  private hasChangedBranch({ id, intent, worktree, files }: Layer): boolean {
    return this.add
      .filter((each) => intent && each.intent === intent && each.worktree === worktree)
      .some((each) => idOf(this.clone, each) !== id && files.every((file) => each.files.includes(file)));
  }

  private added(id: string): Parent[] {
    return this.add.filter((parent) => idOf(this.clone, parent) === id);
  }

  /** The latest state in which any branch of the stack has taken this work. */
  private lastTaken(id: string, round?: number): Layer | undefined {
    return this.versions
      .filter((each) => each.id === id && (round === undefined || each.round === round))
      .sort((one, other) => other.round - one.round || other.takenAt - one.takenAt)[0];
  }
}
