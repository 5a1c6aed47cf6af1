// What is left to do once an entry has left the queue. Each chore is noted on its entry until it is done, so that
// the next command makes up for one that a kill has cut short.
import type { MasterClient } from "../../protocol/client.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import { readBranchSettings } from "../../system/git/branch-settings.ts";
import { gitOutput } from "../../system/git/git.ts";
import { type Removal, removeLanded } from "../worktrees/remove.ts";
import { siteOf } from "../worktrees/site.ts";
import { listTrials, removeTrials } from "../worktrees/trial.ts";
import type { Entry } from "./entry.ts";
import type { Queue } from "./queue.ts";
import type { QueueStore } from "./store.ts";
import { describeStanding } from "./wording.ts";

/** Its reflog keeps the commits of removed branches for as long as git keeps any that a ref has been at. */
const REMOVED_TIPS = "refs/tether/removed";

/** Has what became of each entry logged. A master that cannot be reached is told later. */
export async function tellMaster(store: QueueStore, master: MasterClient): Promise<void> {
  const due = store.withChores().filter(({ chores }) => chores.includes("log"));
  const answers = await Promise.allSettled(due.map((entry) => master.request("landing", reportOf(entry))));
  store.atomically(() => {
    for (const [index, entry] of due.entries())
      if (answers[index]?.status === "fulfilled") finish(store, entry, "log");
  });
}

/**
 * Removes the worktrees and branches of this process's landed entries, and of those that nobody waits for. So too the
 * worktree in which a killed process ran gates.
 */
export async function cleanUp(queue: Queue): Promise<Map<string, Removal>> {
  const { store, workspace } = queue;
  const site = siteOf(workspace);
  if (listTrials(site).length > 0) await queue.ifFree(() => removeTrials(site));
  const isOurs = (entry: Entry): boolean => queue.isOwn(entry) || !queue.isAwaited(entry);
  const due = store.withChores().filter((entry) => entry.chores.includes("clean up") && isOurs(entry));
  const landed = await provenAmong(
    queue,
    due.filter(({ id, branch }) => store.latestOf(branch)?.id === id),
  );
  if (landed.length > 0) await keepForUndo(queue, landed);
  const removals =
    landed.length > 0
      ? await removeLanded(workspace, landed, { exceptPid: process.pid, keepsOnlyInstall: true })
      : new Map();
  store.atomically(() => {
    for (const entry of due) finish(store, entry, "clean up");
  });
  return removals;
}

/** The entries whose landing the base branch still has. A hook, or the user, may have moved it back. */
async function provenAmong(queue: Queue, entries: Entry[]): Promise<Entry[]> {
  const missing = new Set<string>();
  for (const name of new Set(entries.map(({ terms }) => terms.baseBranch))) {
    const commits = entries.flatMap((entry) => (entry.terms.baseBranch === name ? commitOf(entry) : []));
    const lacking = await gitOutput(queue.base(name).home, [
      "rev-list",
      ...commits,
      `^refs/heads/${name}`,
      "--",
    ]);
    for (const commit of lacking.split("\n")) missing.add(commit);
  }
  return entries.filter((entry) => !missing.has(commitOf(entry)));
}

async function keepForUndo(queue: Queue, entries: Entry[]): Promise<void> {
  const { store } = queue;
  const home = siteOf(queue.workspace).worktree;
  const input = entries.map(({ tip }) => `start\nupdate ${REMOVED_TIPS} ${tip}\ncommit\n`).join("");
  const [settings] = await Promise.all([
    readBranchSettings(home),
    gitOutput(home, ["update-ref", "--create-reflog", "-m", "landed", "--stdin"], { input }),
  ]);
  store.atomically(() => {
    for (const { id, branch } of entries)
      store.update(id, (entry) => ({
        ...entry,
        branchSettings: settings.get(branch) ?? entry.branchSettings,
      }));
  });
}

function reportOf({
  id,
  branch,
  intents,
  finishedAt,
  standing,
  terms: { baseBranch },
}: Entry): OperationParams<"landing"> {
  const landed = standing.state === "landed" ? standing : undefined;
  return {
    event: landed ? "land" : standing.state === "undone" ? "undo" : "fail",
    landing: "landing" in standing ? standing.landing : "",
    baseBranch,
    commit: landed?.commit ?? null,
    message: describeStanding(standing, baseBranch),
    entries: [{ id, branch, intents, ...(landed?.leftOut.length === 0 && { finishedAt }) }],
  };
}

function commitOf({ standing, tip }: Entry): string {
  return standing.state === "landed" ? standing.commit : tip;
}

function finish(store: QueueStore, { id, standing }: Entry, chore: Entry["chores"][number]): void {
  store.update(id, (entry) =>
    entry.standing.state === standing.state
      ? { ...entry, chores: entry.chores.filter((each) => each !== chore) }
      : entry,
  );
}
