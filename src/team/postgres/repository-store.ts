// One replica's transactions on one repository. All the moves that are waiting go into the next one together.

import { setImmediate } from "node:timers/promises";
import { ExitCode, TetherError } from "../../core/errors.ts";
import type { IntentIndex } from "../../intents/index/intent-index.ts";
import type { Intent } from "../../intents/intent.ts";
import type { CoordinationStore, StoreUpdate } from "../../intents/moves/coordination-store.ts";
import type { Sql, TeamDatabase } from "./database.ts";
import { type LeasedLink, readLeasedSites, readTransactionStart } from "./link-rows.ts";
import { announceVersion } from "./notifications.ts";
import { RepositoryCache, type Watcher } from "./repository-cache.ts";
import { lockRepository, readRepository } from "./repository-rows.ts";
import { TransactionDraft } from "./transaction-draft.ts";

const MOST_PER_TRANSACTION = 200;
/** After deciding for this long, a transaction leaves the rest to the next, and lets other replicas in. */
const DECIDE_MS = 50;
/** A link that has waited for this much of a lease has it renewed, so that a backlog lapses nobody. */
const LONG_WAIT = 1 / 6;

export class AlreadyPlayed extends Error {}

export class TokenRevoked extends TetherError {
  constructor() {
    super(
      "this token has been revoked, or is no longer for this repository. Ask the team's admin.",
      ExitCode.refused,
    );
  }
}

/** A move, a renewal or a sweep that waits for a transaction. */
interface PendingDecision {
  /** The link that it came on. A sweep has none. */
  link?: LeasedLink;
  serial?: number;
  alsoLoad?: string;
  /** When it came, or was last renewed for waiting. */
  since: number;
  decide(draft: TransactionDraft, leasedSites: string[]): StoreUpdate;
  resolve(decision: StoreUpdate): void;
  reject(error: unknown): void;
}

interface Decided {
  changed: Intent[];
  answer(): void;
}

export class RepositoryStore {
  private readonly database: TeamDatabase;
  private readonly name: string;
  private readonly watcher: Watcher;
  private readonly cache: RepositoryCache;
  private waiting: PendingDecision[] = [];
  private heardOf = 0;
  private isWorking = false;

  constructor(database: TeamDatabase, name: string, watcher: Watcher) {
    this.database = database;
    this.name = name;
    this.watcher = watcher;
    this.cache = new RepositoryCache(watcher);
  }

  /**
   * The store as one link uses it. Each transaction checks the link's token and renews its lease. A `serial`
   * is used up even if `decide` throws.
   */
  through(link: LeasedLink, serial?: number): Pick<CoordinationStore, "transact"> {
    return {
      transact: (alsoLoad, decide) =>
        this.enqueue({ link, serial, alsoLoad }, (draft) => decide(draft.intents(alsoLoad), draft.now)),
    };
  }

  sweep<T extends StoreUpdate>(
    decide: (draft: IntentIndex, now: number, leasedSites: Set<string>) => T,
  ): Promise<T> {
    return this.enqueue({}, (draft, leasedSites) =>
      decide(draft.intents(undefined), draft.now, new Set([...leasedSites, ...draft.renewedSites])),
    );
  }

  /** Notes that some replica has committed this version, and catches up with it. */
  hearOf(version: number): void {
    this.heardOf = Math.max(this.heardOf, version);
    void this.work();
  }

  private enqueue<T extends StoreUpdate>(
    who: Pick<PendingDecision, "link" | "serial" | "alsoLoad">,
    decide: (draft: TransactionDraft, leasedSites: string[]) => T,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.push({
        ...who,
        since: performance.now(),
        decide,
        resolve: (decision) => resolve(decision as T),
        reject,
      });
      void this.work();
    });
  }

  /** Commits what waits and reads what others committed, one at a time, which keeps the pushes in order. */
  private async work(): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    while (this.waiting.length > 0 || this.heardOf > (this.cache.version ?? Infinity)) {
      this.heardOf = 0;
      try {
        await (this.waiting.length > 0 ? this.commit() : this.read());
      } catch (error) {
        // The database has failed, and those behind would each wait as long to learn it.
        for (const { reject } of this.waiting.splice(0)) reject(error);
      }
    }
    this.isWorking = false;
  }

  private read(): Promise<void> {
    return this.database.snapshot(async (sql) => {
      const row = await readRepository(sql, this.name);
      if (row) await this.cache.catchUp(sql, row, []);
    });
  }

  private async commit(): Promise<void> {
    const { draft, outcomes } = await this.database.transaction((sql) => this.decideWaiting(sql));
    this.waiting.splice(0, outcomes.length);
    const { version } = draft.repository;
    if (version !== this.cache.version) announceVersion(this.database, this.name, version).catch(() => {});
    this.cache.advance(draft.repository, draft.written);
    for (const { changed, answer } of outcomes) {
      this.watcher.onChanged(changed);
      answer();
      // The answer goes out before the push of the next move, which may have overtaken it.
      await setImmediate();
    }
  }

  private async decideWaiting(sql: Sql): Promise<{ draft: TransactionDraft; outcomes: Decided[] }> {
    const row = await lockRepository(sql, this.name);
    const batch = this.waiting.slice(0, MOST_PER_TRANSACTION);
    const overdue = this.takeOverdue();
    const links = [...batch.flatMap(({ link }) => link ?? []), ...overdue];
    const subjects = batch.flatMap(({ alsoLoad }) => alsoLoad ?? []);
    const named = await this.cache.catchUp(sql, row, subjects);
    const start = await readTransactionStart(sql, row.id, links);
    const leasedSites = batch.some(({ link }) => !link) ? await readLeasedSites(sql, row.id, start.now) : [];

    const draft = new TransactionDraft(row, this.cache.counted, named, start);
    const serials = new Map(links.map((link, index) => [link, start.serials[index]]));
    for (const link of overdue) {
      const serial = serials.get(link);
      if (typeof serial === "number") draft.renew(link, serial);
    }
    const outcomes: Decided[] = [];
    const deadline = performance.now() + DECIDE_MS;
    for (const pending of batch) {
      try {
        if (pending.link) admit(draft, pending.link, serials.get(pending.link) ?? null, pending.serial);
        const decision = pending.decide(draft, leasedSites);
        draft.add(decision);
        outcomes.push({ changed: decision.changed, answer: () => pending.resolve(decision) });
      } catch (error) {
        outcomes.push({ changed: [], answer: () => pending.reject(error) });
      }
      if (performance.now() > deadline) break;
    }
    await draft.save(sql);
    return { draft, outcomes };
  }

  private takeOverdue(): LeasedLink[] {
    const now = performance.now();
    const overdue = this.waiting.filter(({ link, since }) => link && now - since > link.leaseMs * LONG_WAIT);
    for (const pending of overdue) pending.since = now;
    return overdue.flatMap(({ link }) => link ?? []);
  }
}

function admit(
  draft: TransactionDraft,
  link: LeasedLink,
  lastSerial: number | null,
  serial: number | undefined,
): void {
  if (lastSerial === null) throw new TokenRevoked();
  const isNew = draft.renew(link, lastSerial, serial);
  if (serial !== undefined && !isNew) throw new AlreadyPlayed();
}
