// Puts what the queue has done in the log, once, however often it is reported.
import { redact } from "../../core/redaction.ts";
import { oneLine } from "../../core/text.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { MoveParams } from "../../intents/moves/schemas.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import { Serial } from "../../system/serial.ts";
import type { Lifecycle } from "./lifecycle.ts";

const ENTRIES_SEARCHED = 200;
const LONGEST_MESSAGE = 500;

export class Landings {
  private readonly ledger: Ledger;
  private readonly lifecycle: Lifecycle;
  private readonly reports = new Serial();

  constructor(ledger: Ledger, lifecycle: Lifecycle) {
    this.ledger = ledger;
    this.lifecycle = lifecycle;
  }

  record({ entries, ...report }: OperationParams<"landing">): Promise<null> {
    const message = oneLine(redact(report.message), LONGEST_MESSAGE);
    const moves = entries.flatMap(({ id, intents, ...entry }) =>
      (intents.length > 0 ? intents : [id]).map((intent) => ({
        ...report,
        ...entry,
        message,
        entry: id,
        intent,
      })),
    );
    return this.reports.run(async () => {
      await this.ledger.requireReady();
      // A review that began before the base branch was moved back may be about to call this work merged.
      if (report.event === "undo") await this.lifecycle.review();
      await Promise.all(moves.map((move) => this.playOnce(move)));
      const isLeftToGit = moves.some(({ intent }) => this.ledger.find(intent)?.unmerged.length);
      if (report.event !== "fail" && isLeftToGit) void this.lifecycle.review();
      return null;
    });
  }

  private async playOnce(move: MoveParams<"landing">): Promise<void> {
    const logged = await this.ledger.log({ intent: move.intent, limit: ENTRIES_SEARCHED });
    const isRepeat = logged.some(
      ({ event, detail }) =>
        event === move.event && detail.landing === move.landing && detail.entry === move.entry,
    );
    if (!isRepeat) await this.ledger.play("landing", move);
  }
}
