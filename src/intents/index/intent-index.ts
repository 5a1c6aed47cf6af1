import { type Intent, isCounted } from "../intent.ts";
import { keysOf, type Query } from "./keys.ts";

interface Entry {
  intent: Intent;
  /** Its place among the intents, oldest first. The order decides which of two conflicts is named first. */
  ordinal: number;
  /** The keys that it is filed under, which are out of date while it is among the latest. */
  keys: ReadonlySet<string>;
}

/** An index that can only be read. */
export type IntentLookup = Omit<IntentIndex, "put">;

const NO_KEYS: ReadonlySet<string> = new Set();
const MOST_UNFILED = 8;

/**
 * The live and unmerged intents, each filed under the keys by which another could meet it. A transaction changes a
 * draft, which lies over the index and leaves it as it is.
 */
export class IntentIndex {
  private readonly beneath: IntentIndex | undefined;
  private readonly entries = new Map<string, Entry>();
  private readonly filed = new Map<string, Set<Entry>>();
  /**
   * The intents that changed last, which every look-up finds. One at work changes with each call, and working out its
   * keys takes longer the more it has written.
   */
  private readonly latest = new Set<Entry>();
  private readonly mostUnfiled: number;
  private lastOrdinal: number;

  constructor(mostUnfiled: number = MOST_UNFILED, beneath?: IntentIndex) {
    this.mostUnfiled = mostUnfiled;
    this.beneath = beneath;
    this.lastOrdinal = beneath?.lastOrdinal ?? 0;
  }

  draft(): IntentIndex {
    return new IntentIndex(this.mostUnfiled, this);
  }

  /** An intent that counts. A draft also finds the ended ones that were put in it. */
  find(id: string): Intent | undefined {
    return this.entryOf(id)?.intent;
  }

  ordinalOf(id: string): number | undefined {
    return this.entryOf(id)?.ordinal;
  }

  /** Every intent that counts, oldest first. */
  all(): Intent[] {
    return inOrder(this.gather(({ entries }) => entries.values())).filter(isCounted);
  }

  /** The intents that count and match, and a few more, oldest first. */
  lookUp(query: Query): Intent[] {
    return inOrder(this.gather((layer) => layer.matching(query)));
  }

  put(intent: Intent, ordinal: number = this.ordinalOf(intent.id) ?? this.lastOrdinal + 1): void {
    const entry = this.entries.get(intent.id) ?? { intent, ordinal, keys: NO_KEYS };
    Object.assign(entry, { intent, ordinal });
    this.lastOrdinal = Math.max(this.lastOrdinal, ordinal);
    // In a draft, one that has ended stays to hide what is beneath.
    if (isCounted(intent) || this.beneath) this.entries.set(intent.id, entry);
    else this.entries.delete(intent.id);

    this.latest.delete(entry);
    if (isCounted(intent)) this.latest.add(entry);
    else this.file(entry, NO_KEYS);
    for (const oldest of this.latest) {
      if (this.latest.size <= this.mostUnfiled) break;
      this.latest.delete(oldest);
      this.file(oldest, keysOf(oldest.intent));
    }
  }

  private entryOf(id: string): Entry | undefined {
    const own = this.entries.get(id);
    if (own) return own;
    const entry = this.beneath?.entryOf(id);
    return entry && isCounted(entry.intent) ? entry : undefined;
  }

  /** What `select` takes from this layer and those beneath it, with only the latest version of each intent. */
  private gather(select: (layer: IntentIndex) => Iterable<Entry>): Entry[] {
    const beneath = this.beneath?.gather(select).filter(({ intent }) => !this.entries.has(intent.id)) ?? [];
    for (const entry of select(this)) beneath.push(entry);
    return beneath;
  }

  private matching({ anyOf, twoOf = [] }: Query): Set<Entry> {
    const [matches, metOnce] = [new Set(this.latest), new Set<Entry>()];
    for (const key of anyOf) for (const entry of this.filed.get(key) ?? []) matches.add(entry);
    // Whatever is under two keys is under one besides the commonest, which so need not be read through.
    const [commonest, ...others] = twoOf
      .flatMap((key) => this.filed.get(key) ?? [])
      .sort((a, b) => b.size - a.size);
    for (const entries of others)
      for (const entry of entries)
        (commonest?.has(entry) || metOnce.has(entry) ? matches : metOnce).add(entry);
    return matches;
  }

  private file(entry: Entry, keys: ReadonlySet<string>): void {
    const { filed } = this;
    for (const key of entry.keys)
      if (!keys.has(key) && filed.get(key)?.delete(entry) && filed.get(key)?.size === 0) filed.delete(key);
    for (const key of keys)
      if (!entry.keys.has(key)) filed.set(key, (filed.get(key) ?? new Set<Entry>()).add(entry));
    entry.keys = keys;
  }
}

function inOrder(entries: Entry[]): Intent[] {
  return entries.sort((a, b) => a.ordinal - b.ordinal).map(({ intent }) => intent);
}
