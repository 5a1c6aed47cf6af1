// The notices that are left on an intent for its shim, and when to wake that shim.
import { isDeepStrictEqual } from "node:util";
import { type Intent, isHeld } from "../intent.ts";
import type { Alert, Colleague } from "../verdict.ts";
import type { Board } from "./board.ts";

const MAX_ALERTS = 20;

/** A notice about `other`. Its id makes a reader hear of each `subject` only once from each intent. */
export function alertFrom(
  colleague: Colleague,
  kind: Alert["kind"],
  evidence: string,
  subject: string,
): Alert {
  return { ...colleague, id: `${colleague.intent} ${kind} ${subject}`, kind, evidence };
}

/** Leaves notices on the intent `reader`. They go with its next tool call. */
export function raiseAlerts(board: Board, reader: string, alerts: Alert[]): void {
  for (const alert of alerts) {
    const intent = board.get(reader);
    if (intent.alerts.some(({ id }) => id === alert.id)) continue;
    board.put({ ...intent, alerts: [...intent.alerts, alert].slice(-MAX_ALERTS) });
  }
}

/**
 * Has the calls that wait for `writer` compared again: the write that held them may have been undone or never
 * made.
 */
export function nudgeWaiters(board: Board, writer: string): void {
  for (const { request, ...waiter } of board.live.filter(isHeld)) {
    if (!request.change || !request.conflicts.some(({ intent }) => intent === writer)) continue;
    board.put({ ...waiter, request: { ...request, nudges: request.nudges + 1 } });
  }
}

/** Whether an intent has changed in a way that its shim should ask about. */
export function hasNews(before: Intent | undefined, after: Intent): boolean {
  if (after.alerts.some(({ id }) => !before?.alerts.some((alert) => alert.id === id))) return true;
  if (!before?.request) return false;
  const { conflicts, nudges } = before.request;
  return nudges !== after.request?.nudges || !isDeepStrictEqual(conflicts, after.request.conflicts);
}
