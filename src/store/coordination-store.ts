import type { DeclaredConcept } from "../core/claim.ts";
import type { Intent } from "../core/intent.ts";
import type { LogEntry, NumberedLogEntry } from "../core/log-entry.ts";

export interface Changes {
  changed: Intent[];
  entries: LogEntry[];
}

/** The coordination tables. Asynchronous, so that a database server can stand behind it too. */
export interface CoordinationStore {
  /**
   * Calls `decide` with every live or unmerged intent, and the one named by `alsoLoad` whatever its state, then
   * durably commits what it returns. Transactions never interleave; if `decide` throws, nothing is saved.
   */
  transact<T extends Changes>(alsoLoad: string | undefined, decide: (intents: Intent[]) => T): Promise<T>;
  /** Oldest first. Those that count are live or unmerged. */
  intents(filter: { countedOnly: boolean; idPrefix?: string }): Promise<Intent[]>;
  /** The last `limit` entries, oldest first. */
  log(filter: { intent?: string; limit: number }): Promise<NumberedLogEntry[]>;
  declaredConcepts(): Promise<DeclaredConcept[]>;
  /** Replaces any of the same name. */
  declareConcept(concept: DeclaredConcept): Promise<void>;
  /** Returns whether there was one. */
  removeConcept(name: string): Promise<boolean>;
  close(): Promise<void>;
}
