import { listSome, shortId } from "../../../core/text.ts";
import type { Landing } from "../../../landing/queue/entry.ts";
import { type Queue, withQueue } from "../../../landing/queue/queue.ts";
import { LandingRecorder } from "../../../landing/queue/turn/landing-recorder.ts";
import type { UndoneLanding } from "../../../landing/queue/undo.ts";
import type { MasterClient } from "../../../protocol/client.ts";
import type { Workspace } from "../../../system/workspace.ts";
import { requireConsent } from "../../consent.ts";
import { print, printLines } from "../../views/output.ts";
import type { UndoOptions } from "./index.ts";

const MOST_NAMED = 10;

/** Takes back the landing that the id names or, with none, the last one if nothing else has come since. Returns whether it did. */
export function undoLandingIfMeant(
  master: MasterClient,
  workspace: Workspace,
  idPrefix: string | undefined,
  options: UndoOptions,
): Promise<boolean> {
  return withQueue(workspace, master, async (queue) => {
    await queue.ifFree(() => new LandingRecorder(queue).recover());
    const landing = idPrefix === undefined ? await lastIfLatest(queue) : queue.store.findLanding(idPrefix);
    if (!landing) return false;
    const { undoLanding } = await import("../../../landing/queue/undo.ts");
    if (!options.yes) {
      printLines(describe(await undoLanding(queue, landing.id, { dryRun: true }), true), 2);
      await requireConsent();
    }
    const undone = await undoLanding(queue, landing.id, { dryRun: false });
    const { id, baseBranch, before } = undone.landing;
    const branches = undone.entries.map(({ branch }) => branch);
    const view = {
      landing: id,
      base_branch: baseBranch,
      commit: before,
      branches,
      restored: undone.restored,
    };
    print(options, view, () => describe(undone, false));
    return true;
  });
}

async function lastIfLatest({ store, master }: Queue): Promise<Landing | undefined> {
  const landing = store.lastStandingLanding();
  return landing && landing.at >= ((await master.request("lastUndoableAt", {})) ?? 0) ? landing : undefined;
}

function describe({ landing, entries, restored }: UndoneLanding, dryRun: boolean): string[] {
  const [took, is, are] = dryRun
    ? ["This would take", "would be", "would be"]
    : ["Took", "is", restored.length > 1 ? "are" : "is"];
  const branches = listSome(
    entries.map(({ branch }) => branch),
    MOST_NAMED,
  );
  return [
    `${took} back landing ${shortId(landing.id)}, of ${branches}.`,
    `  ${landing.baseBranch} ${is} at ${landing.before.slice(0, 12)} again.`,
    ...(restored.length > 0
      ? [
          `  ${listSome(restored, MOST_NAMED)} ${are} back, with no worktree. \`tether wrap -w NAME\` makes one.`,
        ]
      : []),
    ...(dryRun ? [] : ["`tether land NAME` lands a branch again."]),
  ];
}
