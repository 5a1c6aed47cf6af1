import type { Records } from "../harness/records.ts";
import type { Bearer } from "../intents/origin.ts";
import type { MasterClient } from "../protocol/client.ts";
import type { Concept } from "../registry/registry.ts";

/** What the dashboard reads. */
export interface Sources extends Records {
  /** The only way to intents and their log, which a team keeps on another machine. */
  master: MasterClient;
  /** Whose token this clone shows its team master. Nobody's, if it has joined none. */
  bearer(): Promise<Bearer | undefined>;
  /** The search of `tether concepts`. */
  concepts(text: string): Promise<Concept[]>;
}
