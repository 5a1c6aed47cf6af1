// Notifications between replicas. They only save waiting for the next poll, so any of them may be lost.
import { setTimeout as sleep } from "node:timers/promises";
import type { Sql, TeamDatabase } from "./database.ts";
import { escaped, unescaped } from "./escaped-text.ts";

const CHECK_EVERY_MS = 1000;

export interface NotificationListener {
  onVersion(repository: string, version: number): void;
  onRevocation(): void;
}

/** Announces a commit, after it: inside, NOTIFY would make all repositories wait for the disk in turn. */
export async function announceVersion(sql: Sql, repository: string, version: number): Promise<void> {
  await sql.query("SELECT pg_notify('tether_versions', $1)", [`${version} ${escaped(repository)}`]);
}

export async function announceRevocation(sql: Sql): Promise<void> {
  await sql.query("NOTIFY tether_revocations");
}

/** Listens until `stop`, on a new connection whenever one fails or goes silent. */
export async function listen(
  database: TeamDatabase,
  listener: NotificationListener,
  stop: AbortSignal,
): Promise<void> {
  const pause = (): Promise<void> => sleep(CHECK_EVERY_MS, undefined, { signal: stop }).catch(() => {});
  while (!stop.aborted) {
    const connection = database.ownConnection();
    connection.on("error", () => {});
    connection.on("notification", ({ channel, payload = "" }) => {
      const [, version, repository] = /^(\d+) (.*)$/s.exec(payload) ?? [];
      if (channel === "tether_revocations") listener.onRevocation();
      else if (repository) listener.onVersion(unescaped(repository), Number(version));
    });
    try {
      await connection.connect();
      // Listening again changes nothing, and shows that the connection lives.
      while (!stop.aborted) {
        await connection.query("LISTEN tether_versions; LISTEN tether_revocations");
        await pause();
      }
    } catch {
      await pause();
    } finally {
      connection.end().catch(() => {});
    }
  }
}
