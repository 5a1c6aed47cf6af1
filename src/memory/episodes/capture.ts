// Stores a session's events, as soon as they are heard of: its process may be killed at any moment.

import { unique } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import { EventStore } from "../sqlite/event-store.ts";
import type { CapturedEvent, EventBody } from "./event.ts";
import type { MemoryWriter } from "./memory-writer.ts";

const MOST_FOUND = 100;

export type FinishedCall = Omit<Extract<EventBody, { type: "tool" }>, "type"> & {
  id: string;
  at: number;
  /** Whether it failed by exiting with a status, and not by being refused or cut short. */
  failedByExit?: boolean;
};

export class Capture {
  private readonly writer: MemoryWriter;
  private readonly sessionId: string;
  /** Gates and replies that wait for the results that a transcript reports late, or until a later event is stored. */
  private readonly waiting = new Set<CapturedEvent>();
  /** The files that commands were found to have written, until their events have them. */
  private foundFiles: { command: string; files: string[] }[] = [];

  constructor(writer: MemoryWriter, sessionId: string) {
    this.writer = writer;
    this.sessionId = sessionId;
  }

  add(body: EventBody): void {
    const event = { sessionId: this.sessionId, at: Date.now(), body };
    if (body.type === "prompt" || body.type === "plan") {
      this.writer.addNow((database) => this.store(database, event));
      return;
    }
    this.waiting.add(event);
    this.writer.addInOrder(event.at, (database) => this.storeWaiting(database, event.at));
  }

  addTool({ id: ownId, at, failedByExit: _, ...use }: FinishedCall): void {
    const body = { ...use, type: "tool" as const };
    const event = { sessionId: this.sessionId, ownId, at, body };
    this.writer.add((database) => {
      body.modified = unique([...use.modified, ...this.takeFoundFiles(use.shell)]);
      this.store(database, event);
    });
    if (use.shell === undefined) return;
    this.writer.addInOrder(at, (database) => {
      const found = this.takeFoundFiles(use.shell);
      if (found.length > 0) new EventStore(database).addFoundFiles(event, found);
    });
  }

  foundAfter(command: string, files: string[]): void {
    this.foundFiles = [...this.foundFiles, { command, files }].slice(-MOST_FOUND);
  }

  private store(database: Database, event: CapturedEvent): void {
    this.storeWaiting(database, event.at);
    new EventStore(database).add(event);
  }

  private storeWaiting(database: Database, upTo: number): void {
    for (const event of this.waiting) {
      if (event.at > upTo) return;
      this.waiting.delete(event);
      new EventStore(database).add(event);
    }
  }

  private takeFoundFiles(shell: string | undefined): string[] {
    const index = this.foundFiles.findIndex(({ command }) => command === shell);
    return index === -1 ? [] : this.foundFiles.splice(index, 1).flatMap(({ files }) => files);
  }
}
