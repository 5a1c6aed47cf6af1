// Ends intents, and follows what they leave behind until it lands.
import { explainFault } from "../../core/faults.ts";
import {
  awaitsInput,
  type Intent,
  isHeld,
  isLive,
  isUnmerged,
  type ProcessIdentity,
} from "../../intents/intent.ts";
import { presumedWork } from "../../intents/intent-states.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { UnmergedWork } from "../../intents/unmerged-work.ts";
import type { SessionEnding } from "../../intents/verdict.ts";
import type { Logger } from "../../system/logger.ts";
import { Serial } from "../../system/serial.ts";
import type { WatchedCalls } from "../snapshots/watched-calls.ts";
import type { FinishedWork } from "./finished-work.ts";

/** How often finished work is reviewed unasked. It also is whenever a verdict or a listing depends on it. */
const REVIEW_EVERY_MS = 30_000;
const REVIEW_WHEN_AWAITED_MS = 1000;

const LAPSES = {
  died: { ending: "interrupted", why: "its process died" },
  idled: { ending: "finished", why: "it stayed idle" },
  paused: { ending: "finished", why: "its user did not come back" },
} as const;

export interface LifecycleParts {
  ledger: Ledger;
  finishedWork: FinishedWork;
  calls: WatchedCalls;
  isAlive(owner: ProcessIdentity): boolean;
  /** Whether a worktree is half way through a sync, when nothing can be learnt from it. */
  isSyncing(worktree: string): boolean;
  log: Logger;
}

export class Lifecycle {
  /**
   * The machine's fault, if any, that keeps a lapse from being recorded, so that its waiters go on waiting.
   */
  fault: string | undefined;
  private readonly parts: LifecycleParts;
  /**
   * The intents whose sessions are ending. They must not be taken for dead while git is asked what they left.
   */
  private readonly leaving = new Set<string>();
  private readonly reviews = new Serial();
  private reviewedAt = 0;

  constructor(parts: LifecycleParts) {
    this.parts = parts;
  }

  async end(id: string, ending: SessionEnding): Promise<void> {
    const { ledger } = this.parts;
    this.leaving.add(id);
    try {
      await this.parts.calls.finishAll(id);
      await ledger.caughtUp();
      const intent = ledger.find(id);
      const unmerged = intent && isLive(intent) ? await this.leftBy(intent) : [];
      await ledger.tell("end", { intent: id, ending, why: "its session ended", unmerged });
    } finally {
      this.leaving.delete(id);
    }
  }

  async sweep(): Promise<void> {
    const { ledger } = this.parts;
    try {
      await this.endLapsed();
      this.fault = undefined;
    } catch (error) {
      this.fault = explainFault(error)?.message;
      throw error;
    }
    const isAwaited = ledger.counted.some(({ request }) =>
      request?.conflicts.some(({ activity }) => activity === "unmerged"),
    );
    if (ledger.now() - this.reviewedAt >= (isAwaited ? REVIEW_WHEN_AWAITED_MS : REVIEW_EVERY_MS))
      void this.review();
  }

  /** Resolves once finished work stands as git had it at some moment after this call. Never rejects. */
  review(): Promise<void> {
    const { ledger, finishedWork, log } = this.parts;
    this.reviewedAt = ledger.now();
    return this.reviews
      .run(async () => {
        const outcomes = await finishedWork.review(
          ledger.counted.filter(isUnmerged),
          ledger.now(),
          (intent) => this.parts.calls.settle(intent),
          (intent) => this.isBeingSynced(intent),
        );
        for (const [{ id, ended }, outcome] of outcomes) {
          await ledger.tell("fate", { intent: id, endedAt: ended?.at ?? null, fate: outcome });
        }
      })
      .catch((error) => log.error({ err: error }, "finished work could not be reviewed"));
  }

  /** Ends the intents whose shim has died or whose idle time or pause is up. */
  private async endLapsed(): Promise<void> {
    const { ledger } = this.parts;
    for (const intent of ledger.counted)
      if (this.lapseOf(intent) === "died") await this.parts.calls.finishAll(intent.id);
    // Waiters end first, so that a dead one is not granted what another dead intent leaves.
    const lapsed = ledger.counted
      .filter((intent) => this.lapseOf(intent))
      .sort((a, b) => Number(isHeld(b)) - Number(isHeld(a)));
    const left = await Promise.all(lapsed.map((intent) => this.leftBy(intent)));
    for (const [index, intent] of lapsed.entries()) {
      const { id, owner, idleUntil } = intent;
      const lapse = this.lapseOf(intent);
      const ending = { intent: id, unmerged: left[index] ?? [], ifStill: { owner, idleUntil } };
      if (lapse) await ledger.play("end", { ...ending, ...LAPSES[lapse] });
    }
  }

  private async leftBy(intent: Intent): Promise<UnmergedWork[]> {
    await this.parts.calls.settle(intent);
    if (this.isBeingSynced(intent)) return presumedWork(intent);
    const left = await this.parts.finishedWork.leftBy(intent);
    return this.isBeingSynced(intent) ? presumedWork(intent) : left;
  }

  private isBeingSynced({ footprints }: Intent): boolean {
    return footprints.some(({ worktree }) => this.parts.isSyncing(worktree));
  }

  private lapseOf(intent: Intent): keyof typeof LAPSES | undefined {
    if (!isLive(intent) || awaitsInput(intent) || this.leaving.has(intent.id)) return undefined;
    if (!this.parts.isAlive(intent.owner)) return "died";
    if (intent.idleUntil === null || intent.idleUntil > this.parts.ledger.now()) return undefined;
    return intent.pause ? "paused" : "idled";
  }
}
