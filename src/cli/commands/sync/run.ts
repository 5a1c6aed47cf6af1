// Syncs each chosen worktree in turn. One that cannot be synced stays as it is, and stops no other.
import { ExitCode, TetherError } from "../../../core/errors.ts";
import type { Intent } from "../../../intents/intent.ts";
import { followParents } from "../../../landing/sync/following.ts";
import type { Parent } from "../../../landing/sync/request.ts";
import { type RecordedSync, syncWorktree } from "../../../landing/sync/with-master.ts";
import type { MasterClient } from "../../../protocol/client.ts";
import type { Asker } from "../../../protocol/sync-operations.ts";
import { isWrapped, outerSession, refuseIfWrapped } from "../../../system/nesting.ts";
import { type Checkout, readCloneNow } from "../../named-work.ts";
import { type OutputOptions, print, printLines } from "../../views/output.ts";
import { describeSync, type SyncView, syncViewOf } from "../../views/sync-view.ts";
import { withMaster } from "../../with-master.ts";
import { chooseWorktrees, findParents } from "./choices.ts";

export interface SyncOptions extends OutputOptions {
  all?: boolean;
  with?: string[];
  dryRun?: boolean;
}

/** What the syncs of one command have in common. */
interface Order {
  baseBranch: string | null;
  add: Parent[];
  dryRun: boolean;
  asker: Asker | null;
}

export function run(names: string[], options: SyncOptions): Promise<void> {
  const { all = false, with: stackOn = [], dryRun = false } = options;
  if (all && names.length > 0) throw new TetherError("give ids and branches, or --all, but not both.");
  if (all || names.length > 0 || stackOn.length > 0)
    refuseIfWrapped(all ? "sync --all" : names.length > 0 ? "sync ID|BRANCH" : "sync --with");

  return withMaster(async (master, workspace) => {
    const clone = await readCloneNow(master, workspace, "sync");
    const { here, baseBranch, intents } = clone;
    const asker = isWrapped() ? agentIn(here, intents) : null;
    const chosen = await chooseWorktrees(clone, all ? "all" : names);
    const order = { baseBranch, add: await findParents(clone, stackOn), dryRun, asker };

    const views: SyncView[] = [];
    for (const each of chosen) {
      const result = await syncOne(master, each, order);
      views.push(syncViewOf(each, result, dryRun));
      if (!options.json) printLines(describeSync(each, result, dryRun));
    }
    print(options, views, () => (views.length > 0 ? [] : ["No worktree has work to sync."]));
    const outcomes = views.map(({ outcome }) => outcome);
    if (outcomes.includes("conflict")) process.exitCode = ExitCode.conflict;
    else if (outcomes.includes("blocked")) process.exitCode = ExitCode.usage;
  });
}

async function syncOne(
  master: MasterClient,
  { worktree, branch }: Checkout,
  { asker, ...order }: Order,
): Promise<RecordedSync> {
  const parents = await followParents(master, worktree, branch);
  if (parents.blockedBy) return { outcome: "blocked", reason: parents.blockedBy };
  return syncWorktree(
    master,
    {
      ...order,
      worktree,
      withBase: true,
      add: [...parents.add, ...order.add].filter(
        (parent) => parent.branch === null || parent.branch !== branch,
      ),
      // Taking work out is the user's decision.
      isDropped: (parent) => !asker && parents.isDropped(parent),
      onConflict: "change nothing",
    },
    asker,
  );
}

/** The agent that runs this command. It may sync the worktree that it is at work in, and no other. */
function agentIn(worktree: string, intents: Intent[]): Asker {
  const session = outerSession();
  const own = intents.find(
    (intent) => intent.session === session && intent.state === "active" && intent.worktree === worktree,
  );
  if (own) return { intent: own.id, session: own.session };
  throw new TetherError(
    "inside a wrapped command, `sync` is only for the worktree that the command is at work in. The user can run it in another terminal.",
  );
}
