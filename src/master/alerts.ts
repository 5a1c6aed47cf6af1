import type { Alert } from "../core/verdict.ts";
import type { Board } from "./board.ts";

const MAX_ALERTS = 20;

/** Leaves word for an intent's next tool call, unless it has had word of this `subject` from that colleague. */
export function raiseAlert(board: Board, reader: string, alert: Omit<Alert, "id">, subject: string): boolean {
  const intent = board.get(reader);
  const id = `${alert.intent} ${alert.kind} ${subject}`;
  if (intent.alerts.some((earlier) => earlier.id === id)) return false;
  board.put({ ...intent, alerts: [...intent.alerts, { ...alert, id }].slice(-MAX_ALERTS) });
  return true;
}
