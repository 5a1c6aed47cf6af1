// Fetches the notes that go with a prompt, and remembers which this conversation has had.
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../../system/logger.ts";
import type { buildContext } from "../recall/context.ts";
import type { Context } from "../recall/context-items.ts";
import type { MemoryWriter } from "./memory-writer.ts";

const DEADLINE_MS = 3000;

type Request = Omit<Parameters<typeof buildContext>[0], "database" | "alreadyShown">;

export class ConversationNotes {
  private readonly writer: MemoryWriter;
  private readonly log: Logger;
  private readonly alreadyShown = new Set<string>();

  constructor(writer: MemoryWriter, log: Logger) {
    this.writer = writer;
    this.log = log;
  }

  /**
   * The notes for a prompt, or nothing after a failure or the deadline. `request` is called once earlier writes are
   * made.
   */
  async fetch(request: () => Request): Promise<Context | undefined> {
    try {
      const context = await Promise.race([
        this.build(request),
        sleep(DEADLINE_MS, undefined, { ref: false }),
      ]);
      if (!context) throw new Error(`not ready in ${DEADLINE_MS} ms`);
      for (const { kind, ref, text } of context.items) this.alreadyShown.add(`${kind} ${ref} ${text}`);
      return context;
    } catch (error) {
      this.log.warn({ err: error }, "a prompt goes without its notes");
      return undefined;
    }
  }

  private async build(request: () => Request): Promise<Context> {
    const { writer, alreadyShown } = this;
    const [{ buildContext }] = await Promise.all([import("../recall/context.ts"), writer.caughtUp()]);
    return buildContext({ ...request(), database: writer.connection(), alreadyShown });
  }
}
