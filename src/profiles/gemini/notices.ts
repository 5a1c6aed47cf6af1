import { Wakeup } from "../../system/wakeup.ts";

const LONGEST_POLL_MS = 60_000;

/** The shim's status lines, as messages in Gemini's conversation. It has no status line, and none can be taken back. */
export class Notices {
  private readonly unsent: string[] = [];
  private readonly added = new Wakeup();
  private shown: string[] = [];
  private isWaiting = false;

  showStatus(lines: string[], isWaiting: boolean): void {
    if (this.isWaiting && !isWaiting) this.show("tether: no longer waiting");
    for (const line of lines) if (!this.shown.includes(line)) this.show(line);
    this.shown = lines;
    this.isWaiting = isWaiting;
  }

  show(message: string): void {
    this.unsent.push(message);
    this.added.notify();
  }

  /** Waits for a message. It is empty if none comes for a while. */
  async next(signal: AbortSignal): Promise<string> {
    if (this.unsent.length === 0) await this.added.next(LONGEST_POLL_MS, signal);
    return signal.aborted ? "" : this.unsent.splice(0).join("\n");
  }
}
