import { hashOf, type LogHead } from "../../intents/log/chain.ts";
import type { StoredEntry } from "../../intents/log/entry.ts";
import { hasPlan, type Replayed, replay } from "../../intents/log/replay.ts";
import type { Database } from "../sqlite.ts";

type Unchained = Omit<StoredEntry, "seq" | "hash" | "who">;

// A new table, so that `hash` has no default and an older release that still runs cannot add to it.
const TABLES = `
  DROP TRIGGER log_is_not_updated;
  DROP TRIGGER log_is_not_deleted;
  DROP INDEX log_by_intent;
  DROP INDEX log_of_holds;
  ALTER TABLE log RENAME TO unchained_log;
  CREATE TABLE log (
    seq     INTEGER PRIMARY KEY,
    at      INTEGER NOT NULL,
    intent  TEXT NOT NULL REFERENCES intents (id),
    event   TEXT NOT NULL,
    actor   TEXT NOT NULL,
    state   TEXT NOT NULL,
    message TEXT NOT NULL,
    detail  TEXT NOT NULL CHECK (json_valid(detail)),
    who     TEXT,
    hash    TEXT NOT NULL
  ) STRICT;
  CREATE INDEX log_by_intent ON log (intent);
  CREATE INDEX log_of_holds ON log (intent, at, event) WHERE event = 'hold';
  CREATE TRIGGER log_is_not_updated BEFORE UPDATE ON log
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
  CREATE TRIGGER log_is_not_deleted BEFORE DELETE ON log
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

  CREATE TABLE log_head (
    one  INTEGER PRIMARY KEY CHECK (one = 1),
    seq  INTEGER NOT NULL,
    hash TEXT NOT NULL
  ) STRICT;
`;

/** Chains the entries that there are, and adds one for each intent that they leave in the wrong state. */
export function chainLog(database: Database): void {
  database.exec(TABLES);
  const insert = database.prepare(`
    INSERT INTO log VALUES (:seq, :at, :intent, :event, :actor, :state, :message, :detail, NULL, :hash)`);
  const replayed = new Map<string, Replayed>();
  let head = null as LogHead | null;

  function append(unchained: Unchained): void {
    const entry = { ...unchained, who: null, seq: (head?.seq ?? 0) + 1 };
    head = { seq: entry.seq, hash: hashOf(head?.hash ?? null, entry) };
    insert.run({ ...entry, ...head, detail: JSON.stringify(entry.detail) });
    replayed.set(entry.intent, replay(replayed.get(entry.intent), { ...entry, ...head }));
  }

  for (const entry of oldEntries(database)) append(entry);
  for (const entry of corrections(database, replayed)) append(entry);
  if (head) database.prepare("INSERT INTO log_head VALUES (1, :seq, :hash)").run(head);
  database.exec("DROP TABLE unchained_log");
}

/** In pages, as nothing can be inserted while a query is open. */
function* oldEntries(database: Database): Generator<Unchained> {
  const select = database.prepare<[number], StoredEntry & { detail: string }>(
    "SELECT * FROM unchained_log WHERE seq > ? ORDER BY seq LIMIT 1000",
  );
  for (let page = select.all(0); page.length > 0; page = select.all(page.at(-1)?.seq ?? 0)) {
    for (const row of page) yield { ...row, detail: JSON.parse(row.detail) };
  }
}

/** Earlier releases logged nothing when, for one, a held call was let through in the millisecond that it was made. */
function corrections(database: Database, replayed: Map<string, Replayed>): Unchained[] {
  const select = database.prepare<[], { id: string; state: string; plan: string | null }>(
    "SELECT id, state, record -> 'plan' AS plan FROM intents ORDER BY rowid",
  );
  const entries: Unchained[] = [];
  for (const row of select.iterate()) {
    const logged = replayed.get(row.id);
    const plan: unknown = JSON.parse(row.plan ?? "null");
    if (logged?.state === row.state && hasPlan(logged, plan)) continue;
    entries.push({
      at: Date.now(),
      intent: row.id,
      event: "upgrade",
      actor: "master",
      state: row.state,
      message: `is ${row.state}, which an earlier release did not log`,
      detail: { plan },
    });
  }
  return entries;
}
