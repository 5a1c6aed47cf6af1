import type { ForgottenPlan } from "../../intents/forgotten-plan.ts";
import type { IntentLookup } from "../../intents/index/intent-index.ts";
import { type Intent, isCounted } from "../../intents/intent.ts";
import type { CoordinationStore } from "../../intents/moves/coordination-store.ts";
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
  /** The intents as the last move left them, and as a list once that is asked for. */
  private latest: { index: IntentLookup; list?: Intent[] };
  private readonly store: CoordinationStore;
  private readonly wake: Wake;

  static async open(store: CoordinationStore, wake: Wake): Promise<LocalLedger> {
    return new LocalLedger(store, wake, await readIndex(store));
  }

  private constructor(store: CoordinationStore, wake: Wake, index: IntentLookup) {
    this.store = store;
    this.wake = wake;
    this.latest = { index };
    ({ intents: this.intents, log: this.log, verifyLog: this.verifyLog } = store);
  }

  get counted(): readonly Intent[] {
    this.latest.list ??= this.latest.index.all();
    return this.latest.list;
  }

  find(id: string): Intent | undefined {
    const intent = this.latest.index.find(id);
    return intent && isCounted(intent) ? intent : undefined;
  }

  async requireReady(): Promise<void> {}

  async requireNoOutage(): Promise<void> {}

  async caughtUp(): Promise<void> {}

  async play<M extends Move>(move: M, params: MoveParams<M>): Promise<MoveResult<M>> {
    const { result, intents } = await playMove(this.store, this.caller, move, params);
    this.latest = { index: intents.index };
    for (const intent of intents.changed)
      if (shouldWake(intents.original(intent.id), intent)) this.wake(intent);
    return result;
  }

  async forget(intent: string): Promise<ForgottenPlan> {
    const forgotten = await this.store.forget(intent, this.caller);
    this.latest = { index: await readIndex(this.store) };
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

async function readIndex(store: CoordinationStore): Promise<IntentLookup> {
  return (await store.transact(undefined, (index) => ({ index, changed: [], entries: [] }))).index;
}
