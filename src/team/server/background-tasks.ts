// What a replica does unasked: it listens to the other replicas, polls for what it missed, and sweeps lapsed
// leases.
import { messageOf } from "../../core/errors.ts";
import { IntentSet } from "../../intents/moves/intent-set.ts";
import { sweepLapsed } from "../../intents/moves/lapses.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { findSweepable, forgetOldLinks } from "../postgres/link-rows.ts";
import { listen } from "../postgres/notifications.ts";
import { evictStalledReplicas, readDatabaseStatus, readVersions } from "../postgres/repository-rows.ts";
import { findMembers, isFor } from "../postgres/token-store.ts";
import { DatabaseUptime } from "./database-uptime.ts";
import type { Replica } from "./replica.ts";
import type { ServedLink } from "./served-link.ts";

const POLL_MS = 1000;
const TIDY_EVERY_MS = 3600_000;

export class BackgroundTasks {
  private readonly replica: Replica;
  private readonly links: ReadonlySet<ServedLink>;
  private readonly uptime: DatabaseUptime;
  private readonly sweeping = new Set<string>();
  private tidiedAt = 0;
  private isDatabaseUp = true;

  constructor(replica: Replica, links: ReadonlySet<ServedLink>) {
    this.replica = replica;
    this.links = links;
    this.uptime = new DatabaseUptime(replica.leaseMs);
  }

  /** Runs until the replica stops. */
  async run(): Promise<void> {
    const { database, repositories, leaseMs, stop } = this.replica;
    const revocations = new Wakeup();
    const onVersion = (name: string, version: number): void => repositories.hearOf(name, version);
    void listen(database, { onVersion, onRevocation: () => revocations.notify() }, stop);
    const pings = setInterval(() => this.ping(), Math.max(leaseMs / 2, 2 * POLL_MS));
    while (!stop.aborted) {
      const heard = revocations.count;
      await this.poll().then(
        () => this.noteDatabase(true),
        (error) => this.noteDatabase(false, messageOf(error)),
      );
      if (heard === revocations.count) await revocations.next(Math.min(POLL_MS, leaseMs / 8), stop);
    }
    clearInterval(pings);
  }

  private ping(): void {
    for (const link of this.links) link.ping();
  }

  private async poll(): Promise<void> {
    const { database, repositories } = this.replica;
    await this.cutOffRevoked();
    for (const { name, version } of await readVersions(database, repositories.names))
      repositories.hearOf(name, version);
    const status = await readDatabaseStatus(database);
    this.uptime.note(status);
    await evictStalledReplicas(database);
    if (!this.uptime.spansLeaseAt(status.now)) return;
    for (const name of await findSweepable(database, status.now)) void this.sweep(name);
    if (status.now - this.tidiedAt < TIDY_EVERY_MS) return;
    await forgetOldLinks(database, status.now);
    this.tidiedAt = status.now;
  }

  private async cutOffRevoked(): Promise<void> {
    // Noted first: a link may enter, and so bind its token, after the tokens have been read.
    const links = [...this.links].map((link) => ({ link, repository: link.repository }));
    const hashes = new Set(links.map(({ link }) => link.member.tokenHash));
    const members = await findMembers(this.replica.database, [...hashes]);
    const inUse = new Map(members.map((member) => [member.tokenHash, member]));
    for (const { link, repository } of links) {
      const member = inUse.get(link.member.tokenHash);
      if (!member || (repository !== undefined && !isFor(member, repository))) link.cutOff();
    }
  }

  /** Sweeps one repository. Nobody awaits this, so that one repository's lock delays no other's pushes. */
  private async sweep(name: string): Promise<void> {
    const { repositories, metrics, log } = this.replica;
    if (this.sweeping.has(name)) return;
    this.sweeping.add(name);
    const repository = repositories.use(name);
    try {
      const { entries } = await repository.store.sweep((draft, now, leasedSites) => {
        const intents = new IntentSet(draft, now);
        if (this.uptime.spansLeaseAt(now)) sweepLapsed(intents, leasedSites);
        return { changed: intents.changed, entries: intents.entries };
      });
      const lapsed = new Set(entries.filter(({ event }) => event === "lapse").map(({ intent }) => intent));
      metrics.lapses.inc(lapsed.size);
      if (lapsed.size > 0) log.info({ repository: name, intents: lapsed.size }, "leases lapsed");
    } catch (error) {
      log.warn({ repository: name, cause: messageOf(error) }, "a sweep failed");
    } finally {
      repositories.release(repository);
      this.sweeping.delete(name);
    }
  }

  private noteDatabase(isUp: boolean, cause?: string): void {
    const { metrics, log } = this.replica;
    metrics.databaseUp.set(Number(isUp));
    if (!isUp) this.uptime.noteFailure();
    if (isUp && !this.isDatabaseUp) log.info("the database is back");
    if (!isUp && this.isDatabaseUp) log.warn({ cause }, "lost the database");
    this.isDatabaseUp = isUp;
  }
}
