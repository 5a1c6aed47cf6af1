import { type Intent, isCounted } from "../../intents/intent.ts";
import type { IntentRow } from "./intent-rows.ts";

/** A repository's live and unmerged intents, oldest first. One that does not change stays the same object. */
export class CountedRows {
  private rows: Map<string, IntentRow>;
  private lastOrdinal: number;

  constructor(original?: CountedRows) {
    this.rows = new Map(original?.rows);
    this.lastOrdinal = original?.lastOrdinal ?? 0;
  }

  find(id: string): IntentRow | undefined {
    return this.rows.get(id);
  }

  /** The intents, with `ended` in its place. The order decides which of two conflicts is named first. */
  list(ended?: IntentRow): Intent[] {
    const rows = [...this.rows.values()];
    return (ended ? [...rows, ended].sort(byAge) : rows).map(({ intent }) => intent);
  }

  put(row: IntentRow): void {
    const { id } = row.intent;
    if (!isCounted(row.intent)) {
      this.rows.delete(id);
      return;
    }
    const isOutOfOrder = !this.rows.has(id) && row.ordinal < this.lastOrdinal;
    this.rows.set(id, row);
    this.lastOrdinal = Math.max(this.lastOrdinal, row.ordinal);
    if (isOutOfOrder) this.rows = new Map([...this.rows].sort(([, a], [, b]) => byAge(a, b)));
  }
}

function byAge(a: IntentRow, b: IntentRow): number {
  return a.ordinal - b.ordinal;
}
