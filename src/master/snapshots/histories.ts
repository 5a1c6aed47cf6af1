// The histories of a clone's worktrees, and the pruning of their snapshots.
import { Serial } from "../../system/serial.ts";
import { type HistoryParts, TreeHistory } from "./tree-history.ts";

const PRUNE_EVERY_MS = 10 * 60_000;
const LIMITS = { ageMs: 7 * 24 * 3600_000, count: 10_000, bytes: 1024 ** 3 };

export class Histories {
  readonly parts: HistoryParts;
  private readonly open = new Map<string, { history: TreeHistory; steps: Serial }>();
  private inUse = 0;
  private prunedAt = 0;

  constructor(parts: HistoryParts) {
    this.parts = parts;
  }

  /** Uses a worktree's history, once every earlier use has ended. */
  async use<T>(worktree: string, step: (history: TreeHistory) => Promise<T>): Promise<T> {
    const entry = this.open.get(worktree) ?? {
      history: new TreeHistory(worktree, this.parts),
      steps: new Serial(),
    };
    this.open.set(worktree, entry);
    this.inUse++;
    try {
      return await entry.steps.run(() => step(entry.history));
    } finally {
      this.inUse--;
    }
  }

  /** Prunes now and then. Never during a look, whose new blobs no record names yet. */
  pruneIfDue(now: number, limits = LIMITS): void {
    if (this.inUse > 0 || now - this.prunedAt < PRUNE_EVERY_MS) return;
    this.prunedAt = now;
    const { store, versions, isAlive } = this.parts;
    for (const call of store.runningCalls())
      if (call.beganAt < now - limits.ageMs && !isAlive(call.owner)) store.removeCall(call);
    this.open.clear();
    // The newest snapshot stays, whatever its size.
    for (let count = limits.count; ; count = Math.floor(0.75 * Math.min(count, store.snapshotCount))) {
      store.transact(() => store.removeOldSnapshots(now - limits.ageMs, Math.max(1, count)));
      if (versions.removeAllBut(store.blobsInUse()) <= limits.bytes || count <= 1) return;
    }
  }
}
