// The calls that have been allowed and not yet reported. The master finds what their commands write.
import type { WrittenEdit } from "../../intents/change.ts";
import { MAIN_AGENT } from "../checkpoints.ts";
import type { GuardedCall } from "./guarded-call.ts";

interface CollectedWrites {
  /** The announced edits that have been made. */
  writes: WrittenEdit[];
  /** The calls that will write nothing more. */
  over: string[];
  /** The one command that can have made the writes that were not announced. */
  command: string | undefined;
  /** Removes the drafts. Call it once the master has been told. */
  dispose(): void;
}

export class RunningCalls {
  private calls: GuardedCall[] = [];

  get isEmpty(): boolean {
    return this.calls.length === 0;
  }

  has(call: GuardedCall): boolean {
    return this.calls.includes(call);
  }

  /** Whether the main agent or a subagent, other than this one, has a command running. */
  hasCommandOfOtherThan(author: string = MAIN_AGENT): boolean {
    return this.calls.some((call) => call.author !== author && call.unseenIn.length > 0);
  }

  add(call: GuardedCall): void {
    this.calls.push(call);
  }

  /** Ends an author's reservations. They are let go when writes are next collected. */
  endReservationsOf(author: string): void {
    for (const call of this.calls) if (call.isReservation && call.author === author) call.giveUp();
  }

  /** What has been written since the last collection. Calls that are over, or have written all they will, are let go. */
  collectWrites(isOver: (call: GuardedCall) => boolean): CollectedWrites {
    const writes = this.calls.flatMap((call) => call.takeWrites()).map(({ write }) => write);
    const over = this.calls.filter((call) => isOver(call) || !call.hasMoreToWrite);
    const [firstUnseen, ...moreUnseen] = this.calls.filter(({ unseenIn }) => unseenIn.length > 0);
    this.calls = this.calls.filter((call) => !over.includes(call));
    return {
      writes,
      over: over.map(({ id }) => id),
      command: moreUnseen.length === 0 ? firstUnseen?.command : undefined,
      dispose() {
        for (const call of over) call.dispose();
      },
    };
  }
}
