import { type Intent, intentSchema, isCounted } from "../../intents/intent.ts";
import type { Database } from "../../store/sqlite.ts";

interface Row {
  position: number;
  record: string;
}

interface Kept {
  position: number;
  intent: Intent;
}

const SELECT = "SELECT rowid AS position, record FROM intents";

/**
 * A cache of the live and unmerged intents: each transaction needs them all, and changes few. Only the
 * process with the master's lock writes them. Should anyone else log something, all are read again.
 */
export class CountedIntents {
  private readonly selectCounted: () => Row[];
  private readonly selectOne: (id: string) => Row | undefined;
  private readonly selectHead: () => unknown;
  private kept: Kept[] | undefined;
  private head: unknown;
  private readonly forgotten = new Set<string>();

  constructor(database: Database) {
    const counted = database.prepare<[], Row>(
      `${SELECT} WHERE state IN ('active', 'held', 'unmerged') ORDER BY rowid`,
    );
    const one = database.prepare<[string], Row>(`${SELECT} WHERE id = ?`);
    const head = database.prepare("SELECT hash FROM log_head").pluck();
    this.selectCounted = () => counted.all();
    this.selectOne = (id) => one.get(id);
    this.selectHead = () => head.get();
  }

  /** The intents, oldest first, with the one named by `alsoLoad` whatever its state. */
  read(alsoLoad?: string): Intent[] {
    const kept = this.upToDate();
    const isMissing = alsoLoad !== undefined && !kept.some(({ intent }) => intent.id === alsoLoad);
    return (isMissing ? inOrder(kept, this.load([alsoLoad])) : kept).map(({ intent }) => intent);
  }

  /**
   * Marks an intent to be read again when next needed, which is right whether or not its transaction commits.
   */
  forget(id: string): void {
    this.forgotten.add(id);
  }

  noteOwnWrites(): void {
    this.head = this.selectHead();
  }

  private upToDate(): Kept[] {
    const head = this.selectHead();
    if (!this.kept || head !== this.head) this.kept = this.selectCounted().map(parse);
    else if (this.forgotten.size > 0) {
      this.kept = inOrder(
        this.kept.filter(({ intent }) => !this.forgotten.has(intent.id)),
        this.load([...this.forgotten]).filter(({ intent }) => isCounted(intent)),
      );
    }
    this.head = head;
    this.forgotten.clear();
    return this.kept;
  }

  private load(ids: string[]): Kept[] {
    return ids.flatMap((id) => this.selectOne(id) ?? []).map(parse);
  }
}

function parse({ position, record }: Row): Kept {
  return { position, intent: intentSchema.parse(JSON.parse(record)) };
}

function inOrder(some: Kept[], others: Kept[]): Kept[] {
  return some.concat(others).sort((a, b) => a.position - b.position);
}
