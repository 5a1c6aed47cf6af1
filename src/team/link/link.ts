// A connection to a team master that comes back by itself, and renews its lease meanwhile.
import { v4 as uuid } from "uuid";
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import type { Intent } from "../../intents/intent.ts";
import { Outage } from "../../intents/moves/ledger.ts";
import { type Connection, ConnectionLost } from "../../protocol/connection.ts";
import type { ParamsOf, ResultOf } from "../../protocol/frames.ts";
import type { Logger } from "../../system/logger.ts";
import type { Membership } from "../../system/settings/team/membership.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { type TeamOperations, teamPushSchema } from "../protocol.ts";
import { connectToTeam } from "./greeting.ts";

const RENEWALS_PER_LEASE = 3;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

export type EnterResult = ResultOf<TeamOperations, "enter">;

export interface LinkParts {
  membership: Membership;
  cloneId: string;
  /** Called on every connection, before any of its pushes. */
  onEntry(entry: EnterResult): void;
  onPush(changed: Intent[]): void;
  onDown(): void;
  log: Logger;
}

export class TeamLink {
  /** Notified when it comes up, goes down, or fails to come up. */
  readonly changed = new Wakeup();
  /** Why it is down: an outage, or a refusal of the token. */
  failure: TetherError | undefined;
  private readonly parts: LinkParts;
  private readonly id = uuid();
  private readonly dropped = new Wakeup();
  private readonly closing = new AbortController();
  private connection: Connection<TeamOperations> | undefined;
  private connecting: Promise<void> | undefined;
  private leaseMs = 0;
  /** The database's clock less this machine's. */
  private skewMs = 0;

  constructor(parts: LinkParts) {
    this.parts = parts;
    this.failure = new Outage(parts.membership.url, "it has not answered yet");
    void this.keepUp();
  }

  now(): number {
    return Date.now() + this.skewMs;
  }

  /** Proves that the master answers just now, connecting afresh if need be. */
  async renew(): Promise<void> {
    try {
      this.skewMs = (await this.request("renew", {})).now - Date.now();
    } catch (error) {
      if (this.connection && !(error instanceof Outage)) this.drop(this.connection, messageOf(error));
      this.connecting ??= this.connect().finally(() => {
        this.connecting = undefined;
      });
      await this.connecting;
    }
  }

  async request<O extends keyof TeamOperations>(
    op: O,
    params: ParamsOf<TeamOperations, O>,
  ): Promise<ResultOf<TeamOperations, O>> {
    const { connection } = this;
    if (!connection) throw this.failure;
    try {
      return await connection.request(op, params);
    } catch (error) {
      const isOutage = error instanceof TetherError && error.exitCode === ExitCode.masterUnreachable;
      if (!isOutage && !(error instanceof ConnectionLost)) throw error;
      // Another replica may do better.
      throw this.drop(connection, messageOf(error));
    }
  }

  close(): void {
    this.closing.abort();
    this.connection?.close();
    this.connection = undefined;
    this.failure = new TetherError("the link to the team master was closed.", ExitCode.masterUnreachable);
    this.changed.notify();
  }

  private async keepUp(): Promise<void> {
    for (let retryMs = FIRST_RETRY_MS; !this.closing.signal.aborted; ) {
      await this.renew().catch(() => {});
      // At random, so that a fleet does not come back in step.
      const pauseMs = this.failure ? retryMs * (0.5 + Math.random() / 2) : this.leaseMs / RENEWALS_PER_LEASE;
      retryMs = this.failure ? Math.min(2 * retryMs, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
      await this.dropped.next(pauseMs, this.closing.signal);
    }
  }

  private async connect(): Promise<void> {
    const { membership, cloneId, onEntry, onPush, log } = this.parts;
    let connection: Connection<TeamOperations> | undefined;
    // A push can arrive in one read with the answer to `enter`, and be heard before it.
    let early: Intent[] | undefined = [];
    try {
      ({ connection } = await connectToTeam(membership, {
        onPush: (frame) => {
          const { changed } = teamPushSchema.parse(frame);
          if (early) early.push(...changed);
          else onPush(changed);
        },
        onLost: ({ message }) => void (connection && this.drop(connection, message)),
      }));
      const { repository, developer } = membership;
      const entry = await connection.request("enter", {
        repository,
        developer,
        clone: cloneId,
        link: this.id,
      });
      this.closing.signal.throwIfAborted();
      this.connection = connection;
      this.failure = undefined;
      this.leaseMs = entry.leaseMs;
      this.skewMs = entry.now - Date.now();
      onEntry(entry);
      onPush(early);
      early = undefined;
      log.info({ url: membership.url }, "the team master is reached");
    } catch (error) {
      connection?.close();
      const isFinal =
        error instanceof Outage || (error instanceof TetherError && error.exitCode === ExitCode.refused);
      this.failure = isFinal ? error : new Outage(membership.url, messageOf(error));
      throw this.failure;
    } finally {
      this.changed.notify();
    }
  }

  private drop(connection: Connection<TeamOperations>, why: string): Outage {
    const { membership, onDown, log } = this.parts;
    const outage = new Outage(membership.url, why);
    connection.close(why);
    if (connection !== this.connection) return outage;
    log.warn({ url: membership.url, why }, "the team master is lost");
    this.connection = undefined;
    this.failure = outage;
    onDown();
    this.changed.notify();
    this.dropped.notify();
    return outage;
  }
}
