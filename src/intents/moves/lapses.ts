// What a team master does about clones that it no longer hears from.
import { isSamePlace, type Place } from "../change.ts";
import { addTrace } from "../footprint.ts";
import { colleagueOf, type Intent, isGranted, isHeld, isLive, isUnmerged } from "../intent.ts";
import { leaveUnmerged, presumedWork } from "../intent-states.ts";
import { EXPIRED, hasExpired } from "../unmerged-work.ts";
import { alertFrom, raiseAlerts } from "./alerts.ts";
import type { Board } from "./board.ts";
import { cancelRequest, end, meetFate } from "./endings.ts";
import type { Report } from "./schemas.ts";
import { settle } from "./settlement.ts";

const WHY = "its lease lapsed";

/** Ends the live intents of every site that holds no lease, and gives up finished work that is too old. */
export function sweepLapsed(board: Board, leasedSites: ReadonlySet<string>): void {
  const lapsed = board.live.filter(({ origin }) => !origin || !leasedSites.has(origin.site));
  // Waiters are cancelled first, so that nothing which one lapsed intent leaves is granted to another.
  for (const { id } of lapsed.filter(isHeld))
    cancelRequest(board, id, WHY, { event: "lapse", actor: "master" });
  for (const intent of lapsed) {
    end(board, intent.id, {
      ending: "lapsed",
      why: WHY,
      unmerged: isGranted(intent) ? presumedWork(intent) : [],
    });
    raiseAlerts(board, intent.id, [alertFrom(colleagueOf(intent), "lapse", WHY, String(board.now))]);
  }
  for (const { id, ended } of board.counted.filter(isUnmerged)) {
    if (!hasExpired(ended?.at, board.now)) continue;
    meetFate(board, id, EXPIRED);
  }
}

/**
 * Adds the writes of a report that comes after the lapse, because an outage kept it back or its command ran
 * on. Returns those that it adds.
 */
export function addLateWrites(board: Board, id: string, writes: Report["writes"]): Report["writes"] {
  const intent = board.find(id);
  if (intent?.ended?.ending !== "lapsed" || isLive(intent)) return [];
  // The lapse has forgotten who else was writing, so a file that is anyone's already stays theirs.
  const isKnown = (write: Place): boolean =>
    board.counted.some(({ footprints }) => footprints.some((each) => isSamePlace(each, write)));
  const late = writes.filter((write) => write.kind === "fresh" && !isKnown(write));
  if (late.length === 0) return [];
  const wrote: Intent = {
    ...intent,
    footprints: late.reduce(addTrace, intent.footprints),
    hasChanges: true,
    // A review that began without these files is thereby out of date.
    ended: { ...intent.ended, at: board.now },
  };
  board.put(
    { ...leaveUnmerged(wrote, presumedWork(wrote)), alerts: intent.alerts },
    { event: "close", actor: "master", message: "reported changes after its lease had lapsed" },
  );
  settle(board);
  return late;
}
