import type { Conflict, Handoff } from "../core/verdict.ts";
import type { Settings } from "../system/settings.ts";
import { holdTimedOut } from "./failures.ts";
import { describeEndOfHold } from "./user-messages.ts";

const HEADLESS_HOLD_TIMEOUT_MS = 1800_000;

/** Where somebody is watching, a hold has no limit unless they set one. */
export function holdTimeoutOf({ holdTimeoutMs }: Settings, { headless }: { headless: boolean }): number {
  return holdTimeoutMs ?? (headless ? HEADLESS_HOLD_TIMEOUT_MS : Number.POSITIVE_INFINITY);
}

export interface HoldDisplay {
  /** Called again whenever the master is asked, with the same conflicts or new ones. */
  show(intent: string, conflicts: Conflict[]): void;
  /** A wait that is no hold. */
  wait(message: string): void;
  clear(outcome?: string): void;
  /** Something that needs no answer. */
  note(message: string): void;
}

/** An intent's present wait, if it has one: what the user sees of it, and how long it may last. */
export class Hold {
  private readonly intent: string;
  private readonly display: HoldDisplay;
  private readonly timeoutMs: number;
  private held: { since: number; conflicts: Conflict[] } | undefined;
  private isShown = false;
  private hasTimedOut = false;

  constructor(intent: string, display: HoldDisplay, timeoutMs: number) {
    this.intent = intent;
    this.display = display;
    this.timeoutMs = timeoutMs;
  }

  /** Returns how much longer it may last, and throws if that is no time at all. */
  goOn(conflicts: Conflict[]): number {
    // A plan and its call wait side by side, and the second must not begin the hold afresh.
    if (this.hasTimedOut) throw holdTimedOut(conflicts, this.timeoutMs);
    this.held = { since: this.held?.since ?? performance.now(), conflicts };
    this.isShown = true;
    this.display.show(this.intent, conflicts);
    const timeLeft = this.held.since + this.timeoutMs - performance.now();
    this.hasTimedOut = timeLeft <= 0;
    if (this.hasTimedOut) throw holdTimedOut(conflicts, this.timeoutMs);
    return timeLeft;
  }

  awaitMaster(reason: string): void {
    this.isShown = true;
    if (!this.held) this.display.wait(reason);
  }

  /** `handoffs` are given if the wait ends in a continue. */
  end(handoffs?: Handoff[]): void {
    const { held } = this;
    if (this.isShown) this.display.clear(held && handoffs && describeEndOfHold(held.conflicts, handoffs));
    this.held = undefined;
    this.isShown = false;
  }
}
