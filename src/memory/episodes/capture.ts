// Stores a session's events.
import type { EventBody } from "../../core/memory/event.ts";
import { unique } from "../../core/text.ts";
import { EventStore } from "../../store/event-store.ts";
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
  /** What commands were found to have written, until their events are stored. */
  private unclaimed: { command: string; files: string[] }[] = [];

  constructor(ledger: Ledger, sessionId: string) {
    this.ledger = ledger;
    this.sessionId = sessionId;
  }

  add(body: EventBody): void {
    const event = { sessionId: this.sessionId, at: Date.now(), body };
    this.ledger.addInOrder(event.at, (database) => new EventStore(database).add(event));
  }

  addTool({ id: ownId, at, failedByExit: _, ...use }: ToolUse): void {
    this.ledger.addInOrder(at, (database) => {
      const index = this.unclaimed.findIndex(({ command }) => command === use.shell);
      const found = index === -1 ? [] : this.unclaimed.splice(index, 1).flatMap(({ files }) => files);
      const body = { ...use, type: "tool", modified: unique([...use.modified, ...found]) } as const;
      new EventStore(database).add({ sessionId: this.sessionId, ownId, at, body });
    });
  }

  foundAfter(command: string, files: string[]): void {
    this.unclaimed = [...this.unclaimed, { command, files }].slice(-MOST_UNCLAIMED);
  }
}
