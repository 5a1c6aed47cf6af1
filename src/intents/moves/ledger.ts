import { ExitCode, TetherError } from "../../core/errors.ts";
import type { Intent } from "../intent.ts";
import type { CoordinationStore } from "./coordination-store.ts";
import type { Move, MoveParams, MoveResult, Telling } from "./schemas.ts";

/** Where the moves of a clone's intents are played: on its own database, or on a team master. */
export interface Ledger extends Omit<CoordinationStore, "transact"> {
  /** Others can read it, and cannot read this clone's files. */
  readonly isShared: boolean;
  /** Equal for ledgers whose intents see each other as this clone's. Unknown until a team master has been reached. */
  readonly identity: string | undefined;
  /** This clone's live and unmerged intents as of the last move, so that a glance at them costs nothing. */
  readonly counted: readonly Intent[];
  /** One of `counted`. */
  find(id: string): Intent | undefined;
  /** By the clock that the intents' times are from. */
  now(): number;
  /** Throws unless moves can be played just now, which may take a round trip to prove. */
  requireReady(): Promise<void>;
  /** The same, by what is known already. */
  requireNoOutage(): Promise<void>;
  /** Resolves once `counted` shows all that has been told, however long an outage makes that. */
  caughtUp(): Promise<void>;
  /** Moves are played in the order given. Throws an `Outage` if the team master is away. */
  play<M extends Move>(move: M, params: MoveParams<M>): Promise<MoveResult<M>>;
  /** The same, but it sits out an outage. */
  tell<M extends Telling>(move: M, params: MoveParams<M>): Promise<MoveResult<M>>;
  /** Waits for work that tells the ledger something, unless it has an outage to sit out first. */
  unlessAway(work: Promise<unknown>): Promise<null>;
}

/** Called after the commit, for each intent whose shim should ask again. */
export type Wake = (intent: Intent) => void;

/** The team master cannot be had just now. */
export class Outage extends TetherError {
  readonly reason: string;

  constructor(url: string, why: string) {
    const reason = `the team master at ${url} is unreachable: ${why.replace(/\.$/, "")}`;
    const advice =
      "Nothing is coordinated without it. To work alone, unset TETHER_MASTER_URL or run `tether init --leave`.";
    super(`${reason}. ${advice}`, ExitCode.masterUnreachable);
    this.reason = reason;
  }
}
