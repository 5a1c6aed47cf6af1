// The notices that are left on an intent for its shim, and when to wake that shim.
import { isDeepStrictEqual } from "node:util";
import { truncate } from "../../core/text.ts";
import type { Intent } from "../intent.ts";
import type { EventNotice, OtherIntent } from "../verdict.ts";
import type { IntentSet } from "./intent-set.ts";

/** As much of the other's summary as is ever shown. Notices are kept until the intent ends, so each is small. */
const SUMMARY_LENGTH = 200;

/** A notice about `other`. Its id makes a reader hear of each `subject` only once from each intent. */
export function noticeFrom(
  other: OtherIntent,
  kind: EventNotice["kind"],
  evidence: string,
  subject: string,
): EventNotice {
  const summary = truncate(other.summary, SUMMARY_LENGTH);
  return { ...other, summary, id: `${other.intent} ${kind} ${subject}`, kind, evidence };
}

/** Leaves notices on the intent `reader`. They go with its next tool call. */
export function addNotices(intents: IntentSet, reader: string, notices: EventNotice[]): void {
  for (const notice of notices) {
    const intent = intents.get(reader);
    if (intent.alerts.some(({ id }) => id === notice.id)) continue;
    intents.put({ ...intent, alerts: [...intent.alerts, notice] });
  }
}

/** Has the calls that wait for `writer` compared again: its write may have been undone or never made. */
export function recheckWaiters(intents: IntentSet, writer: string): void {
  for (const { request, ...waiter } of intents.waitingFor(writer)) {
    if (request.change) intents.put({ ...waiter, request: { ...request, nudges: request.nudges + 1 } });
  }
}

/** Whether an intent has changed in a way that its shim should ask about. */
export function shouldWake(before: Intent | undefined, after: Intent): boolean {
  if (after.alerts.some(({ id }) => !before?.alerts.some((notice) => notice.id === id))) return true;
  if (!before?.request) return false;
  const { conflicts, nudges } = before.request;
  return nudges !== after.request?.nudges || !isDeepStrictEqual(conflicts, after.request.conflicts);
}
