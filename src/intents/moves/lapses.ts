// What a team master does about clones that it no longer hears from.

import { isSameFile, type WorktreeFile } from "../change.ts";
import { addEditFootprint } from "../footprint.ts";
import { atPath } from "../index/keys.ts";
import { asOther, type Intent, isGranted, isHeld, isLive, isUnmerged } from "../intent.ts";
import { leaveUnmerged, presumedWork } from "../intent-states.ts";
import { EXPIRED, hasExpired } from "../unmerged-work.ts";
import { applyWorkOutcome, cancelRequest, end } from "./endings.ts";
import type { IntentSet } from "./intent-set.ts";
import { addNotices, noticeFrom } from "./notices.ts";
import type { ChangeReport } from "./schemas.ts";
import { serveQueue } from "./serve-queue.ts";

const WHY = "its lease lapsed";

/** Ends the live intents of every site that holds no lease, and gives up finished work that is too old. */
export function sweepLapsed(intents: IntentSet, leasedSites: ReadonlySet<string>): void {
  const lapsed = intents.index
    .all()
    .filter(isLive)
    .filter(({ origin }) => !origin || !leasedSites.has(origin.site));
  // Waiters are cancelled first, so that nothing which one lapsed intent leaves is granted to another.
  for (const { id } of lapsed.filter(isHeld))
    cancelRequest(intents, id, WHY, { event: "lapse", actor: "master" });
  for (const intent of lapsed) {
    end(intents, intent.id, {
      ending: "lapsed",
      why: WHY,
      unmerged: isGranted(intent) ? presumedWork(intent) : [],
    });
    addNotices(intents, intent.id, [noticeFrom(asOther(intent), "lapse", WHY, String(intents.now))]);
  }
  for (const { id, ended } of intents.index.all().filter(isUnmerged)) {
    if (!hasExpired(ended?.at, intents.now)) continue;
    applyWorkOutcome(intents, id, EXPIRED);
  }
}

/**
 * Adds the writes of a report that comes after the lapse, because an outage kept it back or its command ran
 * on. Returns those that it adds.
 */
export function addLateWrites(
  intents: IntentSet,
  id: string,
  writes: ChangeReport["writes"],
): ChangeReport["writes"] {
  const intent = intents.find(id);
  if (intent?.ended?.ending !== "lapsed" || isLive(intent)) return [];
  // The lapse has forgotten who else was writing, so a file that is anyone's already stays theirs.
  const isKnown = (write: WorktreeFile): boolean =>
    intents.index
      .lookUp(atPath(write.path))
      .some(({ footprints }) => footprints.some((each) => isSameFile(each, write)));
  const late = writes.filter((write) => write.kind === "fresh" && !isKnown(write));
  if (late.length === 0) return [];
  const wrote: Intent = {
    ...intent,
    footprints: late.reduce(addEditFootprint, intent.footprints),
    hasChanges: true,
    // A review that began without these files is thereby out of date.
    ended: { ...intent.ended, at: intents.now },
  };
  intents.put(
    { ...leaveUnmerged(wrote, presumedWork(wrote)), alerts: intent.alerts },
    { event: "close", actor: "master", message: "reported changes after its lease had lapsed" },
  );
  serveQueue(intents);
  return late;
}
