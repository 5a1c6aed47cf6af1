// Tells the master what an intent has done, in order, and collects what the master has to say back.
import type { LossNotice } from "../../intents/losses/loss.ts";
import type { Busy, EventNotice } from "../../intents/verdict.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { OperationParams, OperationResult } from "../../protocol/operations.ts";
import type { Logger } from "../../system/logger.ts";
import { Serial } from "../../system/serial.ts";
import { describeLossToUser } from "../loss-messages.ts";
import {
  describeCollision,
  describeKnownConflict,
  describeLapse,
  describeLeftBehind,
} from "../user-messages.ts";
import type { HoldDisplay } from "./hold.ts";

/** How long a call waits for the master's notices. Any that are later go with a later call. */
const ALERTS_TIMEOUT_MS = 2000;
/** How often the master may be busy with a snapshot, at under a second a time, before the user is shown why. */
const QUIET_BUSY_ANSWERS = 3;
const LAST_REPORT_TIMEOUT_MS = 5000;

export type ReportSender = (master: MasterClient) => Promise<unknown>;

type Changed = Exclude<OperationResult<"changed">, Busy>;

interface ReporterParts {
  master: MasterClient;
  display: HoldDisplay;
  editsAreSeen: boolean;
  log: Logger;
}

export class Reporter {
  /** The losses that the master has told of. */
  readonly losses: LossNotice[] = [];
  private readonly intent: string;
  private readonly parts: ReporterParts;
  private readonly undelivered: { writes: OperationParams<"changed">; onDelivered(answer: Changed): void }[] =
    [];
  private readonly reports = new Serial();
  private busyAnswers = 0;
  private notices: EventNotice[] = [];

  constructor(intent: string, parts: ReporterParts) {
    this.intent = intent;
    this.parts = parts;
    parts.master.onPush(intent, () => this.fetchAlerts());
  }

  /** Resolves when every report so far has been made, or could not be. */
  get done(): Promise<void> {
    return this.reports.done;
  }

  /** Queues a report. No report allows anything, so one that is lost is only logged. */
  send(report: ReportSender): Promise<void> {
    return this.reports.run(async () => {
      try {
        await report(this.parts.master);
      } catch (error) {
        this.parts.log.warn({ err: error }, "the master was not told");
      }
    });
  }

  /** Has a call's snapshot taken, after the reports so far, unless it is no longer `isRunning` by then. */
  beginCall(call: OperationParams<"begin">, isRunning: () => boolean): Promise<void> {
    const { master, display } = this.parts;
    return this.reports.run(async () => {
      let busyAnswers = 0;
      try {
        while (isRunning()) {
          const answer = await master.request("begin", call);
          if ("losses" in answer) return this.hearLosses(answer.losses);
          if (++busyAnswers > QUIET_BUSY_ANSWERS) display.wait(answer.reason);
        }
      } finally {
        if (busyAnswers > QUIET_BUSY_ANSWERS) display.clear();
      }
    });
  }

  /** Keeps writes until a master has had them, as others are judged against them. Call within a report. */
  keep(writes: OperationParams<"changed">, onDelivered: (answer: Changed) => void): void {
    this.undelivered.push({ writes, onDelivered });
  }

  deliverWrites(): void {
    void this.send(async (master) => {
      for (let next = this.undelivered[0]; next; next = this.undelivered[0]) {
        const answer = await master.request("changed", next.writes);
        if ("verdict" in answer) {
          this.busyAnswers++;
          continue;
        }
        this.hear(answer.alerts);
        this.hearLosses(answer.losses);
        this.undelivered.shift();
        next.onDelivered(answer);
      }
    });
  }

  /** The master's notices so far. It waits long only while the master is comparing the tree, and never fails. */
  async latestNotices(): Promise<EventNotice[]> {
    // A master that has started since the last request had no way to call.
    if (!this.parts.master.isConnected) this.fetchAlerts();
    await waitWhileBusy(this.done, () => this.busyAnswers, ALERTS_TIMEOUT_MS);
    return this.notices;
  }

  hear(notices: EventNotice[]): void {
    const unheard = notices.filter(({ id }) => !this.notices.some((known) => known.id === id));
    for (const notice of unheard) {
      if (notice.kind === "collision") this.parts.display.note(describeCollision(notice));
      if (notice.kind === "unmergeable") this.parts.display.note(describeKnownConflict(notice));
      if (notice.kind === "behind") this.parts.display.note(describeLeftBehind(notice));
      if (notice.kind === "lapse") this.parts.display.note(describeLapse(this.parts));
    }
    this.notices = notices;
  }

  private hearLosses(losses: LossNotice[]): void {
    for (const loss of losses) this.parts.display.note(describeLossToUser(loss));
    this.losses.push(...losses);
  }

  private fetchAlerts(): void {
    void this.send(async (master) => {
      const { alerts, losses } = await master.request("alerts", { intent: this.intent });
      this.hear(alerts);
      this.hearLosses(losses);
    });
  }
}

/**
 * Waits for a last report while the master is at work on it, as work that is not reported counts as stopped half way.
 * A silent master is not waited for long: it also notices that a process has gone.
 */
export function awaitLastReport(
  report: Promise<void>,
  master: Pick<MasterClient, "busyAnswers">,
): Promise<void> {
  return waitWhileBusy(report, () => master.busyAnswers, LAST_REPORT_TIMEOUT_MS);
}

/** Waits for a report, until `silenceMs` have passed in which the master gave no busy answer. */
function waitWhileBusy(report: Promise<void>, busyAnswers: () => number, silenceMs: number): Promise<void> {
  return new Promise((resolve, reject) => {
    let heard = busyAnswers();
    const timer = setInterval(() => {
      if (busyAnswers() === heard) {
        clearInterval(timer);
        resolve();
      }
      heard = busyAnswers();
    }, silenceMs).unref();
    report.then(resolve, reject).finally(() => clearInterval(timer));
  });
}
