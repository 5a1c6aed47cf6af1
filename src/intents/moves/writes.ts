// The moves that report what a finished tool call has written.

import { shortId, unique } from "../../core/text.ts";
import { editedPath, type Finding, isSamePlace } from "../change.ts";
import { addTrace, type Footprint } from "../footprint.ts";
import { colleagueOf, type Intent, isGranted } from "../intent.ts";
import { blindTrace } from "../trace.ts";
import { sharpenGist } from "../verdicts/gist.ts";
import { isWaived } from "../verdicts/waivers.ts";
import { alertFrom, nudgeWaiters, raiseAlerts } from "./alerts.ts";
import { isAuthor, plansToWrite } from "./authorship.ts";
import type { Board } from "./board.ts";
import type { Report } from "./schemas.ts";
import { settle } from "./settlement.ts";

const MAX_FOOTPRINTS = 2000;

type TracedWrite = Report["writes"][number];

/**
 * Adds a report to the footprints. Returns the writes that are this intent's doing, even those that claim
 * nothing.
 */
export function recordWrites(board: Board, id: string, { writes, over, branch }: Report): TracedWrite[] {
  const intent = board.find(id);
  if (!intent) return [];
  nudgeWaiters(board, id);
  const own = writes.filter((write) => isAuthor(intent, write, board));
  const footprints = own.reduce((known, write) => addWrite(intent, known, write), intent.footprints);
  const files = own
    .filter((write) => footprints.some((each) => isSamePlace(each, write)))
    .map(({ path }) => path);
  const undone = intent.footprints.filter((each) => !footprints.some((kept) => isSamePlace(kept, each)));
  const changedFiles = unique([...intent.changedFiles, ...files]).filter(
    (file) => !undone.some(({ path }) => path === file),
  );

  const pending = intent.pending.filter(({ call }) => !over.includes(call));
  const company = pending.some(({ unseenIn }) => unseenIn.length > 0) ? intent.company : [];
  const gists = files.length > 0 ? intent.gists.map((gist) => sharpenGist(gist, changedFiles)) : intent.gists;
  const formerBranch =
    branch !== intent.branch && footprints.length > 0 ? intent.branch : intent.formerBranch;
  // One that was released while its call ran has no claims to sharpen.
  board.put({
    ...intent,
    branch,
    changedFiles,
    ...(isGranted(intent) && { footprints, pending, company, gists, formerBranch }),
  });
  settle(board);
  return isGranted(intent) ? own : [];
}

/**
 * Records overlaps between edits that are made already. It is too late to hold anyone, so both sides are
 * told, and are not held over that file from now on.
 */
export function reportCollisions(board: Board, id: string, findings: Finding[]): void {
  for (const { intent: otherId, against, overlaps } of findings) {
    if (!board.find(otherId)) continue;
    for (const { severity, evidence, cause } of overlaps) {
      const [writer, other] = [board.get(id), board.get(otherId)];
      if (isWaived(writer, other, cause)) continue;
      if (severity === "notice" || against === "unmerged") {
        raiseAlerts(board, id, [alertFrom(colleagueOf(other), "conflict", evidence, cause)]);
        continue;
      }
      board.put(
        { ...writer, waivers: [...writer.waivers, { intent: otherId, cause }] },
        {
          event: "collide",
          actor: "master",
          message: `ran a command whose changes to ${editedPath(cause)} collide with ${shortId(otherId)}`,
        },
      );
      raiseAlerts(board, id, [alertFrom(colleagueOf(other), "collision", evidence, cause)]);
      const mirrored = `ran a command whose changes to ${editedPath(cause)} collide with this work`;
      raiseAlerts(board, otherId, [alertFrom(colleagueOf(writer), "collision", mirrored, cause)]);
    }
  }
  settle(board);
}

/**
 * Adds one write. A file that was dirty before never becomes a claim, though the plan may have claimed it.
 */
function addWrite(intent: Intent, footprints: Footprint[], write: TracedWrite): Footprint[] {
  const isKnown = footprints.some((footprint) => isSamePlace(footprint, write));
  if (!isKnown && footprints.length >= MAX_FOOTPRINTS) return footprints;
  if (write.kind !== "dirty" || isKnown) return addTrace(footprints, write);
  return plansToWrite(intent, write) ? addTrace(footprints, blindTrace(write, [])) : footprints;
}
