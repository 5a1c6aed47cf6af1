// A clone's queue, as one process uses it. There is no daemon: whoever waits for an entry and gets the lock lands
// everybody's, so gates run with a user's own PATH, and a kill only passes the turn on.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { PLACEHOLDER, redact, redactJson } from "../../core/redaction.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { openDatabase } from "../../store/database.ts";
import { isRunning, markPresent } from "../../store/presence.ts";
import { tryProcessLock } from "../../store/process-lock.ts";
import { reopening } from "../../store/reopening.ts";
import type { Database } from "../../store/sqlite.ts";
import { SubagentStore } from "../../store/subagent-store.ts";
import { ownIdentity } from "../../system/processes.ts";
import { databasePath, type Workspace } from "../../system/workspace.ts";
import { tellMaster } from "./chores.ts";
import { type Entry, isQueued, type Standing } from "./entry.ts";
import { isReady, isSettled, nextBatch } from "./rules/order.ts";
import { isOvertaken, withStanding } from "./rules/standing.ts";
import { QueueStore } from "./store.ts";
import { BaseBranch } from "./turn/base-branch.ts";

/** A waiter looks at the queue after this share of the time that it has waited, within these bounds. */
const POLL = { share: 0.02, leastMs: 50, mostMs: 500 };
const PROGRESS_MS = 250;

export interface Waiting {
  /** Takes the entries out of the queue. */
  signal: AbortSignal;
  /** Gets the queue as it stands, now and then. */
  onProgress(queued: Entry[]): void;
}

/** Opens the queue for as long as `use` takes. */
export async function withQueue<T>(
  workspace: Workspace,
  master: MasterClient,
  use: (queue: Queue) => Promise<T>,
): Promise<T> {
  // The master makes the database, or brings it to this format.
  await master.connect();
  const database = reopening(databasePath(workspace), openDatabase);
  markPresent(workspace);
  try {
    return await use(new Queue(workspace, master, database));
  } finally {
    database.close();
  }
}

export class Queue {
  readonly workspace: Workspace;
  readonly master: MasterClient;
  readonly store: QueueStore;
  readonly subagents: SubagentStore;
  /** By the form in which it is stored: each gate that this process was given. */
  private readonly commands = new Map<string, string>();

  constructor(workspace: Workspace, master: MasterClient, database: Database) {
    this.workspace = workspace;
    this.master = master;
    this.store = new QueueStore(database);
    this.subagents = new SubagentStore(database);
  }

  base(name: string): BaseBranch {
    return new BaseBranch(name, this.workspace, this.master);
  }

  /**
   * Adds the entries, all at once so that they are tested together. Their work was looked at after `since`, and any
   * that another process has landed by now stays out.
   */
  join(entries: Entry[], since: number): void {
    for (const gate of entries.flatMap(({ terms }) => terms.gates)) this.commands.set(redact(gate), gate);
    this.store.atomically(() => {
      const fresh = entries.filter((entry) => !isOvertaken(entry, this.store.latestOf(entry.branch), since));
      for (const { terms, standing, ...entry } of fresh)
        this.store.join({
          ...entry,
          standing: withoutSecrets(standing),
          terms: { ...terms, gates: terms.gates.map(redact) },
        });
    });
  }

  /**
   * Resolves with the latest entry of each of these entries' branches, once nothing more will happen to any. Meanwhile
   * it takes a turn whenever nobody else has one.
   */
  async settled(entries: Entry[], { signal, onProgress }: Waiting): Promise<Entry[]> {
    const latest = (): Entry[] => entries.flatMap(({ branch }) => this.store.latestOf(branch) ?? []);
    const isOver = (queued: Entry[]): boolean => latest().every((entry) => isSettled(entry, queued));
    const progress = setInterval(() => onProgress(this.store.queued()), PROGRESS_MS);
    const began = performance.now();
    try {
      while (!isOver(this.store.queued())) {
        await this.ifFree(async () => {
          const { takeTurn } = await import("./turn/turn.ts");
          await takeTurn(this, () => this.nextBatch(isOver), signal);
        });
        const pauseMs = Math.min(
          Math.max((performance.now() - began) * POLL.share, POLL.leastMs),
          POLL.mostMs,
        );
        if (!isOver(this.store.queued())) await sleep(pauseMs, undefined, { signal });
      }
      await this.tellMaster();
      return latest();
    } finally {
      clearInterval(progress);
      for (const { branch } of entries) this.leave(branch, signal.aborted);
    }
  }

  /** Runs `work` with the queue's lock, if nobody has it. Returns whether it did. */
  async ifFree(work: () => Promise<void>): Promise<boolean> {
    const lock = tryProcessLock(join(this.workspace.stateFolder, "queue.lock"));
    if (lock) await work().finally(() => lock.release());
    return lock !== undefined;
  }

  settle(entries: Entry[], standing: Standing): void {
    const stored = withoutSecrets(standing);
    this.store.atomically(() => {
      for (const { id } of entries) this.store.update(id, (entry) => withStanding(entry, stored, Date.now()));
    });
  }

  tellMaster(): Promise<void> {
    return tellMaster(this.store, this.master);
  }

  commandOf(gate: string): string {
    return this.commands.get(gate) ?? gate;
  }

  isOwn({ owner }: Entry): boolean {
    return isDeepStrictEqual(owner, ownIdentity());
  }

  /** Whether a process is waiting for this entry. */
  isAwaited({ owner }: Entry): boolean {
    return owner !== null && isRunning(this.workspace, owner);
  }

  /** Nothing once this process has no more to wait for, unless there are entries that nobody else would land. */
  private nextBatch(isOver: (queued: Entry[]) => boolean): Entry[] {
    const queued = this.store.queued();
    const runnable = queued.filter(({ terms }) =>
      terms.gates.every((gate) => this.commands.has(gate) || !gate.includes(PLACEHOLDER)),
    );
    const hasOrphans = runnable.some((entry) => isReady(entry) && !this.isAwaited(entry));
    return isOver(queued) && !hasOrphans ? [] : nextBatch(runnable);
  }

  /** An entry that is still in the queue is withdrawn, or else left for whoever lands its parents. */
  private leave(branch: string, withdraws: boolean): void {
    this.store.atomically(() => {
      const entry = this.store.latestOf(branch);
      if (!entry || !isQueued(entry) || !this.isOwn(entry)) return;
      if (withdraws) this.store.remove(entry.id);
      else this.store.update(entry.id, () => ({ ...entry, owner: null }));
    });
  }
}

function withoutSecrets(standing: Standing): Standing {
  return "account" in standing || "reason" in standing ? redactJson(standing) : standing;
}
