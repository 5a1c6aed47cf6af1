import { TetherError } from "../../core/errors.ts";
import type { IntentIndex } from "../../intents/index/intent-index.ts";
import { isCounted, isUnmerged } from "../../intents/intent.ts";
import { intentSchema } from "../../intents/intent-schema.ts";
import { hashOf } from "../../intents/log/chain.ts";
import type { LogEntry } from "../../intents/log/entry.ts";
import type { StoreUpdate } from "../../intents/moves/coordination-store.ts";
import type { Sql } from "./database.ts";
import { escaped } from "./escaped-text.ts";
import type { IntentRow } from "./intent-rows.ts";
import type { LeasedLink, TransactionStart } from "./link-rows.ts";
import type { RepositoryRow } from "./repository-rows.ts";

/**
 * The longest id of an intent. An index refuses a long key, which would fail every move in the transaction.
 */
const LONGEST_ID = 200;

const SAVE = `
  WITH intents AS (
    INSERT INTO tether.intents (repository, version, id, ordinal, site, state, unmerged_since, record)
    SELECT $1, $2, * FROM ROWS FROM (
      json_to_recordset($6) AS (id text, ordinal bigint, site text, state text, since bigint),
      string_to_table($7, E'\\n')
    )
    ON CONFLICT (repository, id) DO UPDATE SET (version, site, state, unmerged_since, record) =
      (excluded.version, excluded.site, excluded.state, excluded.unmerged_since, excluded.record)
  ), log AS (
    INSERT INTO tether.log (repository, seq, at, intent, event, actor, who, state, message, detail, hash)
    SELECT $1, * FROM json_to_recordset($8) AS (
      seq bigint, at bigint, intent text, event text, actor text, who text, state text, message text, detail text, hash text
    )
  ), links AS (
    INSERT INTO tether.links (repository, site, id, serial, leased_until)
    SELECT $1, * FROM json_to_recordset($9) AS (site text, id uuid, serial bigint, until bigint)
    ON CONFLICT (repository, site, id) DO UPDATE SET (serial, leased_until) = (excluded.serial, excluded.leased_until)
  )
  UPDATE tether.repositories SET (version, last_ordinal, head_seq, head_hash) = ($2, $3, $4, $5)
  WHERE id = $1 AND version <> $2`;

/** What one transaction will write. Each move in it sees what those before it did. */
export class TransactionDraft {
  readonly now: number;
  /** The repository's row as it will be after the commit. */
  readonly repository: RepositoryRow;
  private readonly nextVersion: number;
  private readonly lastSeq: number;
  private readonly index: IntentIndex;
  private readonly records = new Map<string, { row: IntentRow; record: string }>();
  private readonly entries: object[] = [];
  private readonly leases = new Map<string, { site: string; id: string; serial: number; until: number }>();

  /** `named` has every ended intent that one of the moves is about. */
  constructor(
    repository: RepositoryRow,
    counted: IntentIndex,
    named: IntentRow[],
    { now, lastSeq }: TransactionStart,
  ) {
    this.repository = { ...repository };
    this.nextVersion = repository.version + 1;
    this.index = counted.draft();
    for (const { intent, ordinal } of named) if (!counted.find(intent.id)) this.index.put(intent, ordinal);
    this.now = now;
    this.lastSeq = lastSeq;
  }

  get renewedSites(): string[] {
    return [...this.leases.values()].map(({ site }) => site);
  }

  get written(): IntentRow[] {
    return [...this.records.values()].map(({ row }) => row);
  }

  /** A draft for one move. */
  intents(alsoLoad: string | undefined): IntentIndex {
    const draft = this.index.draft();
    const subject = alsoLoad === undefined ? undefined : this.index.find(alsoLoad);
    if (subject && !isCounted(subject)) draft.put(subject, this.index.ordinalOf(subject.id));
    return draft;
  }

  /**
   * Renews a link's lease. Returns whether `serial` is later than all before it; `stored` is the last one
   * committed.
   */
  renew({ site, id, leaseMs }: LeasedLink, stored: number, serial = 0): boolean {
    const key = `${site} ${id.toLowerCase()}`;
    const last = this.leases.get(key)?.serial ?? stored;
    this.leases.set(key, { site, id, serial: Math.max(last, serial), until: this.now + leaseMs });
    return serial > last;
  }

  /** Takes all of the changes, or throws and takes none. Each must be one that any replica can read back. */
  add({ changed, entries }: StoreUpdate): void {
    if (changed.some(({ id }) => id.length > LONGEST_ID))
      throw new TetherError(`an intent's id may have at most ${LONGEST_ID} characters.`);
    const written = changed.map((intent) => ({ intent, record: JSON.stringify(intent) }));
    for (const intent of changed) intentSchema.parse(intent);
    for (const { intent, record } of written) {
      const ordinal = this.index.ordinalOf(intent.id) ?? ++this.repository.lastOrdinal;
      const row = { intent, ordinal, version: this.nextVersion };
      this.records.set(intent.id, { row, record });
      this.index.put(intent, ordinal);
      this.repository.version = this.nextVersion;
    }
    for (const entry of entries) this.append(entry);
  }

  /** Saves everything in one statement, as every round trip keeps the lock from the other replicas. */
  async save(sql: Sql): Promise<void> {
    const { id, version, lastOrdinal, headSeq, headHash } = this.repository;
    const written = [...this.records.values()];
    await sql.query(SAVE, [
      ...[id, version, lastOrdinal, headSeq, headHash],
      JSON.stringify(written.map(({ row }) => columnsOf(row))),
      // One to a line, which spares escaping them twice.
      written.map(({ record }) => record).join("\n"),
      JSON.stringify(this.entries),
      JSON.stringify([...this.leases.values()]),
    ]);
  }

  private append(entry: LogEntry): void {
    const { intent, who, message, detail } = entry;
    // Following the head, not the last row, keeps a cut or forged tail evident however much is added later.
    const seq = Math.max(this.repository.headSeq, this.lastSeq) + 1;
    const hash = hashOf(this.repository.headHash, { ...entry, seq });
    const texts = { intent: escaped(intent), who: who && escaped(who), message: escaped(message) };
    this.entries.push({ ...entry, ...texts, seq, hash, detail: JSON.stringify(detail) });
    Object.assign(this.repository, { headSeq: seq, headHash: hash, version: this.nextVersion });
  }
}

function columnsOf({ intent, ordinal }: IntentRow): object {
  const { id, origin, state, ended } = intent;
  return {
    id: escaped(id),
    ordinal,
    site: origin?.site,
    state,
    since: isUnmerged(intent) ? ended?.at : null,
  };
}
