import { ExitCode, TetherError } from "../../core/errors.ts";
import type { ForgottenPlan } from "../forgotten-plan.ts";
import type { Intent } from "../intent.ts";
import type { CoordinationStore } from "./coordination-store.ts";
import type { EventMove, Move, MoveParams, MoveResult } from "./schemas.ts";

/** Where the moves of a clone's intents are played: on its own database, or on a team master. */
export interface Ledger extends Omit<CoordinationStore, "transact" | "forget"> {
  /** Whether it is a team's: others can read it, and cannot read this clone's files. */
  readonly isShared: boolean;
  /**
   * A key that is equal for ledgers whose intents see each other as this clone's. Unknown until a team master
   * has been reached.
   */
  readonly identity: string | undefined;
  /** This clone's live and unmerged intents as of the last move, so that a glance at them costs nothing. */
  readonly counted: readonly Intent[];
  /** One of `counted`. */
  find(id: string): Intent | undefined;
  /** The time, by the clock that the intents' times are from. */
  now(): number;
  /** Throws unless moves can be played just now, which may take a round trip to prove. */
  requireReady(): Promise<void>;
  /** Throws if an outage is known already, with no round trip once the team master has been reached. */
  requireNoOutage(): Promise<void>;
  /** Resolves once `counted` shows every move given to `tell`, however long an outage makes that. */
  caughtUp(): Promise<void>;
  /** Plays a move, in the order given. Throws an `Outage` if the team master is unreachable. */
  play<M extends Move>(move: M, params: MoveParams<M>): Promise<MoveResult<M>>;
  /** Plays a move that reports an event. In an outage it waits, and does not throw. */
  tell<M extends EventMove>(move: M, params: MoveParams<M>): Promise<MoveResult<M>>;
  /** Blanks the plans of an intent that exists. Throws an `Outage` if the team master is unreachable. */
  forget(intent: string): Promise<ForgottenPlan>;
  /**
   * Waits for work that calls `tell`. In an outage it returns at once, and the work goes on behind it. `report` is
   * then stored until the work is done, so that a later master can do it if this one ends first.
   */
  waitUnlessOutage(work: Promise<unknown>, report?: WaitingReport): Promise<null>;
}

/** A move that reports an event, as it is kept through an outage. */
export interface WaitingReport {
  move: EventMove;
  /** The move's parameters, or what the master works them out from. */
  params: unknown;
}

/** Called after the commit, for each intent whose shim should ask again. */
export type Wake = (intent: Intent) => void;

/** The team master is unreachable just now. */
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
