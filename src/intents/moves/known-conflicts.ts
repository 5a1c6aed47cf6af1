// Records the conflicts that have been written, tells both sides, and forgets them when they are over.

import { shortId, unique } from "../../core/text.ts";
import { editCause } from "../change.ts";
import { withThoseNaming } from "../index/keys.ts";
import { asOther, type Intent, isCounted } from "../intent.ts";
import type { FileConflict } from "../known-conflicts.ts";
import type { EventNotice } from "../verdict.ts";
import { hasTakenIn } from "../verdicts/taking-in.ts";
import type { IntentSet } from "./intent-set.ts";
import { addNotices, noticeFrom } from "./notices.ts";
import type { MoveParams } from "./schemas.ts";

/** Records a conflict that `id` has written, on both intents, and tells their agents and users once. */
export function recordConflict(
  intents: IntentSet,
  id: string,
  conflict: FileConflict,
  kind: "unmergeable" | "collision" = "unmergeable",
): void {
  const [writer, other] = [intents.get(id), intents.find(conflict.intent)];
  const { path, merge } = conflict;
  if (!other || !isCounted(other) || hasTakenIn(writer, other)) return;
  if (writer.knownConflicts.some((known) => known.intent === other.id && known.path === path)) return;

  const [how, outcome] = merge === "fails" ? ["git cannot merge with", "now"] : ["overlap", "may now"];
  const evidence = `has changes to ${path} that ${how} this work, so the two ${outcome} conflict`;
  const mirrored =
    kind === "collision"
      ? `ran a command whose changes to ${path} collide with this work, so the two ${outcome} conflict`
      : evidence;
  const record = (reader: Intent, about: Intent): Intent => ({
    ...reader,
    knownConflicts: [...reader.knownConflicts, { ...conflict, ...asOther(about) }],
  });
  const message =
    kind === "collision"
      ? `ran a command whose changes to ${path} collide with ${shortId(other.id)}`
      : `has written changes to ${path} that ${merge === "fails" ? "" : "may "}conflict with ${shortId(other.id)}`;
  intents.put(record(writer, other), { event: "collide", actor: "master", message });
  intents.put(record(other, writer));
  const subject = `${editCause(path)} ${intents.now}`;
  addNotices(intents, id, [noticeFrom(asOther(other), kind, evidence, subject)]);
  addNotices(intents, other.id, [noticeFrom(asOther(writer), kind, mirrored, subject)]);
}

/** Leaves a pair of intents only the conflicts in `files`, which git has just found not to merge. */
export function narrowConflicts(
  intents: IntentSet,
  { intent, other, files }: MoveParams<"stillConflicts">,
): void {
  keepConflicts(intents, intent, other, files);
  keepConflicts(intents, other, intent, files);
}

/** Forgets the conflicts with work that has landed or gone. Landed work is the base branch's to conflict with. */
export function dropEndedConflicts(intents: IntentSet): void {
  const changed = unique([...intents.unserved].map(({ id }) => id));
  for (const { id, knownConflicts } of intents.index.lookUp(withThoseNaming(changed))) {
    for (const { intent: otherId } of knownConflicts) {
      const other = intents.find(otherId);
      const isMutual = other && isCounted(other) && other.knownConflicts.some(({ intent }) => intent === id);
      if (!isMutual) keepConflicts(intents, id, otherId, []);
    }
  }
}

function keepConflicts(intents: IntentSet, id: string, otherId: string, files: string[]): void {
  const intent = intents.find(id);
  if (!intent?.knownConflicts.some((known) => known.intent === otherId)) return;
  const knownConflicts = intent.knownConflicts.flatMap((known) => {
    if (known.intent !== otherId) return known;
    return files.includes(known.path) ? { ...known, merge: "fails" as const } : [];
  });
  // An agent that has yet to hear of a conflict need not, once there is none.
  const isOver = (notice: EventNotice): boolean =>
    files.length === 0 && notice.kind === "unmergeable" && notice.intent === otherId;
  intents.put({ ...intent, knownConflicts, alerts: intent.alerts.filter((notice) => !isOver(notice)) });
}
