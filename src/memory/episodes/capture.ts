// Stores a session's events, as soon as they are heard of: its process may be killed at any moment.

import { unique } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import { EventStore } from "../sqlite/event-store.ts";
import type { CapturedEvent, EventBody } from "./event.ts";
import type { Ledger } from "./ledger.ts";

const MOST_UNCLAIMED = 100;

export type ToolUse = Omit<Extract<EventBody, { type: "tool" }>, "type"> & {
  id: string;
  at: number;
  /** It failed by exiting with a status, not by being refused or cut short. */
  failedByExit?: boolean;
};

export class Capture {
  private readonly ledger: Ledger;
  private readonly sessionId: string;
  /** A gate or reply waits for the results that a transcript tells of late, or until a later event is stored. */
  private readonly held = new Set<CapturedEvent>();
  /** What commands were found to have written, until their events have it. */
  private unclaimed: { command: string; files: string[] }[] = [];

  constructor(ledger: Ledger, sessionId: string) {
    this.ledger = ledger;
    this.sessionId = sessionId;
  }

  add(body: EventBody): void {
    const event = { sessionId: this.sessionId, at: Date.now(), body };
    if (body.type === "prompt" || body.type === "plan") {
      this.ledger.addNow((database) => this.store(database, event));
      return;
    }
    this.held.add(event);
    this.ledger.addInOrder(event.at, (database) => this.storeHeld(database, event.at));
  }

  addTool({ id: ownId, at, failedByExit: _, ...use }: ToolUse): void {
    const body = { ...use, type: "tool" as const };
    const event = { sessionId: this.sessionId, ownId, at, body };
    this.ledger.add((database) => {
      body.modified = unique([...use.modified, ...this.claim(use.shell)]);
      this.store(database, event);
    });
    if (use.shell === undefined) return;
    this.ledger.addInOrder(at, (database) => {
      const found = this.claim(use.shell);
      if (found.length > 0) new EventStore(database).addFoundFiles(event, found);
    });
  }

  foundAfter(command: string, files: string[]): void {
    this.unclaimed = [...this.unclaimed, { command, files }].slice(-MOST_UNCLAIMED);
  }

  private store(database: Database, event: CapturedEvent): void {
    this.storeHeld(database, event.at);
    new EventStore(database).add(event);
  }

  private storeHeld(database: Database, upTo: number): void {
    for (const event of this.held) {
      if (event.at > upTo) return;
      this.held.delete(event);
      new EventStore(database).add(event);
    }
  }

  private claim(shell: string | undefined): string[] {
    const index = this.unclaimed.findIndex(({ command }) => command === shell);
    return index === -1 ? [] : this.unclaimed.splice(index, 1).flatMap(({ files }) => files);
  }
}
