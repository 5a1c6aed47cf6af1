import type { Intent } from "../../intents/intent.ts";
import type { LogAudit } from "../../intents/log/entry.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import { Serial } from "../../system/serial.ts";
import type { TeamDatabase } from "../postgres/database.ts";
import { auditLog } from "../postgres/log-rows.ts";
import type { Watcher } from "../postgres/repository-cache.ts";
import { RepositoryStore } from "../postgres/repository-store.ts";

/** A repository on this replica. It passes each change on to those who watch that intent's site. */
export class ServedRepository {
  readonly name: string;
  readonly store: RepositoryStore;
  private readonly watchers = new Map<string | undefined, Set<Watcher>>();

  constructor(database: TeamDatabase, name: string) {
    this.name = name;
    this.store = new RepositoryStore(database, name, {
      onChanged: (intents) => this.spread(intents),
      onGap: () => {
        for (const watcher of [...this.watchers.values()].flatMap((site) => [...site])) watcher.onGap();
      },
    });
  }

  /** Watches a site's intents, until the returned function is called. */
  watch(site: string, watcher: Watcher): () => void {
    const watchers = (this.watchers.get(site) ?? new Set()).add(watcher);
    this.watchers.set(site, watchers);
    return () => {
      if (watchers.delete(watcher) && watchers.size === 0) this.watchers.delete(site);
    };
  }

  private spread(intents: Intent[]): void {
    for (const site of new Set(intents.map(({ origin }) => origin?.site))) {
      for (const watcher of this.watchers.get(site) ?? [])
        watcher.onChanged(intents.filter(({ origin }) => origin?.site === site));
    }
  }
}

/** The repositories in use. One that nobody uses is forgotten, with its cache. */
export class Repositories {
  private readonly database: TeamDatabase;
  private readonly inUse = new Map<string, { repository: ServedRepository; users: number }>();
  private readonly audits = new SlowJobs<LogAudit>();
  /** Runs one audit at a time, as each keeps a connection for as long as it runs. */
  private readonly auditor = new Serial();

  constructor(database: TeamDatabase) {
    this.database = database;
  }

  get names(): string[] {
    return [...this.inUse.keys()];
  }

  /** Takes a repository into use. Call `release` once for each call of this. */
  use(name: string): ServedRepository {
    const use = this.inUse.get(name) ?? { repository: new ServedRepository(this.database, name), users: 0 };
    use.users++;
    this.inUse.set(name, use);
    return use.repository;
  }

  release({ name }: ServedRepository): void {
    const use = this.inUse.get(name);
    if (use && --use.users === 0) this.inUse.delete(name);
  }

  hearOf(name: string, version: number): void {
    this.inUse.get(name)?.repository.store.hearOf(version);
  }

  /** The audit of a repository's log, or nothing while that is still running. */
  async audit(name: string): Promise<LogAudit | undefined> {
    const start = (): Promise<LogAudit> => this.auditor.run(() => auditLog(this.database, name));
    return (await this.audits.outcome(name, start))?.value;
  }
}
