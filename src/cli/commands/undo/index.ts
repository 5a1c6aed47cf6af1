import type { Command } from "commander";
import { ExitCode, TetherError } from "../../../core/errors.ts";
import { listSome, shortId } from "../../../core/text.ts";
import type { MasterClient } from "../../../protocol/client.ts";
import type { RestoredFile, RestoreView, SyncUndoing } from "../../../protocol/snapshot-views.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { requireConsent } from "../../consent.ts";
import { addJsonCommand } from "../../declarations.ts";
import { type OutputOptions, print, printLines } from "../../views/output.ts";
import { describeRestore, hasFailed, listRestoredFiles } from "../../views/restore-view.ts";
import { askWhileBusy, withMaster } from "../../with-master.ts";

export interface UndoOptions extends OutputOptions {
  yes?: boolean;
}

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "undo [branch-or-id]",
    "bring back erased work, or take back a sync or a landing",
    "undo",
  )
    .option("-y, --yes", "do not ask first")
    .action(undo);
}

function undo(name: string | undefined, options: UndoOptions): Promise<void> {
  refuseIfWrapped("undo");
  return withMaster(async (master, workspace) => {
    const chosen = name && (await (await import("./named.ts")).idToUndo(master, workspace, name));
    const { undoLandingIfMeant } = await import("./landing.ts");
    if (await undoLandingIfMeant(master, workspace, chosen, options)) return;
    let idPrefix = chosen;
    if (!options.yes) {
      const plan = await askWhileBusy(() => master.request("undo", { idPrefix, dryRun: true }));
      if ("token" in plan) return undoSync(master, plan, options);
      // Another loss may come while the user reads this one.
      idPrefix = plan.snapshot ?? undefined;
      if (plan.files.some(({ change }) => change !== "none")) {
        printLines([`This would restore, in ${plan.worktree}:`, ...listRestoredFiles(plan)], 2);
        await requireConsent();
      }
    }
    const done = await askWhileBusy(() => master.request("undo", { idPrefix, dryRun: false }));
    if ("token" in done) return undoSync(master, done, options);
    print(options, done, () =>
      done.files.length > 0
        ? describeRestore(done, "Restored")
        : ["There is nothing to restore: the files have all that."],
    );
    if (hasFailed(done)) process.exitCode = ExitCode.usage;
  });
}

async function undoSync(master: MasterClient, undoing: SyncUndoing, options: UndoOptions): Promise<void> {
  const { undoWorktreeSync } = await import("../../../landing/sync/with-master.ts");
  const { worktree, snapshot } = undoing;
  const attempt = async (dryRun: boolean): Promise<RestoreView> => {
    const result = await undoWorktreeSync(master, undoing, dryRun);
    if (result.outcome === "blocked") throw new TetherError(result.reason);
    if (result.outcome === "conflict") {
      const cause = `what has been done since in ${listSome(result.files, 3)} rests on that sync`;
      throw new TetherError(`nothing was changed, as ${cause}. Take that out first.`, ExitCode.conflict);
    }
    if (result.outcome === "up to date") return { worktree, snapshot, files: [], undo: null };
    const { files, created, removed, snapshot: undo } = result;
    const changeOf = (path: string): RestoredFile["change"] =>
      created.includes(path) ? "create" : removed.includes(path) ? "remove" : "change";
    return {
      worktree,
      snapshot,
      files: files.map((path) => ({ path, change: changeOf(path), how: "whole" })),
      undo,
    };
  };
  if (!options.yes) {
    const plan = await attempt(true);
    printLines(
      [`This would take back sync ${shortId(snapshot)}, in ${worktree}:`, ...listRestoredFiles(plan)],
      2,
    );
    await requireConsent();
  }
  const done = await attempt(false);
  print(options, done, () =>
    done.undo
      ? [
          `Took back sync ${shortId(snapshot)}, in ${worktree}:`,
          ...listRestoredFiles(done),
          `\`tether undo ${shortId(done.undo)}\` takes this back.`,
        ]
      : [`There is nothing to take back: ${worktree} has nothing of that sync.`],
  );
}
