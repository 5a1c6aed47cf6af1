import type { MasterClient } from "../master/client.ts";
import type { Logger } from "../system/logger.ts";

export type Report = (master: MasterClient) => Promise<unknown>;

/** Tells the master what has happened, in order. No report allows anything, so a lost one is only logged. */
export class Reporter {
  private readonly master: MasterClient;
  private readonly log: Logger;
  private queue = Promise.resolve();

  constructor(master: MasterClient, log: Logger) {
    this.master = master;
    this.log = log;
  }

  /** Resolves when every report so far has been made, or could not be. */
  get done(): Promise<void> {
    return this.queue;
  }

  send(report: Report): Promise<void> {
    this.queue = this.queue
      .then(async () => {
        await report(this.master);
      })
      .catch((error) => this.log.warn({ err: error }, "the master was not told"));
    return this.queue;
  }
}
