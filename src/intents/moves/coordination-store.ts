import type { ForgottenPlan } from "../forgotten-plan.ts";
import type { IntentIndex } from "../index/intent-index.ts";
import type { Intent } from "../intent.ts";
import type { LogAudit, LogEntry, NumberedLogEntry } from "../log/entry.ts";
import type { Caller } from "./intent-set.ts";

/** What one transaction saves. */
export interface StoreUpdate {
  changed: Intent[];
  entries: LogEntry[];
}

/** The coordination tables. Asynchronous, so that a database server can stand behind it too. */
export interface CoordinationStore {
  /**
   * Calls `decide` with a draft of the live and unmerged intents, and of the one named by `alsoLoad` whatever its
   * state, then durably commits what it returns. Transactions never interleave; if `decide` throws, nothing is
   * saved. `now` is by the store's clock.
   */
  transact<T extends StoreUpdate>(
    alsoLoad: string | undefined,
    decide: (draft: IntentIndex, now: number) => T,
  ): Promise<T>;
  /** The intents, oldest first. `countedOnly` keeps the live and the unmerged ones. */
  intents(filter: { countedOnly: boolean; idPrefix?: string }): Promise<Intent[]>;
  /** The last `limit` entries, oldest first. */
  log(filter: { intent?: string; limit: number }): Promise<NumberedLogEntry[]>;
  /** Checks the hash chain, and that replaying the log gives every intent the state that it has. */
  verifyLog(): Promise<LogAudit>;
  /** Blanks the plans of an intent that exists, in one transaction. */
  forget(intent: string, caller: Caller): Promise<ForgottenPlan>;
}
