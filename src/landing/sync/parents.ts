// Which work a branch may be stacked on, and where that work is.
import { shortId } from "../../core/text.ts";
import { flawOf, type Intent, isGranted, pauseOf } from "../../intents/intent.ts";
import { WAITING_FOR } from "../../intents/pause-wording.ts";
import { isInThisClone, placesOf } from "../../intents/work-places.ts";
import type { Parent } from "./request.ts";

/** An intent's work, as a parent for each worktree that it wrote in. A teammate's is their branch on `remote`. */
export function parentsOf(intent: Intent, remote = "origin"): Parent[] {
  return placesOf(intent).flatMap(({ worktree, branch, files }): Parent[] => {
    if (isInThisClone({ worktree })) return [{ intent: intent.id, worktree, branch, files }];
    return branch ? [{ intent: intent.id, worktree: null, branch: `${remote}/${branch}`, files }] : [];
  });
}

/** Why nothing may be stacked on an intent's work just now, with the command that frees whoever waits for it. */
export function whyNotStackable(intent: Intent): string | undefined {
  const fault = faultOf(intent);
  const id = shortId(intent.id);
  return (
    fault && `the work of ${intent.agent} ${id} ${fault}. To go on without it, run \`tether release ${id}\`.`
  );
}

/** What is wrong with an intent's work, to follow its name. */
export function faultOf(intent: Intent): string | undefined {
  const pause = pauseOf(intent);
  if (pause) return `may be half done, as that agent is ${WAITING_FOR[pause]}`;
  if (isGranted(intent) && intent.idleUntil === null) return "is still being written";
  const flaw = flawOf(intent);
  if (flaw === "unanswered")
    return "may be half done, as it ended on a question that its user did not answer";
  if (flaw === "interrupted") return "was stopped half way";
  if (flaw === "stashed") return "is in the stash, and can be taken once it is popped";
  return intent.gates === "failed" ? "has failed its gates" : undefined;
}
