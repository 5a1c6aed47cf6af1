import { IntentIndex } from "../../intents/index/intent-index.ts";
import type { Intent } from "../../intents/intent.ts";
import type { Database } from "../../store/sqlite.ts";
import type { IntentRow, IntentRows } from "./intent-rows.ts";

/**
 * A cache of the live and unmerged intents: each transaction looks among them, and changes few. Only the
 * process with the master's lock writes them. Should anyone else log something, all are read again.
 */
export class CountedIntents {
  private readonly rows: IntentRows;
  private readonly selectCounted: () => IntentRow[];
  private readonly selectOne: (id: string) => IntentRow[];
  private readonly selectHead: () => unknown;
  private kept: { index: IntentIndex; head: unknown } | undefined;

  constructor(database: Database, rows: IntentRows) {
    const head = database.prepare("SELECT hash FROM log_head").pluck();
    this.rows = rows;
    this.selectCounted = rows.where("state IN ('active', 'held', 'unmerged')");
    this.selectOne = rows.where("id = ?");
    this.selectHead = () => head.get();
  }

  /** A draft of the intents, with the one named by `alsoLoad` whatever its state. */
  draft(alsoLoad?: string): IntentIndex {
    const draft = this.upToDate().draft();
    return alsoLoad === undefined || draft.find(alsoLoad) ? draft : withRows(draft, this.selectOne(alsoLoad));
  }

  /**
   * Saves intents, as the last thing in the transaction that took a draft. Call what it returns after the commit.
   * Without that, all are read again.
   */
  save(changed: Intent[]): () => void {
    const index = this.kept?.index ?? this.upToDate();
    this.kept = undefined;
    const saved = changed.map((intent) => this.rows.save(intent, index.find(intent.id)));
    const head = this.selectHead();
    return () => {
      this.kept = { index: withRows(index, saved), head };
    };
  }

  private upToDate(): IntentIndex {
    const head = this.selectHead();
    if (!this.kept || this.kept.head !== head)
      this.kept = { index: withRows(new IntentIndex(), this.selectCounted()), head };
    return this.kept.index;
  }
}

function withRows(index: IntentIndex, rows: IntentRow[]): IntentIndex {
  for (const { intent, ordinal } of rows) index.put(intent, ordinal);
  return index;
}
