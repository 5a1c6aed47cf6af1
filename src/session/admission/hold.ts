import type { Busy, Conflict, Handoff } from "../../intents/verdict.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { Settings } from "../../system/settings/settings.ts";
import { holdTimedOut, outageTimedOut } from "../failures.ts";
import { describeEndOfHold, describeOutage, describeStuckHold, END_OF_OUTAGE } from "../user-messages.ts";

const HEADLESS_HOLD_TIMEOUT_MS = 1800_000;
/** How often a held intent asks again. The master wakes it sooner, but may have hung, and files may change. */
const RECHECK_MS = 5000;
/** How often to ask in an outage. An intent that a team master has never heard of cannot be woken. */
const OUTAGE_RECHECK_MS = 500;

/** An answer of the master's that means "not yet". */
type Wait = Busy | { verdict: "hold"; conflicts: Conflict[]; fault?: string | undefined };

/** How long a hold may last. Where somebody is watching, it has no limit unless they set one. */
export function holdTimeoutOf({ holdTimeoutMs }: Settings, { headless }: { headless: boolean }): number {
  return holdTimeoutMs ?? (headless ? HEADLESS_HOLD_TIMEOUT_MS : Number.POSITIVE_INFINITY);
}

/** Where a hold is, if not in the clone that the session was started in. */
export interface HeldElsewhere {
  master: MasterClient;
  worktree: string;
}

/** Where the user is shown a wait. */
export interface HoldDisplay {
  /** Shows a hold. Called again whenever the master is asked, with the same conflicts or new ones. */
  show(intent: string, conflicts: Conflict[], remark?: string, elsewhere?: HeldElsewhere): void;
  /** Shows a wait that is no hold. */
  wait(message: string): void;
  clear(outcome?: string): void;
  /** Shows something that needs no answer. */
  note(message: string): void;
}

/** An intent's present wait, if it has one: what the user sees of it, and how long it may last. */
export class Hold {
  private readonly intent: string;
  private readonly display: HoldDisplay;
  private readonly timeoutMs: number;
  /** When a hold or an outage began. One that gives way to the other is still the same wait. */
  private since: number | undefined;
  private conflicts: Conflict[] | undefined;
  private showing: "hold" | "outage" | "busy" | undefined;
  private hasTimedOut = false;

  constructor(intent: string, display: HoldDisplay, timeoutMs: number) {
    this.intent = intent;
    this.display = display;
    this.timeoutMs = timeoutMs;
  }

  /**
   * Returns how long to pause before asking again, unless woken. Throws if the wait has had all its time. `remark` is a
   * sentence to show with a hold.
   */
  pauseAfter(answer: Wait, remark?: string): number {
    if (answer.verdict === "busy" && !answer.isOutage) {
      if (this.showing === "hold") return 0;
      this.turnTo("busy");
      this.display.wait(answer.reason);
      return 0;
    }
    // A plan and its call wait side by side, and the second must not begin the wait afresh.
    if (!this.hasTimedOut) this.show(answer, remark);
    this.since ??= performance.now();
    const timeLeft = this.since + this.timeoutMs - performance.now();
    this.hasTimedOut ||= timeLeft <= 0;
    const isHold = answer.verdict === "hold";
    if (!this.hasTimedOut) return Math.min(timeLeft, isHold ? RECHECK_MS : OUTAGE_RECHECK_MS);
    throw isHold
      ? holdTimedOut(answer.conflicts, this.timeoutMs)
      : outageTimedOut(answer.reason, this.timeoutMs);
  }

  /** Ends the wait. `handoffs` are given if it ends in a continue. */
  end(handoffs?: Handoff[]): void {
    const { conflicts, showing } = this;
    const afterOutage = showing === "outage" ? END_OF_OUTAGE : undefined;
    if (showing)
      this.display.clear(handoffs && (conflicts ? describeEndOfHold(conflicts, handoffs) : afterOutage));
    this.since = undefined;
    this.conflicts = undefined;
    this.showing = undefined;
    this.hasTimedOut = false;
  }

  /** Ends the wait of a waiter that has failed. If its time was up, so is that of any beside it, until `end`. */
  breakOff(): void {
    const { hasTimedOut } = this;
    this.end();
    this.hasTimedOut = hasTimedOut;
  }

  private show(answer: Wait, remark: string | undefined): void {
    this.turnTo(answer.verdict === "hold" ? "hold" : "outage");
    if (answer.verdict === "busy") this.display.wait(describeOutage(answer.reason));
    else {
      this.conflicts = answer.conflicts;
      this.display.show(this.intent, answer.conflicts, remark ?? describeStuckHold(answer.fault));
    }
  }

  /** Switches what is shown. A hold's keys would do nothing in an outage, so the two are never shown together. */
  private turnTo(kind: "hold" | "outage" | "busy"): void {
    const { showing } = this;
    if (showing === "outage" && kind !== "outage") this.display.clear(END_OF_OUTAGE);
    else if (showing && showing !== "outage" && kind === "outage") this.display.clear();
    this.showing = kind;
  }
}
