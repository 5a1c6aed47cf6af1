import { once } from "node:events";
import type { ToolEffect } from "../../session/checkpoints.ts";

/** What the dispatcher knows of one conversation or subagent: its reply, its calls, and what it has yet to be told. */
export class Speaker {
  /** The number of its model's latest reply. */
  reply: number;
  /** The reply in which the session ended this turn. */
  haltedIn: number | undefined;
  /** Whether it is in a turn, as far as `reply` events show. */
  isWorking = false;
  /** The calls that were allowed to change something and have not ended, by id. */
  readonly running = new Map<string, ToolEffect["kind"]>();

  private readonly waiting = new Set<Promise<unknown>>();
  private readonly notices: string[] = [];
  private turn = new AbortController();

  constructor(reply: number) {
    this.reply = reply;
  }

  get hasWaitingCalls(): boolean {
    return this.waiting.size > 0;
  }

  /** Whether the model was told to stop, and has replied again. */
  get ignoresHalt(): boolean {
    return this.reply > (this.haltedIn ?? this.reply);
  }

  /** Runs the wait of one call, which is cancelled by `signal` or by the end of the turn. */
  keepWaiting<T>(signal: AbortSignal, wait: (cancelled: AbortSignal) => Promise<T>): Promise<T> {
    const waiting = wait(AbortSignal.any([signal, this.turn.signal])).finally(() =>
      this.waiting.delete(waiting),
    );
    this.waiting.add(waiting);
    return waiting;
  }

  async keepWaitingUntilCancelled(signal: AbortSignal): Promise<void> {
    await this.keepWaiting(signal, async (cancelled) => cancelled.aborted || once(cancelled, "abort"));
  }

  /** Resolves once the calls that wait now have been answered. */
  async callsAnswered(): Promise<void> {
    await Promise.allSettled(this.waiting);
  }

  /** Ends the turn, and cancels the calls that are still waiting. */
  endTurn(): Promise<void> {
    this.isWorking = false;
    this.turn.abort();
    // A hook of the user's can still send it back to work.
    this.turn = new AbortController();
    return this.callsAnswered();
  }

  /** Keeps a notice until an answer can carry it to the model. */
  keepNotice(notice: string | undefined): void {
    if (notice) this.notices.push(notice);
  }

  /** `text`, after the notices that were kept. */
  withNotices(text = ""): string {
    return [...this.notices.splice(0), text].join("\n").trim();
  }
}
