// Fills the journal from the transcripts of a conversation and of its subagents.
import type { Journal } from "../../session/journal/journal.ts";
import type { Logger } from "../../system/logger.ts";
import { JsonlTail } from "../kit/jsonl-tail.ts";
import { recordedEventsIn } from "./recorded-events.ts";

/** When to read a subagent's transcript. A line is written a moment after its hook, and later on a busy machine. */
const REREAD_AFTER_MS = [300, 1000];

export class ClaudeRecorder {
  private readonly journal: Journal;
  private readonly log: Logger;
  private readonly subagents = new Map<string, JsonlTail>();
  private enteredAt = Date.now();

  constructor(journal: Journal, log: Logger) {
    this.journal = journal;
    this.log = log;
  }

  /**
   * Returns the reader for a new transcript's lines. Those from before now are history, as in the copy that a
   * fork makes.
   */
  enterTranscript(): (record: unknown) => void {
    this.enteredAt = Date.now();
    return this.readerSince(this.enteredAt, false);
  }

  /**
   * Reads a subagent's transcript, after a hook has shown it to be at work. Nothing else wakes its reader, so
   * an idle one costs nothing.
   */
  readSubagent(path: string): void {
    const onRecord = this.readerSince(this.enteredAt, true);
    const tail = this.subagents.get(path) ?? new JsonlTail({ path, offset: 0, onRecord, log: this.log });
    this.subagents.set(path, tail);
    for (const delay of REREAD_AFTER_MS) setTimeout(() => void tail.catchUp(), delay).unref();
  }

  async close(): Promise<void> {
    for (const tail of this.subagents.values()) await tail.catchUp().then(() => tail.close());
  }

  private readerSince(since: number, fromSubagent: boolean): (record: unknown) => void {
    return (record) => {
      for (const event of recordedEventsIn(record, fromSubagent))
        if (event.at >= since) this.journal.record(event);
    };
  }
}
