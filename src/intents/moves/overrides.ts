// The moves by which a user overrides the master.
import { digestOf } from "../../core/digest.ts";
import { TetherError } from "../../core/errors.ts";
import {
  asOther,
  awaitsInput,
  type HeldIntent,
  handoffOf,
  type Intent,
  isGranted,
  isHeld,
  isLive,
  labelOf,
} from "../intent.ts";
import { finish, refuse } from "../intent-states.ts";
import type { Refusal } from "../verdict.ts";
import { needsUser } from "../verdicts/discard-rules.ts";
import { blockingOf } from "../verdicts/queue.ts";
import { baseInTheWay, baseVersion } from "../verdicts/taking-in.ts";
import { waiversFor } from "../verdicts/waivers.ts";
import { handOff } from "./endings.ts";
import type { IntentSet } from "./intent-set.ts";
import { addNotices, noticeFrom } from "./notices.ts";
import { conflictsEvent, grantRequest, serveQueue } from "./serve-queue.ts";

/** What a user goes by in overriding an intent. It differs in another state, in another hold, and behind other work. */
export function situationOf({ state, request }: Intent): string {
  if (!request) return state;
  const others = request.conflicts.map(({ intent }) => intent).sort();
  return `${state} ${digestOf([request.ticket, request.since, others]).slice(0, 16)}`;
}

/** A view is always a little behind the master, and an override must do what the view said that it would. */
export function requireSituation(intent: Intent, seen: string | undefined): void {
  if (seen === undefined || seen === situationOf(intent)) return;
  const now = isHeld(intent) && seen.startsWith("held") ? "in another hold" : intent.state;
  throw new TetherError(
    `${labelOf(intent)} has changed since it was shown, and is now ${now}. Nothing was done.`,
  );
}

export function allow(intents: IntentSet, intent: Intent): void {
  const held = requireHeld(intent);
  const blocking = blockingOf(held, intents.index);
  const waivers = blocking.flatMap((conflict) => waiversFor(held, conflict));
  const logEvent = conflictsEvent("allow", "user", "continues although", held.request.conflicts);
  // A handoff would turn the call back, and tell of work that is about to go.
  const discarded = blocking.filter(needsUser).map(({ other }) => handoffOf(other).id);
  const handoffs = held.handoffs.filter(({ id }) => !discarded.includes(id));
  const behind = baseInTheWay(held);
  const takenIn = behind ? [...held.takenIn, { version: baseVersion(behind), commit: null }] : held.takenIn;
  grantRequest(intents, { ...held, handoffs, takenIn, waivers: [...held.waivers, ...waivers] }, logEvent);
  if (behind)
    addNotices(intents, held.id, [
      noticeFrom(asOther(held), "behind", `${behind.branch} ${behind.evidence}`, behind.tip),
    ]);
  serveQueue(intents);
}

export function replan(intents: IntentSet, intent: Intent): void {
  const held = requireHeld(intent);
  const { conflicts } = held.request;
  const logEvent = conflictsEvent("replan", "user", "is asked for another plan, as", conflicts);
  intents.put(refuse(held, { verdict: "refuse", cause: "replan", conflicts }), logEvent);
  serveQueue(intents);
}

/** Ends the wait, and leaves the intent what it had before. */
export function cancelHold(intents: IntentSet, intent: Intent): void {
  const held = requireHeld(intent);
  intents.put(refuse(held, cancellationOf(held)), {
    event: "cancel",
    actor: "user",
    message: "gives up its wait",
  });
  serveQueue(intents);
}

export function release(intents: IntentSet, intent: Intent): void {
  if (intent.state !== "unmerged") requireLive(intent);
  const released: Intent = {
    ...finish(intent, "abandoned"),
    ended: { at: intents.now, ending: "interrupted" },
    refusal: isHeld(intent) ? cancellationOf(intent) : null,
  };
  intents.put(released, { event: "release", actor: "user", message: "gives up its claims" });
  if (isGranted(intent)) handOff(intents, released);
  serveQueue(intents);
}

/** Logs the order to stop, and no more: the claims stand until the process is really gone. */
export function noteStop(intents: IntentSet, intent: Intent, isRunning: boolean): void {
  if (!isRunning) requireLive(intent);
  const message = awaitsInput(intent) ? "gets no more input" : `ends process ${intent.owner.pid}`;
  intents.put(intent, { event: "stop", actor: "user", message });
}

function cancellationOf({ request }: HeldIntent): Refusal {
  return { verdict: "refuse", cause: "released", conflicts: request.conflicts };
}

function requireHeld(intent: Intent): HeldIntent {
  if (isHeld(intent)) return intent;
  throw new TetherError(
    `${labelOf(intent)} is ${intent.state}, not held. Run \`tether status\` to see who is waiting.`,
  );
}

function requireLive(intent: Intent): void {
  if (isLive(intent)) return;
  throw new TetherError(
    `${labelOf(intent)} is already ${intent.state}. Run \`tether status\` to see the live intents.`,
  );
}
