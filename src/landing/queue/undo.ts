// Taking a landing back: the base branch returns to where it was, and the branches that were removed come back.
import { TetherError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import { listBranches, tipsOnRemotes } from "../../system/git/base-branch.ts";
import { addBranchSettings } from "../../system/git/branch-settings.ts";
import { gitOutput } from "../../system/git/git.ts";
import { isAncestor } from "../../system/git/stacked-branches.ts";
import { reasonFor } from "../stops.ts";
import type { Entry, Landing } from "./entry.ts";
import type { Queue } from "./queue.ts";
import type { BaseBranch } from "./turn/base-branch.ts";

export interface UndoneLanding {
  landing: Landing;
  entries: Entry[];
  /** The branches that are made again. One whose name has been taken since gets the landing's id after it. */
  restored: string[];
}

/** Throws, with nothing changed, if it has been pushed or built on. */
export async function undoLanding(
  queue: Queue,
  id: string,
  { dryRun }: { dryRun: boolean },
): Promise<UndoneLanding> {
  let undone: UndoneLanding | undefined;
  await queue.ifFree(async () => {
    const landing = queue.store.findLanding(id);
    if (landing) undone = await undo(queue, landing, dryRun);
  });
  if (!undone) throw new TetherError("other work is landing just now. Undo once that has ended.");
  return undone;
}

async function undo(queue: Queue, landing: Landing, dryRun: boolean): Promise<UndoneLanding> {
  const { store } = queue;
  const base = queue.base(landing.baseBranch);
  const entries = store.landedBy(landing.id);
  const [tip, branches] = await Promise.all([base.tip(), listBranches(base.home)]);
  const objection = await objectionTo(queue, landing, entries, tip, tipsOnRemotes(branches, base.name));
  if (objection) throw new TetherError(`landing ${shortId(landing.id)} ${objection}`);

  const moveBack = (options: { dryRun: boolean }): Promise<void> =>
    base.move({ from: tip, to: landing.before, reason: "undo a landing" }, options).catch((error) => {
      throw new TetherError(`${base.name} has not moved, as ${reasonFor(error)}`);
    });
  await moveBack({ dryRun: true });
  const restored: string[] = [];
  for (const entry of entries) {
    const now = branches.get(`refs/heads/${entry.branch}`)?.commit;
    if (now && (await isAncestor(base.home, entry.tip, now))) continue;
    const name = now ? `${entry.branch}-${shortId(landing.id)}` : entry.branch;
    restored.push(name);
    if (!dryRun && !branches.has(`refs/heads/${name}`)) await restoreBranch(base, name, entry);
  }
  if (dryRun) return { landing, entries, restored };

  await moveBack({ dryRun });
  store.atomically(() => {
    store.saveLanding({ ...landing, isUndone: true });
    queue.settle(entries, { state: "undone", landing: landing.id });
  });
  await queue.tellMaster();
  return { landing, entries, restored };
}

/** The base branch may be back already, if an undo was killed just after it had moved. */
async function objectionTo(
  queue: Queue,
  { id, baseBranch, before, after, isPushed, isUndone }: Landing,
  entries: Entry[],
  tip: string,
  remoteTips: string[],
): Promise<string | undefined> {
  if (isUndone)
    return "has been undone already. To land its branches again, give their names to `tether land`.";
  if (before === after) return `did not move ${baseBranch}, so there is nothing to take back.`;
  const { home } = queue.base(baseBranch);
  const revert = `Take it back with \`git revert\`; ${baseBranch} was at ${before.slice(0, 12)} before it.`;
  const commits = entries.flatMap(({ standing }) =>
    standing.state === "landed" && standing.files.length > 0 ? standing.commit : [],
  );
  const onRemotes = await Promise.all(
    commits.flatMap((commit) => remoteTips.map((each) => isAncestor(home, commit, each))),
  );
  if (isPushed || onRemotes.includes(true)) return `has been pushed. ${revert}`;
  if (tip === after || tip === before) return undefined;
  const last = queue.store.lastStandingLanding();
  if (last && last.id !== id && last.after === tip)
    return `is not the last. Undo landing ${shortId(last.id)} first.`;
  return `is no longer the tip of ${baseBranch}. ${revert}`;
}

async function restoreBranch(
  { home }: BaseBranch,
  name: string,
  { tip, branchSettings }: Entry,
): Promise<void> {
  await gitOutput(home, ["update-ref", "-m", "undo a landing", `refs/heads/${name}`, tip, ""]);
  await addBranchSettings(home, name, branchSettings);
}
