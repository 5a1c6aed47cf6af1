import { ExitCode, TetherError } from "../core/errors.ts";
import { tetherVersion } from "../system/installation.ts";
import { Wakeup } from "../system/wakeup.ts";
import type { Clone } from "../system/workspace.ts";
import { ConnectionLost } from "./connection.ts";
import { findOrStartMaster, type Reached, unreachable } from "./on-demand.ts";
import { type Operation, type Params, PROTOCOL, type Result } from "./protocol.ts";

const ATTEMPTS = 3;

/** A link to the clone's master that survives the master: it reconnects, starting one if need be. */
export class MasterClient {
  /** Notified whenever a held intent should ask again. */
  readonly woken = new Wakeup();
  private readonly clone: Clone;
  private readonly listeners = new Map<string, () => void>();
  private reached: Reached | undefined;
  private connecting: Promise<Reached> | undefined;
  private closed = false;

  constructor(clone: Clone) {
    this.clone = clone;
  }

  get isConnected(): boolean {
    return this.reached?.connection.isOpen ?? false;
  }

  onNews(intent: string, listener: () => void): void {
    this.listeners.set(intent, listener);
  }

  /** Throws a TetherError if no master gives a usable answer. */
  async request<O extends Operation>(op: O, params: Params<O>): Promise<Result<O>> {
    for (let attempt = 1; ; attempt++) {
      const { connection } = await this.reach();
      try {
        return await connection.request(op, params);
      } catch (error) {
        if (!(error instanceof ConnectionLost)) throw error;
        if (attempt === ATTEMPTS) throw unreachable(error.message);
      }
    }
  }

  async connect(): Promise<Result<"hello">> {
    return (await this.reach()).master;
  }

  close(): void {
    this.closed = true;
    this.reached?.connection.close();
  }

  private async reach(): Promise<Reached> {
    if (this.closed) throw unreachable("this session has ended");
    if (this.reached?.connection.isOpen) return this.reached;
    this.connecting ??= this.reconnect().finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  private async reconnect(): Promise<Reached> {
    refuseTeamMaster();
    this.reached = await findOrStartMaster(this.clone, (intent) => {
      this.woken.notify();
      if (intent) this.listeners.get(intent)?.();
    });
    const { connection, master } = this.reached;
    if (master.protocol === PROTOCOL) return this.reached;
    connection.close();
    throw new TetherError(
      `the running master is tether ${master.version} (protocol ${master.protocol}), and this is ` +
        `${tetherVersion()} (protocol ${PROTOCOL}). Run \`tether master stop\`; no intent is lost.`,
      ExitCode.masterUnreachable,
    );
  }
}

/** Falling back to the local master would leave the user believing that their team can see them. */
function refuseTeamMaster(): void {
  if (!process.env.TETHER_MASTER_URL) return;
  throw new TetherError(
    "TETHER_MASTER_URL is set, but this release cannot reach a team master. Unset it to coordinate on this machine.",
    ExitCode.masterUnreachable,
  );
}
