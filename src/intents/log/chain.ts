// Each log entry's hash covers the one before it, so none can be changed, added or removed unnoticed.
import { digestOf } from "../../core/digest.ts";
import { printable, shortId, truncate } from "../../core/text.ts";
import { isBlank, vouchedFor } from "./blanking.ts";
import { type LogAudit, NO_INTENT, type StoredEntry } from "./entry.ts";
import { hasPlan, type Replayed, replay } from "./replay.ts";

const MOST_PROBLEMS = 50;

/** The log's last entry. A store keeps this apart from the log, or a cut-off tail would go unnoticed. */
export interface LogHead {
  seq: number;
  hash: string;
}

/** A row of intents: the columns that it is looked up by, and its record as `JSON.parse` gives it. */
export interface StoredIntent {
  id: string;
  state: string;
  record: unknown;
}

/** An entry's hash. Entry 1 follows null. Stored logs depend on this form, so it never changes. */
export function hashOf(previousHash: string | null, entry: Omit<StoredEntry, "hash">): string {
  const { seq, at, intent, event, actor, who, state, message, detail } = entry;
  return digestOf([previousHash, seq, at, intent, event, actor, who, state, message, detail]);
}

/**
 * Checks a log against the stored intents. Give it one snapshot of a store, in pages: every entry in order,
 * then every intent, then the head.
 */
export class LogAuditor {
  private last: LogHead | null = null;
  private entries = 0;
  private intents = 0;
  private readonly unmatched = new Map<string, Replayed>();
  /** By `seq`, the blank entries that no `forget` entry has vouched for yet, and what each hashes to. */
  private readonly unvouched = new Map<number, { intent: string; hash: string }>();
  private readonly problems: string[] = [];
  private unlisted = 0;

  readEntries(page: readonly StoredEntry[]): void {
    for (const entry of page) {
      const { seq, hash, intent } = entry;
      const expected = (this.last?.seq ?? 0) + 1;
      if (seq > expected) this.report(`${missing(expected, seq - 1)}.`);
      else if (seq < expected) this.report(`Entry ${seq} is out of order.`);
      else this.checkHash(entry);
      if (entry.state !== NO_INTENT) this.unmatched.set(intent, replay(this.unmatched.get(intent), entry));
      this.last = { seq, hash };
      this.entries++;
    }
  }

  readIntents(page: readonly StoredIntent[]): void {
    for (const intent of page) {
      const fault = faultOf(intent, this.unmatched.get(intent.id));
      if (fault) this.report(`Intent ${shortId(intent.id)} ${fault}.`);
      this.unmatched.delete(intent.id);
      this.intents++;
    }
  }

  /** `head` is null if the store has recorded none. */
  finish(head: LogHead | null): LogAudit {
    for (const seq of this.unvouched.keys()) this.report(mismatch(seq));
    for (const id of this.unmatched.keys())
      this.report(`Intent ${shortId(id)} is in the log, but not stored.`);
    const { entries, intents, unlisted } = this;
    const problems = [...this.problems, ...faultsAtEnd(this.last, head)];
    if (unlisted > 0) problems.push(`Further problems, not listed: ${unlisted}.`);
    return { entries, intents, head: this.last?.hash ?? null, problems };
  }

  private checkHash(entry: StoredEntry): void {
    const { seq, intent } = entry;
    const hash = hashOf(this.last?.hash ?? null, entry);
    if (hash === entry.hash) this.acceptVouchers(entry);
    else if (isBlank(entry)) this.unvouched.set(seq, { intent, hash });
    else this.report(mismatch(seq));
  }

  private acceptVouchers(entry: StoredEntry): void {
    for (const [seq, hash] of vouchedFor(entry)) {
      const blank = this.unvouched.get(seq);
      if (blank?.intent === entry.intent && blank.hash === hash) this.unvouched.delete(seq);
    }
  }

  private report(problem: string): void {
    if (this.problems.length < MOST_PROBLEMS) this.problems.push(truncate(printable(problem), 200));
    else this.unlisted++;
  }
}

function faultOf({ id, state, record }: StoredIntent, replayed: Replayed | undefined): string | undefined {
  if (!replayed) return "is stored, but not in the log";
  const stored = (record ?? {}) as Record<string, unknown>;
  if (stored.id !== id) return "has a record that is not its own";
  for (const each of [state, stored.state]) {
    if (each !== replayed.state)
      return `is stored as ${JSON.stringify(each)}, but the log leaves it ${replayed.state}`;
  }
  return hasPlan(replayed, stored.plan) ? undefined : "is stored with a plan that the log does not give it";
}

function faultsAtEnd(last: LogHead | null, head: LogHead | null): string[] {
  if (!head) return last ? ["The record of the log's last entry is missing."] : [];
  const seq = last?.seq ?? 0;
  if (seq < head.seq) return [`${missing(seq + 1, head.seq)} from the end.`];
  if (seq > head.seq) return [`The log should end at entry ${head.seq}, but goes on to ${seq}.`];
  return last?.hash === head.hash ? [] : [`Entry ${seq} is not the one that was recorded as the last.`];
}

function mismatch(seq: number): string {
  return `Entry ${seq} does not match its hash: it, or the entry before, was changed or put in.`;
}

function missing(first: number, last: number): string {
  return first === last ? `Entry ${first} is missing` : `Entries ${first} to ${last} are missing`;
}
