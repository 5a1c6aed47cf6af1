import type { Records } from "../harness/records.ts";
import type { TokenOwner } from "../intents/origin.ts";
import type { Busy } from "../intents/verdict.ts";
import type { MasterClient } from "../protocol/client.ts";
import type { OperationResult } from "../protocol/operations.ts";
import type { Lander } from "./lander.ts";

/** What the dashboard reads. */
export interface Sources extends Records {
  /** The only way to intents and their log, which a team keeps on another machine. */
  master: MasterClient;
  /** The owner of the token that this clone shows its team master, if it has joined a team. */
  tokenOwner(): Promise<TokenOwner | undefined>;
  /** The master's answer on the first concepts that have a text, and on who claims them. */
  conceptClaims(text: string, limit: number): Promise<Exclude<OperationResult<"conceptClaims">, Busy>>;
  /** The names of the agents that `tether wrap` knows. */
  agents(): Promise<readonly string[]>;
  lander: Lander;
}
