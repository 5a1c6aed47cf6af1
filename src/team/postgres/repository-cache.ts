import { IntentIndex } from "../../intents/index/intent-index.ts";
import type { Intent } from "../../intents/intent.ts";
import type { Sql } from "./database.ts";
import { type IntentRow, readChanged, readCounted } from "./intent-rows.ts";
import type { RepositoryRow } from "./repository-rows.ts";

export interface Watcher {
  /** Committed changes, in order. */
  onChanged(intents: Intent[]): void;
  /** Changes may have been missed, or undone by a restore. */
  onGap(): void;
}

/** A replica's copy of the intents that count, as they were at one version of the repository. */
export class RepositoryCache {
  counted = new IntentIndex();
  private at: RepositoryRow | undefined;
  private readonly watcher: Watcher;

  constructor(watcher: Watcher) {
    this.watcher = watcher;
  }

  get version(): number | undefined {
    return this.at?.version;
  }

  /**
   * Brings the cache up to `row`, which is how `sql` must see the repository. Returns at least those of `ids`
   * that exist and do not count.
   */
  async catchUp(sql: Sql, row: RepositoryRow, ids: string[]): Promise<IntentRow[]> {
    const { at } = this;
    const follows = at?.serverRun === row.serverRun && at.id === row.id && at.version <= row.version;
    if (!follows) await this.reload(sql, row);
    const since = follows ? at.version : row.version;
    const missing = ids.filter((id) => !this.counted.find(id));
    if (since === row.version && missing.length === 0) return [];

    const rows = await readChanged(sql, row.id, since, missing);
    const changed = rows.filter(({ version }) => version > since);
    this.advance(row, changed);
    this.watcher.onChanged(changed.sort((a, b) => a.version - b.version).map(({ intent }) => intent));
    return rows;
  }

  /** Takes in what was written between the cache's version and that of `row`. */
  advance(row: RepositoryRow, written: IntentRow[]): void {
    for (const { intent, ordinal } of written) this.counted.put(intent, ordinal);
    this.at = row;
  }

  private async reload(sql: Sql, row: RepositoryRow): Promise<void> {
    const counted = await readCounted(sql, row.id);
    if (this.at) this.watcher.onGap();
    this.counted = counted;
    this.at = row;
  }
}
