import { setImmediate } from "node:timers/promises";
import type { WebSocket } from "ws";
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { answerRequests, type HandlersOf } from "../../protocol/answering.ts";
import type { Member } from "../postgres/token-store.ts";
import { TEAM_PROTOCOL, type TeamOperations, type TeamPush, teamOperations } from "../protocol.ts";
import { EnteredLink } from "./entered-link.ts";
import type { Replica } from "./replica.ts";
import { authorize } from "./tokens.ts";

const GOING_AWAY = 1001;
const POLICY_VIOLATION = 1008;
const SERVICE_RESTART = 1012;

type Handlers = Partial<HandlersOf<TeamOperations>>;

/** One connection from a local master: `hello`, then `enter`, then anything else. */
export class ServedLink {
  readonly member: Member;
  readonly closed: Promise<void>;
  /** The repository that it has entered, if any. */
  repository: string | undefined;
  private readonly socket: WebSocket;
  private readonly replica: Replica;
  private handlers: Handlers = {};
  private underWay: Promise<unknown> = Promise.resolve();
  private isHeardFrom = true;

  constructor(socket: WebSocket, member: Member, replica: Replica) {
    this.socket = socket;
    this.member = member;
    this.replica = replica;
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    this.offer({ hello: this.hello });
    answerRequests(socket, {
      operations: teamOperations,
      handlers: () => this.handlers,
      explain: unexpected,
      log: replica.log.child({ member: member.name }),
    });
    for (const sign of ["pong", "message"]) {
      socket.on(sign, () => {
        this.isHeardFrom = true;
      });
    }
  }

  /** Pings the link, or drops it if nothing has come since the last ping. */
  ping(): void {
    if (this.isHeardFrom) this.socket.ping();
    else this.socket.terminate();
    this.isHeardFrom = false;
  }

  cutOff(): void {
    this.socket.close(POLICY_VIOLATION, "token revoked or narrowed");
  }

  /** Closes the link, once the request that is under way has its answer. */
  async finish(): Promise<void> {
    await this.underWay;
    await setImmediate();
    this.socket.close(GOING_AWAY, "shutting down");
    await this.closed;
  }

  private readonly hello: HandlersOf<TeamOperations>["hello"] = async ({ protocol, repository }) => {
    if (protocol === TEAM_PROTOCOL) {
      if (repository) await authorize(this.replica.database, this.member, repository);
      this.offer({ enter: this.enter });
    }
    const { name, isAdmin } = this.member;
    return { protocol: TEAM_PROTOCOL, version: this.replica.version, member: name, isAdmin };
  };

  private readonly enter: HandlersOf<TeamOperations>["enter"] = async (entry) => {
    const { database, repositories } = this.replica;
    await authorize(database, this.member, entry.repository);
    this.repository = entry.repository;
    const repository = repositories.use(entry.repository);
    const enteredLink = new EnteredLink(this.replica, repository, this.member, entry);
    const entered = await enteredLink.enter().catch((error) => {
      repositories.release(repository);
      throw error;
    });
    // Nothing since that transaction has waited for I/O, so no change has been passed on in between.
    const stopWatching = repository.watch(entered.site, {
      onChanged: (changed) => this.socket.send(JSON.stringify({ changed } satisfies TeamPush)),
      onGap: () => this.socket.close(SERVICE_RESTART, "the database was restarted"),
    });
    void this.closed.then(() => {
      stopWatching();
      repositories.release(repository);
    });
    this.offer(enteredLink.handlers);
    return entered;
  };

  private offer(handlers: Handlers): void {
    const tracked = Object.entries(handlers).map(([op, handle]) => [
      op,
      (params: never) => this.track(() => handle(params)),
    ]);
    this.handlers = Object.fromEntries(tracked);
  }

  private track(handle: () => Promise<unknown>): Promise<unknown> {
    if (this.replica.stop.aborted)
      throw new TetherError("this replica of the team master is shutting down.", ExitCode.masterUnreachable);
    const answer = handle();
    this.underWay = answer.catch(() => {});
    return answer;
  }
}

/** The error for a failure of our own. It is no outage: sending the request again would fail again. */
function unexpected(error: unknown): TetherError {
  return new TetherError(`the team master failed: ${messageOf(error).slice(0, 200)}. Its log says more.`);
}
