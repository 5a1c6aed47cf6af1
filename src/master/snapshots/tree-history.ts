// The history of one worktree's uncommitted files. Each look records what has changed and who was running, and puts
// back what a call has erased of another intent's work.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { v4 as uuid } from "uuid";
import type { Edit } from "../../intents/change.ts";
import type { Intent, ProcessIdentity } from "../../intents/intent.ts";
import { isOneSession } from "../../intents/losses/suspects.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import { isCheckout } from "../../system/paths.ts";
import type { StashMakers } from "../../system/stash-makers.ts";
import type { SnapshotStore } from "../sqlite/snapshot-store.ts";
import { FileSteps } from "./file-steps.ts";
import { type KnownTree, type Look, lookAt } from "./look.ts";
import { noticesOf } from "./loss-notices.ts";
import { isByProduct, type Judgement, LossJudge } from "./losses.ts";
import type {
  Heads,
  Loss,
  Restore,
  RunningCall,
  RunningSync,
  Snapshot,
  Swap,
  WatchedFile,
} from "./records.ts";
import { StashWatch } from "./stash-watch.ts";
import type { Versions } from "./versions.ts";
import { writeBack } from "./write-back.ts";

export interface HistoryParts {
  store: SnapshotStore;
  versions: Versions;
  stashMakers: StashMakers;
  inGit: boolean;
  isAlive(owner: ProcessIdentity): boolean;
  wake(intent: Intent): void;
}

export type SnapshotDetails = Pick<Snapshot, "before"> & Partial<Snapshot>;

/** One thing at a time may be done to it. */
export class TreeHistory implements KnownTree {
  readonly worktree: string;
  readonly files: Map<string, WatchedFile>;
  readonly steps: FileSteps;
  heads: Heads | undefined;
  private staged: Snapshot["staged"] = {};
  private readonly parts: HistoryParts;
  private readonly stash: StashWatch;

  constructor(worktree: string, parts: HistoryParts) {
    this.worktree = worktree;
    this.parts = parts;
    this.stash = new StashWatch(worktree, parts.stashMakers);
    this.steps = new FileSteps(worktree, parts.store);
    this.files = parts.store.filesAt(worktree, parts.store.position);
    this.heads = parts.store.headsOf(worktree);
    // Versions go with a deleted state folder. A file with no stamp is kept again at the next look.
    for (const [path, file] of this.files) {
      if (file.version !== "unkept" && !parts.versions.has(file.version))
        this.files.set(path, { ...file, stamp: "" });
    }
  }

  /**
   * Looks at the `named` files, and at all the others too if asked, or while a command may be writing them. It does
   * nothing during a sync.
   */
  async update(ledger: Ledger, named: string[], isWhole: boolean): Promise<void> {
    const { worktree } = this;
    const { store, versions, inGit } = this.parts;
    if (store.syncIn(worktree)) return;
    await this.finishRestore(ledger);
    const calls = this.runningCalls(ledger);
    const commands = calls.filter(({ edits }) => edits === null);
    const wholeTree = inGit && isCheckout(worktree) ? "whole tree" : "whole tree, outside git";
    const scope = isWhole || commands.length > 0 ? wholeTree : "named";
    // Committed work is watched too, as a reset can take it off its branch.
    const written = scope === "named" ? [] : ledger.counted.flatMap(({ footprints }) => footprints);
    const request = {
      named: [
        ...named,
        ...calls.flatMap((call) => call.named),
        ...written.flatMap((file) => (file.worktree === worktree ? file.path : [])),
      ],
      writingSince: Math.min(...commands.map(({ beganAt }) => beganAt)),
    };
    const look = await lookAt(this, { ...request, scope }, versions);
    const stash = look.heads && (await this.stash.update(look.heads, commands));
    const judgements = await new LossJudge({
      tree: this,
      look,
      stash,
      calls,
      ledger,
      steps: this.steps,
      versions,
    }).judgeAll();
    this.record(look, judgements, calls, ledger);
    await this.finishRestore(ledger);
  }

  /** Starts to watch the files of edits that are made already, from what they held before. The next look finds the edits. */
  async takeAsBefore(edits: Edit[]): Promise<void> {
    const { store, versions } = this.parts;
    for (const { worktree, path, before } of edits) {
      if (worktree !== this.worktree || this.files.has(path) || before === "unknown") continue;
      const stats = lstatSync(join(worktree, path), { throwIfNoEntry: false });
      const mode = (stats?.isFile() ? stats.mode & 0o777 : 0o644).toString(8);
      const version = before === null ? "absent" : await versions.keepFile(before, mode);
      const seen = { stamp: "", watch: "named" } as const;
      const record = { path, before: version, after: version, ...seen, writers: [], isPutBack: false };
      store.transact(() => store.addVersion(worktree, record));
      this.files.set(path, { version, ...seen });
    }
  }

  /**
   * Records what a sync has left. Nothing that it has replaced is a loss, and nobody is its author, except that its
   * `conflicts` are the agent's that has to resolve them.
   */
  async acceptSync(ledger: Ledger, { id, asker }: RunningSync, conflicts: string[]): Promise<void> {
    const look = await lookAt(this, { named: [], scope: "whole tree", writingSince: 0 }, this.parts.versions);
    const judgements = look.sightings.map((sighting) => ({
      sighting,
      writers: [],
      result: sighting.version,
      losses: [],
      ...(asker && conflicts.includes(sighting.path) && { authors: [{ call: id, ...asker }] }),
    }));
    this.record(look, judgements, [], ledger);
  }

  /** The calls that may be writing here. Those of a killed process count until its intent has been ended. */
  runningCalls(ledger: Ledger): RunningCall[] {
    const { store, isAlive } = this.parts;
    return store
      .runningCalls()
      .filter((call) => call.worktree === this.worktree && !call.isOver)
      .filter(({ intent, owner }) => ledger.find(intent)?.state === "active" || isAlive(owner));
  }

  /** Adds a snapshot of the tree as it was last seen. Call it within a transaction. */
  addSnapshot(details: SnapshotDetails): Snapshot {
    const { store } = this.parts;
    const where = { id: uuid(), worktree: this.worktree, at: Date.now(), position: store.position };
    const staged = details.paths ? {} : this.staged;
    const snapshot = { ...where, caller: null, command: null, paths: null, staged, undo: [], ...details };
    store.saveSnapshot(snapshot);
    return snapshot;
  }

  /** Stores what is about to be written, with a snapshot that takes it back. Call it within a transaction. */
  beginRestore(before: Snapshot["before"], swaps: Swap[], losses: Loss[] = []): Snapshot {
    const undo = swaps.map(({ path, from, to }) => ({ path, from: to, to: from }));
    const snapshot = this.addSnapshot({ before, paths: swaps.map(({ path }) => path), undo });
    this.parts.store.saveRestore(this.worktree, { snapshot: snapshot.id, swaps, losses });
    return snapshot;
  }

  /** Writes the files of a restore that has been begun, by this master or a killed one. Returns those that it left. */
  async finishRestore(ledger: Ledger): Promise<string[]> {
    const { store, versions } = this.parts;
    const restore = store.unfinishedRestores().get(this.worktree);
    if (!restore) return [];
    const left = new Set<string>();
    for (const swap of restore.swaps)
      if (!(await writeBack(this.worktree, swap, versions))) left.add(swap.path);

    const written = restore.swaps.filter(({ path }) => !left.has(path));
    const isPutBack = restore.losses.length > 0;
    const losses = restore.losses.map(
      (loss): Loss => (left.has(loss.swap.path) ? { ...loss, outcome: "blocked" } : loss),
    );
    const watchOf = (path: string): WatchedFile["watch"] => this.files.get(path)?.watch ?? "named";
    store.transact(() => {
      for (const { path, from, to } of written) {
        const record = {
          path,
          before: from,
          after: to,
          stamp: "",
          watch: watchOf(path),
          writers: [],
          isPutBack,
        };
        store.addVersion(this.worktree, record);
      }
      store.saveRestore(this.worktree, undefined);
      this.tell(losses, ledger, restore);
    });
    for (const { path, to } of written)
      this.files.set(path, { version: to, stamp: "", watch: watchOf(path) });
    return [...left];
  }

  private record(look: Look, judgements: Judgement[], calls: RunningCall[], ledger: Ledger): void {
    const { store } = this.parts;
    const seen = judgements.map((judgement) => ({ ...judgement, watch: watchAfter(judgement) }));
    const news = seen.filter(
      ({ sighting, watch }) => sighting.change !== "none" || watch !== sighting.known?.watch,
    );
    const heads = isDeepStrictEqual(look.heads, this.heads) ? undefined : look.heads;
    if (news.length > 0 || heads) {
      store.transact(() => {
        const losses = this.withSnapshots(judgements);
        for (const { sighting, writers, authors = writers, watch } of news) {
          const { path, before, version: after, stamp } = sighting;
          const ids = authors.map(({ call, intent, session }) => ({ call, intent, session }));
          store.addVersion(this.worktree, {
            path,
            before,
            after,
            stamp,
            watch,
            writers: ids,
            isPutBack: false,
          });
        }
        if (heads) store.saveHeads(this.worktree, heads);
        for (const call of calls) this.noteWrites(call, judgements);

        const swaps = judgements
          .map(({ sighting, result }) => ({ path: sighting.path, from: sighting.version, to: result }))
          .filter(({ from, to }) => from !== to);
        const isPutBack = ({ outcome }: Loss): boolean => outcome === "put back";
        if (swaps.length > 0) this.beginRestore("put back", swaps, losses.filter(isPutBack));
        this.tell(
          losses.filter((loss) => !isPutBack(loss)),
          ledger,
        );
      });
    }
    for (const { sighting, watch } of seen) {
      if (watch === "no") this.files.delete(sighting.path);
      else this.files.set(sighting.path, { version: sighting.version, stamp: sighting.stamp, watch });
    }
    if (look.heads) [this.heads, this.staged] = [look.heads, look.staged];
  }

  /** The losses, each with its snapshot. One is made for those that no call can be blamed for. */
  private withSnapshots(judgements: Judgement[]): Loss[] {
    const losses = judgements.flatMap((judgement) => judgement.losses);
    const paths = losses.filter(({ snapshot }) => !snapshot).map(({ swap }) => swap.path);
    const made = paths.length > 0 ? this.addSnapshot({ before: "change", paths }).id : "";
    return losses.map((loss) => ({ ...loss, snapshot: loss.snapshot ?? made }));
  }

  /** Adds to a command's record the writes that are surely its session's, and that are to become claims. */
  private noteWrites(call: RunningCall, judgements: Judgement[]): void {
    const found = judgements
      .filter(
        ({ writers }) => isOneSession(writers) && writers.findLast(({ edits }) => !edits)?.call === call.call,
      )
      .filter(
        ({ sighting, result }) =>
          !isByProduct(sighting) && (result !== sighting.before || result === "unkept"),
      )
      .filter(({ sighting, writers }) => sighting.isSeenByGit || writers.some(({ plansIt }) => plansIt))
      // Where another's work is gone for now, it would be false to tell both that their changes collide.
      .filter(({ losses }) =>
        losses.every(
          ({ victim, outcome }) => victim === null || outcome === "put back" || outcome === "committed",
        ),
      )
      .map(({ sighting: { path, before, known }, result }) => ({
        path,
        before,
        after: result,
        isFresh: known?.watch !== "listed",
      }));
    if (found.length > 0) this.parts.store.saveCall({ ...call, found: [...call.found, ...found] });
  }

  /** Leaves the notices of some losses, and the way to undo each that stands. Call it within a transaction. */
  private tell(losses: Loss[], ledger: Ledger, restore?: Restore): void {
    const { store, wake } = this.parts;
    const standing = losses.filter(({ outcome }) => !["put back", "not kept", "committed"].includes(outcome));
    for (const id of new Set(standing.map(({ snapshot }) => snapshot))) {
      const snapshot = store.findSnapshot(id) as Snapshot;
      const swaps = standing.filter((loss) => loss.snapshot === id).map(({ swap }) => swap);
      store.saveSnapshot({ ...snapshot, undo: [...snapshot.undo, ...swaps] });
      store.markUndoable(id, true);
    }
    for (const { reader, notice } of noticesOf(losses, restore?.snapshot)) {
      store.addUntold(reader, notice);
      const intent = ledger.find(reader);
      if (intent) wake(intent);
    }
  }
}

/** A file that a call writes and git does not list stays watched, as git could not bring it back. */
function watchAfter({
  sighting: { watch, known },
  writers,
  result,
  sighting,
}: Judgement): WatchedFile["watch"] {
  if (result !== sighting.version && known) return known.watch;
  return writers.length > 0 && watch === "named" && known?.watch === "named" ? "hidden" : watch;
}
