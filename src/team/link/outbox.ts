// Sends a link's moves one at a time. One that reports an event waits out an outage, and keeps its place; one
// that asks for a verdict fails at once, as its caller has to be told why nothing happens.
import { TetherError } from "../../core/errors.ts";
import { Outage } from "../../intents/moves/ledger.ts";
import { MAX_TEAM_FRAME_BYTES } from "../protocol.ts";
import type { TeamLink } from "./link.ts";

/** How often one move is sent. One that brings down every connection must not keep the rest back for good. */
const MOST_SENDINGS = 10;
const LOOK_AGAIN_MS = 5000;
const FRAME_OVERHEAD_BYTES = 200;

interface QueuedMove {
  move: string;
  params: unknown;
  waitsOutOutage: boolean;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

export class Outbox {
  private readonly link: TeamLink;
  private waiting: QueuedMove[] = [];
  private isSending = false;
  private serial = 0;

  constructor(link: TeamLink) {
    this.link = link;
  }

  /**
   * Queues a move, and resolves to its answer: null if it had been played already, and that answer was lost.
   */
  send(move: string, params: unknown, { waitsOutOutage }: { waitsOutOutage: boolean }): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (Buffer.byteLength(JSON.stringify(params)) > MAX_TEAM_FRAME_BYTES - FRAME_OVERHEAD_BYTES) {
        const limit = `${MAX_TEAM_FRAME_BYTES / 2 ** 20} MB`;
        throw new TetherError(
          `this change takes over ${limit} to describe to the team. Make it in smaller parts.`,
        );
      }
      if (this.link.failure && !waitsOutOutage) throw this.link.failure;
      this.waiting.push({ move, params, waitsOutOutage, resolve, reject });
      if (!this.isSending) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.isSending = true;
    for (let queued = this.waiting.shift(); queued; queued = this.waiting.shift()) {
      await this.deliver(queued, ++this.serial).then(queued.resolve, queued.reject);
    }
    this.isSending = false;
  }

  private async deliver({ move, params, waitsOutOutage }: QueuedMove, serial: number): Promise<unknown> {
    const { link } = this;
    for (let sending = 1; ; sending++) {
      while (waitsOutOutage && link.failure instanceof Outage) {
        for (const queued of this.waiting) if (!queued.waitsOutOutage) queued.reject(link.failure);
        this.waiting = this.waiting.filter((queued) => queued.waitsOutOutage);
        await link.changed.next(LOOK_AGAIN_MS);
      }
      try {
        return (await link.request("play", { serial, move, params }))?.result ?? null;
      } catch (error) {
        if (!waitsOutOutage || !(error instanceof Outage) || sending === MOST_SENDINGS) throw error;
      }
    }
  }
}
