import type { Intent } from "../../intents/intent.ts";
import type { LossNotice } from "../../intents/losses/loss.ts";
import type { Pause } from "../../intents/pause.ts";
import type { Continue, EventNotice, Handoff, Refusal, SessionEnding } from "../../intents/verdict.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { SyncReport } from "../sync-messages.ts";
import type { GuardedCall } from "./guarded-call.ts";
import type { PlanList } from "./plans.ts";

export interface VerdictRequest {
  mayWait: boolean;
  /** The tool call that will run if the verdict is continue. Without one, the verdict is on the plan alone. */
  call?: GuardedCall;
  /** The agent is not waiting for the answer, so its tree must be left as it is. */
  isEarly?: boolean;
  signal: AbortSignal;
}

/** An intent as one master knows it. */
export interface IntentAtMaster {
  readonly id: string;
  readonly master: MasterClient;
  readonly worktree: string;
}

/** What a session asks and reports about an intent. `CloneIntent` does it in one clone, and `VisitingIntent` in all. */
export interface IntentRequests extends IntentAtMaster {
  readonly plans: PlanList;
  /** How many writes its calls have been seen to make in its own clone. */
  readonly writesFound: number;
  readonly losses: readonly LossNotice[];
  readonly syncs: readonly SyncReport[];
  /** The files in which a sync left a conflict that is still there. */
  unresolvedConflicts(): string[];
  /** Has the next verdict be on these plans. The same ones again get a fresh verdict, not the last refusal. */
  propose(plans: PlanList, cwd: string): void;
  /** Waits out any hold. Returns nothing on abort or an objection; throws if the master is lost or the hold times out. */
  verdict(request: VerdictRequest): Promise<Continue | Refusal | undefined>;
  /** An allowed call is about to run. Throws if no snapshot can be taken. It uses up any reservation of its author's. */
  begin(call: GuardedCall, verdict: Continue): Promise<void>;
  /** Every call that this author has made is over. */
  finishCalls(author: string): void;
  /** Every call is over. Resolves once what they wrote has been found. */
  finishAllCalls(): Promise<void>;
  reportGates(gates: Intent["gates"]): Promise<void>;
  /** Carries on with whatever an earlier process left under this id. Returns the ids of what its agent was told. */
  takeOver(signal: AbortSignal): Promise<string[]>;
  latestNotices(): Promise<EventNotice[]>;
  /** Gives up any wait, and keeps its claims. */
  cancel(): void;
  idle(releaseAfterMs: number, pause: Pause | null): void;
  /** Begins a pause that has no time limit, or with null ends it. */
  pause(pause: Pause | null): void;
  carryOn(): void;
  awaitInput(): Promise<void>;
  /** Resolves when the master has been told, or could not be. */
  end(ending: SessionEnding): Promise<void>;
}

/** A session's intent, in every clone that it writes in. */
export interface IntentClient extends IntentRequests {
  /** The intent with the master of this checkout, which may be another clone's. */
  inCheckout(checkout: string): IntentAtMaster;
  /** The intent that was given this handoff, whose master knows the rest of it. */
  recipientOf(handoff: Handoff): IntentAtMaster;
}
