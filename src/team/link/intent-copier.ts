// Copies the clone's intents from a team master to its own database, as threads and stats read only that.
import type { Intent } from "../../intents/intent.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { Logger } from "../../system/logger.ts";
import type { TeamCopyStore } from "./team-copy-store.ts";

const MOST_ENTRIES = 1000;

/**
 * Copies in the background. Nothing here fails or is waited for: a copy that is missed is made with the next.
 */
export class IntentCopier {
  private readonly ledger: Ledger;
  private readonly store: TeamCopyStore;
  private readonly log: Logger;

  constructor(ledger: Ledger, store: TeamCopyStore, log: Logger) {
    this.ledger = ledger;
    this.store = store;
    this.log = log;
  }

  note(intent: Intent): void {
    this.copy(intent).catch(this.warn);
  }

  /** Copies every intent. Call it on each connection: intents may have lapsed or been released since. */
  catchUp(): void {
    for (const intent of this.ledger.counted) this.note(intent);
    this.copyEnded().catch(this.warn);
  }

  private async copy(intent: Intent): Promise<void> {
    const { ledger, store } = this;
    store.note(String(ledger.identity), intent);
    // Stats count only holds.
    if (store.isHeldInLog(intent.id) === (intent.state === "held")) return;
    store.noteLog(await ledger.log({ intent: intent.id, limit: MOST_ENTRIES }));
  }

  private async copyEnded(): Promise<void> {
    const { ledger, store } = this;
    for (const id of store.unfinished(String(ledger.identity)).filter((each) => !ledger.find(each))) {
      const [ended] = await ledger.intents({ countedOnly: false, idPrefix: id });
      if (ended && !ledger.find(id)) await this.copy(ended);
    }
  }

  private readonly warn = (error: unknown): void => this.log.warn({ err: error }, "an intent was not copied");
}
