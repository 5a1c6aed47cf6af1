// What the user can have written back: a loss, a snapshot, or the tree without one agent's changes.
import { join, relative } from "node:path";
import { TetherError } from "../../core/errors.ts";
import { unique } from "../../core/text.ts";
import { reapply } from "../../intents/losses/reapply.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { RestoredFile, RestoreView, SyncUndoing } from "../../protocol/snapshot-views.ts";
import { checkedOutContent, repositoryOf } from "../../system/git/committed.ts";
import { git, records } from "../../system/git/git.ts";
import { isSubmodule } from "../../system/git/submodules.ts";
import type { Histories } from "./histories.ts";
import { filesOf, requireSnapshot } from "./listing.ts";
import type { Snapshot, Swap, Writer } from "./records.ts";
import type { TreeHistory } from "./tree-history.ts";
import { blobOf, contentOf, linesOf, modeOf, type Version, type Versions } from "./versions.ts";

const MODES_IN_GIT: Record<string, string> = { "120000": "link", "100755": "755" };

/** What one file is to become. */
interface Outcome extends Swap {
  how: RestoredFile["how"];
}

/** Brings back what was erased after a snapshot, or else the files that it holds. By default, the last loss. */
export async function undo(
  histories: Histories,
  ledger: Ledger,
  { idPrefix, dryRun }: { idPrefix?: string | undefined; dryRun: boolean },
): Promise<RestoreView | SyncUndoing> {
  const { store, versions } = histories.parts;
  const snapshot = idPrefix === undefined ? store.lastUndoable() : requireSnapshot(store, idPrefix);
  if (!snapshot)
    throw new TetherError("there is no loss to undo. Run `tether snapshots` to list what can be restored.");
  const { id, worktree, sync } = snapshot;
  if (sync?.undo) return { worktree, snapshot: id, token: sync.undo };
  return histories.use(worktree, async (history) => {
    requireNoSync(worktree, histories);
    const held = filesOf(snapshot, store);
    const paths = snapshot.undo.length > 0 ? unique(snapshot.undo.map(({ path }) => path)) : [...held.keys()];
    await history.update(ledger, paths, true);
    const outcomes: Outcome[] = [];
    for (const path of paths) {
      const now = history.files.get(path)?.version ?? "absent";
      const swaps = snapshot.undo.filter((swap) => swap.path === path);
      const wanted = swaps.length > 0 ? swaps : [{ path, from: now, to: held.get(path) ?? now }];
      outcomes.push(await applySwaps(wanted, { path, now }, "keep both", versions));
    }
    const view = await write(history, ledger, outcomes, dryRun ? undefined : "undo", histories, snapshot);
    return { ...view, snapshot: snapshot.id };
  });
}

/** Takes the changes of an intent or a session out of each worktree that it wrote in. */
export async function revert(histories: Histories, ledger: Ledger, id: string): Promise<RestoreView[]> {
  const { store, versions } = histories.parts;
  const files = store.filesWrittenBy(id);
  const isTheirs = ({ intent, session }: Writer): boolean => intent === id || session === id;
  const views: RestoreView[] = [];
  for (const worktree of unique(files.map((file) => file.worktree))) {
    const paths = files.filter((file) => file.worktree === worktree).map(({ path }) => path);
    const view = await histories.use(worktree, async (history) => {
      requireNoSync(worktree, histories);
      await history.update(ledger, paths, true);
      const outcomes: Outcome[] = [];
      for (const path of paths) {
        const steps = history.steps.of(path).filter(({ writers }) => writers.some(isTheirs));
        const swaps: Swap[] = [];
        for (const { before, after } of steps.filter(({ writers }) => writers.every(isTheirs)).reverse())
          swaps.push({ path, from: after, to: await keptVersion(worktree, path, before, versions) });
        const now = history.files.get(path)?.version ?? "absent";
        const outcome = await applySwaps(swaps, { path, now }, "leave out", versions);
        outcomes.push(swaps.length < steps.length ? { ...outcome, how: "left" } : outcome);
      }
      const written = await write(history, ledger, outcomes, "revert", histories);
      return { ...written, staged: history.heads ? await stagedAmong(worktree, paths) : [] };
    });
    views.push(view);
  }
  return views;
}

function requireNoSync(worktree: string, { parts: { store } }: Histories): void {
  if (store.syncIn(worktree))
    throw new TetherError(`${worktree} is being synced just now. Try again once that has ended.`);
}

/** Makes each swap's change in a file that may have moved on since. */
async function applySwaps(
  swaps: Swap[],
  { path, now }: { path: string; now: Version },
  onClash: "keep both" | "leave out",
  versions: Versions,
): Promise<Outcome> {
  const outcome: Outcome = { path, from: now, to: now, how: "whole" };
  for (const { from, to } of swaps) {
    const current = outcome.to;
    if (current === to) continue;
    if (!versions.has(to) || !versions.has(current)) outcome.how = "left";
    else if (current === from) outcome.to = to;
    else {
      const [fromLines, toLines, lines] = await Promise.all(
        [from, to, current].map(async (version) => linesOf(await versions.read(version), version)),
      );
      // A file that has been made anew since has no line to go by.
      if (fromLines && toLines && lines && from !== "absent" && current !== "absent") {
        const merged = reapply({ from: fromLines, to: toLines }, lines, onClash);
        const mode = modeOf(to !== "absent" && modeOf(current) === modeOf(from) ? to : current);
        const isGone = to === "absent" && merged.lines.every((line) => line === "");
        outcome.to = isGone ? "absent" : await versions.keep(contentOf(merged.lines), mode);
        if (merged.hasClash) outcome.how = onClash === "keep both" ? "both" : "left";
      } else if (onClash === "keep both")
        Object.assign(outcome, { to, how: current === "absent" ? "whole" : "replaced" });
      else if (current !== "absent") outcome.how = "left";
    }
  }
  return outcome;
}

/** Writes the outcomes behind a new snapshot, of the given kind. With no kind it only says what it would do. */
async function write(
  history: TreeHistory,
  ledger: Ledger,
  outcomes: Outcome[],
  kind: "undo" | "revert" | undefined,
  { parts: { store } }: Histories,
  undone?: Snapshot,
): Promise<RestoreView> {
  const swaps = outcomes
    .filter(({ from, to }) => from !== to)
    .map(({ path, from, to }) => ({ path, from, to }));
  const taken = store.transact(() => {
    if (kind && undone) store.markUndoable(undone.id, false);
    const snapshot = kind && swaps.length > 0 ? history.beginRestore(kind, swaps) : undefined;
    if (snapshot) store.markUndoable(snapshot.id, true);
    return snapshot;
  });
  const blocked = await history.finishRestore(ledger);
  const files = outcomes
    .filter(({ from, to, how }) => from !== to || how === "left")
    .map(({ path, from, to, how }): RestoredFile => {
      if (blocked.includes(path)) return { path, change: "none", how: "blocked" };
      return {
        path,
        change: from === to ? "none" : from === "absent" ? "create" : to === "absent" ? "remove" : "change",
        how,
      };
    });
  return { worktree: history.worktree, snapshot: null, files, undo: taken?.id ?? null };
}

/** The files among these that have staged changes, which the index keeps. */
async function stagedAmong(worktree: string, paths: string[]): Promise<string[]> {
  const { stdout } = await git(worktree, [
    "diff-index",
    "--cached",
    "--name-only",
    "--no-renames",
    "-z",
    "HEAD",
  ]);
  return records(stdout).filter((path) => paths.includes(path));
}

/** The same version as one that can be written: a committed one is checked out of git, and kept. */
async function keptVersion(
  worktree: string,
  path: string,
  version: Version,
  versions: Versions,
): Promise<Version> {
  if (modeOf(version) !== "commit") return version;
  const repository = repositoryOf(worktree, path);
  if (repository !== worktree && !isSubmodule(worktree, repository)) return "unkept";
  const file = { commit: blobOf(version), path: relative(repository, join(worktree, path)) };
  const found = await checkedOutContent(repository, file).catch(() => undefined);
  if (!found) return found === null ? "absent" : "unkept";
  return versions.keep(found.content, MODES_IN_GIT[found.mode] ?? "644");
}
