import type { Intent } from "../../intents/intent.ts";
import type { CoordinationStore } from "../../intents/moves/coordination-store.ts";
import type { ForgottenPlan } from "../../intents/moves/forgetting.ts";
import type { Caller } from "../../intents/moves/intent-set.ts";
import type { Ledger, Wake } from "../../intents/moves/ledger.ts";
import { playMove } from "../../intents/moves/moves.ts";
import { shouldWake } from "../../intents/moves/notices.ts";
import type { Move, MoveParams, MoveResult } from "../../intents/moves/schemas.ts";

/** Plays the moves on the clone's own database. */
export class LocalLedger implements Ledger {
  readonly isShared = false;
  readonly identity = "local";
  readonly now = Date.now;
  readonly tell = this.play;
  readonly intents: Ledger["intents"];
  readonly log: Ledger["log"];
  readonly verifyLog: Ledger["verifyLog"];
  /** What the log calls the user. */
  userName = "";
  counted: readonly Intent[];
  private readonly store: CoordinationStore;
  private readonly wake: Wake;

  static async open(store: CoordinationStore, wake: Wake): Promise<LocalLedger> {
    return new LocalLedger(store, wake, await store.intents({ countedOnly: true }));
  }

  private constructor(store: CoordinationStore, wake: Wake, counted: Intent[]) {
    this.store = store;
    this.wake = wake;
    this.counted = counted;
    ({ intents: this.intents, log: this.log, verifyLog: this.verifyLog } = store);
  }

  find(id: string): Intent | undefined {
    return this.counted.find((intent) => intent.id === id);
  }

  async requireReady(): Promise<void> {}

  async requireNoOutage(): Promise<void> {}

  async caughtUp(): Promise<void> {}

  async play<M extends Move>(move: M, params: MoveParams<M>): Promise<MoveResult<M>> {
    const { result, intents } = await playMove(this.store, this.caller, move, params);
    const woken = intents.changed.filter((intent) => shouldWake(this.find(intent.id), intent));
    this.counted = intents.counted;
    for (const intent of woken) this.wake(intent);
    return result;
  }

  async forget(intent: string): Promise<ForgottenPlan> {
    const forgotten = await this.store.forget(intent, this.caller);
    this.counted = await this.store.intents({ countedOnly: true });
    return forgotten;
  }

  async waitUnlessOutage(work: Promise<unknown>): Promise<null> {
    await work;
    return null;
  }

  private get caller(): Caller {
    return { name: this.userName, origin: null, isAdmin: true };
  }
}
