// The moves that report what a finished tool call has written.

import { shortId, unique } from "../../core/text.ts";
import { type ChangeConflict, editedPath, fileConflictsIn, isSameFile } from "../change.ts";
import { unreadFootprint } from "../edit-footprint.ts";
import { addEditFootprint, type Footprint } from "../footprint.ts";
import { asOther, type Intent, isGranted } from "../intent.ts";
import { plansToWrite } from "../losses/permission.ts";
import { sharpenGist } from "../verdicts/gist.ts";
import { isWaived } from "../verdicts/waivers.ts";
import type { IntentSet } from "./intent-set.ts";
import { recordConflict } from "./known-conflicts.ts";
import { addNotices, noticeFrom, recheckWaiters } from "./notices.ts";
import type { ChangeReport } from "./schemas.ts";
import { serveQueue } from "./serve-queue.ts";

const MAX_FOOTPRINTS = 2000;

type ReportedEdit = ChangeReport["writes"][number];

/** Adds a report to the footprints. Returns the writes that count, even if they claim nothing. */
export function recordWrites(
  intents: IntentSet,
  id: string,
  { writes, over, branch }: ChangeReport,
): ReportedEdit[] {
  const intent = intents.find(id);
  if (!intent) return [];
  recheckWaiters(intents, id);
  const footprints = writes.reduce((known, write) => addWrite(intent, known, write), intent.footprints);
  const files = writes.filter((write) => hasFootprint(footprints, write)).map(({ path }) => path);
  const undone = writes.filter(
    (write) => hasFootprint(intent.footprints, write) && !hasFootprint(footprints, write),
  );
  const changedFiles = unique([...intent.changedFiles, ...files]).filter(
    (file) => !undone.some(({ path }) => path === file),
  );

  const pending = intent.pending.filter(({ call }) => !over.includes(call));
  const gists = files.length > 0 ? intent.gists.map((gist) => sharpenGist(gist, changedFiles)) : intent.gists;
  const formerBranch =
    branch !== intent.branch && footprints.length > 0 ? intent.branch : intent.formerBranch;
  // One that was released while its call ran has no claims to sharpen.
  intents.put({
    ...intent,
    branch,
    changedFiles,
    ...(isGranted(intent) && { footprints, pending, gists, formerBranch }),
  });
  for (const conflict of intent.pending.flatMap(({ conflicts = [] }) => conflicts))
    if (writes.some(({ path }) => path === conflict.path)) recordConflict(intents, id, conflict);
  serveQueue(intents);
  return isGranted(intent) ? writes : [];
}

/**
 * Records overlaps between edits that are made already. It is too late to hold anyone, so both sides are
 * told, and are not held over that file from now on.
 */
export function recordLateOverlaps(intents: IntentSet, id: string, conflicts: ChangeConflict[]): void {
  for (const { intent: otherId, against, overlaps } of conflicts) {
    if (!intents.find(otherId)) continue;
    for (const overlap of overlaps) {
      const { severity, evidence, cause } = overlap;
      const [writer, other] = [intents.get(id), intents.get(otherId)];
      const waivers = [...writer.waivers, { intent: otherId, cause, isLate: true }];
      const [conflict] = fileConflictsIn([{ intent: otherId, against, overlaps: [overlap] }]);
      if (conflict) {
        const isCollision = severity === "hold" && against === "work" && !isWaived(writer, other, cause);
        if (isCollision) intents.put({ ...writer, waivers });
        recordConflict(intents, id, conflict, isCollision ? "collision" : "unmergeable");
      }
      if (conflict || isWaived(writer, other, cause)) continue;
      if (severity === "notice" || against === "unmerged") {
        addNotices(intents, id, [noticeFrom(asOther(other), "conflict", evidence, cause)]);
        continue;
      }
      intents.put(
        { ...writer, waivers },
        {
          event: "collide",
          actor: "master",
          message: `ran a command whose changes to ${editedPath(cause)} collide with ${shortId(otherId)}`,
        },
      );
      addNotices(intents, id, [noticeFrom(asOther(other), "collision", evidence, cause)]);
      const mirrored = `ran a command whose changes to ${editedPath(cause)} collide with this work`;
      addNotices(intents, otherId, [noticeFrom(asOther(writer), "collision", mirrored, cause)]);
    }
  }
  serveQueue(intents);
}

/**
 * Adds one write. A file that was dirty before never becomes a claim, though the plan may have claimed it.
 */
function addWrite(intent: Intent, footprints: Footprint[], write: ReportedEdit): Footprint[] {
  const isKnown = hasFootprint(footprints, write);
  if (!isKnown && footprints.length >= MAX_FOOTPRINTS) return footprints;
  if (write.kind !== "dirty" || isKnown) return addEditFootprint(footprints, write);
  return plansToWrite(intent, write) ? addEditFootprint(footprints, unreadFootprint(write, [])) : footprints;
}

function hasFootprint(footprints: Footprint[], write: ReportedEdit): boolean {
  return footprints.some((footprint) => isSameFile(footprint, write));
}
