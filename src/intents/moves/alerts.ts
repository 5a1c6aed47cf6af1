// Word that is left for an intent's shim.
import { isDeepStrictEqual } from "node:util";
import { type Intent, isHeld } from "../intent.ts";
import type { Alert, Colleague } from "../verdict.ts";
import type { Board } from "./board.ts";

const MAX_ALERTS = 20;

/** A reader hears of each `subject` once from each colleague. */
export function alertFrom(
  colleague: Colleague,
  kind: Alert["kind"],
  evidence: string,
  subject: string,
): Alert {
  return { ...colleague, id: `${colleague.intent} ${kind} ${subject}`, kind, evidence };
}

/** They go with the reader's next tool call. */
export function raiseAlerts(board: Board, reader: string, alerts: Alert[]): void {
  for (const alert of alerts) {
    const intent = board.get(reader);
    if (intent.alerts.some(({ id }) => id === alert.id)) continue;
    board.put({ ...intent, alerts: [...intent.alerts, alert].slice(-MAX_ALERTS) });
  }
}

/** A tool call is judged against files, and the write that held it may have been undone or never made. */
export function nudgeWaiters(board: Board, writer: string): void {
  for (const { request, ...waiter } of board.live.filter(isHeld)) {
    if (!request.change || !request.conflicts.some(({ intent }) => intent === writer)) continue;
    board.put({ ...waiter, request: { ...request, nudges: request.nudges + 1 } });
  }
}

/** Whether its shim should ask again. */
export function hasNews(before: Intent | undefined, after: Intent): boolean {
  if (after.alerts.some(({ id }) => !before?.alerts.some((alert) => alert.id === id))) return true;
  if (!before?.request) return false;
  const { conflicts, nudges } = before.request;
  return nudges !== after.request?.nudges || !isDeepStrictEqual(conflicts, after.request.conflicts);
}
