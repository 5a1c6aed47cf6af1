import { ExitCode, TetherError } from "../core/errors.ts";
import type { Busy } from "../intents/verdict.ts";
import { markPresent } from "../store/presence.ts";
import { tetherVersion } from "../system/installation.ts";
import { loadMembership, type Membership, ownName } from "../system/settings/team/membership.ts";
import { currentStateFolder } from "../system/state-folder.ts";
import { Wakeup } from "../system/wakeup.ts";
import type { Workspace } from "../system/workspace.ts";
import { ConnectionLost, HungUp } from "./connection.ts";
import {
  findOrStartMaster,
  type MasterConnection,
  requireNoSuspendedMaster,
  unreachable,
} from "./on-demand.ts";
import { PROTOCOL } from "./opening.ts";
import type { Operation, OperationParams, OperationResult } from "./operations.ts";

const MOST_BAD_ANSWERS = 3;
/**
 * How many hang-ups one request survives. A master that dies is soon replaced; the limit is for a request
 * that is itself what kills it.
 */
const MOST_HANG_UPS = 10;
const RECONNECT_MS = 500;

/** A `findTeam` for a command that only wants the clone's own master, whatever team it has joined. */
export const noTeam: typeof loadMembership = async () => undefined;

/** A link to the clone's master that survives the master: it reconnects, starting one if need be. */
export class MasterClient {
  /** Notified whenever a held intent should ask again. */
  readonly woken = new Wakeup();
  /** The team that it works through, if any. Known once it has connected. */
  team: Membership | undefined;
  /** How often the master has answered that it is still at work on a request. An outage is not counted. */
  busyAnswers = 0;
  private readonly workspace: Workspace;
  private readonly findTeam: typeof loadMembership;
  private membership: Promise<Membership | undefined> | undefined;
  private readonly listeners = new Map<string, () => void>();
  private reached: MasterConnection | undefined;
  private connecting: Promise<MasterConnection> | undefined;
  private reconnectTimer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(workspace: Workspace, findTeam = loadMembership) {
    this.workspace = workspace;
    this.findTeam = findTeam;
  }

  get isConnected(): boolean {
    return this.reached?.connection.isOpen ?? false;
  }

  onPush(intent: string, listener: () => void): void {
    this.listeners.set(intent, listener);
  }

  /** Sends a request. Throws a TetherError if no master gives a usable answer. */
  async request<O extends Operation>(op: O, params: OperationParams<O>): Promise<OperationResult<O>> {
    const answer = await this.withRetries(({ connection }) => connection.request(op, params));
    if (isStillAtWork(answer)) this.busyAnswers++;
    return answer;
  }

  connect(): Promise<OperationResult<"hello">> {
    return this.withRetries(async ({ master }) => master);
  }

  close(): void {
    this.closed = true;
    this.reached?.connection.close();
  }

  private async withRetries<T>(use: (reached: MasterConnection) => Promise<T>): Promise<T> {
    let hangUps = 0;
    let badAnswers = 0;
    for (;;) {
      try {
        return await use(await this.reach());
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        if (error instanceof HungUp) hangUps++;
        else badAnswers++;
        if (hangUps === MOST_HANG_UPS) throw unreachable(`it hung up on one request ${hangUps} times`);
        if (badAnswers === MOST_BAD_ANSWERS) throw unreachable(error.message);
      }
    }
  }

  private async reach(): Promise<MasterConnection> {
    if (this.closed) throw unreachable("this session has ended");
    if (this.reached?.connection.isOpen) return this.reached;
    this.connecting ??= this.reconnect().finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  private async reconnect(): Promise<MasterConnection> {
    const isFirstTry = this.membership === undefined;
    if (!isFirstTry) requireNoSuspendedMaster(this.workspace);
    // Read once, so that no later change of settings moves a running agent to another master.
    this.membership ??= this.findTeam(this.workspace);
    this.team = await this.membership;
    const find = (): Promise<MasterConnection> =>
      findOrStartMaster(this.workspace, (intent) => this.hear(intent));
    let reached = await find();
    if (reached.master.protocol < PROTOCOL) {
      reached.connection.close();
      const { retireMaster } = await import("./upgrade.ts");
      await retireMaster(this.workspace, reached.master.process);
      reached = await find();
    }
    const { connection, master } = reached;
    if (master.protocol !== PROTOCOL) {
      connection.close();
      throw new TetherError(
        `the running master is tether ${master.version} (protocol ${master.protocol}), and this is ` +
          `${tetherVersion()} (protocol ${PROTOCOL}). If tether has been upgraded, start this again. To keep to ` +
          "this release, run `tether master stop`; no intent is lost.",
        ExitCode.masterUnreachable,
      );
    }
    await connection.request("join", { user: ownName(this.workspace), team: this.team ?? null });
    if (this.closed) throw connection.close();
    this.reached = reached;
    return reached;
  }

  private hear(intent: string | undefined): void {
    this.woken.notify();
    if (intent) this.listeners.get(intent)?.();
    else if (!this.closed) this.outliveMaster();
  }

  private outliveMaster(): void {
    // The master may have gone because the state folder did, and the next must not take this process for dead.
    markPresent({ stateFolder: currentStateFolder(this.workspace) });
    this.reconnectForLease();
  }

  /** Reconnects even with nothing to ask, as only a local master renews the lease on a team master. */
  private reconnectForLease(): void {
    if (!this.team) return;
    const askAgain = (): void => {
      if (this.closed) return;
      for (const listener of this.listeners.values()) listener();
    };
    clearTimeout(this.reconnectTimer);
    this.reconnectTimer = setTimeout(askAgain, RECONNECT_MS).unref();
  }
}

function isStillAtWork(answer: unknown): boolean {
  const { verdict, isOutage } = (answer ?? {}) as Partial<Busy>;
  return verdict === "busy" && !isOutage;
}
