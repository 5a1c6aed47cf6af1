// The queue as `status` and the dashboard show it.
import { shellWord } from "../../core/text.ts";
import { type Intent, isCounted } from "../../intents/intent.ts";
import { hasExpired } from "../../intents/unmerged-work.ts";
import { isRunning } from "../../store/presence.ts";
import type { Database } from "../../store/sqlite.ts";
import { listBranches } from "../../system/git/base-branch.ts";
import { isAncestor, readStackedBranches } from "../../system/git/stacked-branches.ts";
import type { Workspace } from "../../system/workspace.ts";
import type { Entry, Standing } from "./entry.ts";
import { groupParentsFirst, isReady } from "./rules/order.ts";
import { READY } from "./rules/standing.ts";
import { QueueStore } from "./store.ts";
import { describeStanding, nextCommand } from "./wording.ts";

const MOST_LANDED = 20;

/** An entry in `--json` output and on the dashboard. These names are public: add to them, and never change one. */
export interface EntryView {
  id: string;
  branch: string;
  base_branch: string;
  intents: string[];
  /** Its place in the queue, from 1. Null once it has left. */
  position: number | null;
  state: Standing["state"];
  /** The state in words, to follow the branch's name. */
  description: string;
  /** The gate that is running or has failed, and that failure with its output. */
  gate: string | null;
  output: string | null;
  conflicts: string[];
  /** The command that takes it further. */
  next: string | null;
  updated_at: string;
}

export interface QueueReading {
  /** At least the live and unmerged ones. */
  intents: Intent[];
  /** The agents that can be resumed on rejected work. They are slow to load, and seldom needed. */
  agents(): Promise<readonly string[]>;
  /** Work that landed before this time is left out. */
  landedSince: number;
}

/** The entries in the queue, in its order; then those that left it and still need somebody; then the landed ones. */
export async function viewQueue(
  { workspace, database }: { workspace: Workspace; database: Database },
  { intents, agents, landedSince }: QueueReading,
): Promise<EntryView[]> {
  const store = new QueueStore(database);
  const { queued, unlanded, landed } = database.transaction(() => ({
    queued: store.queued(),
    unlanded: store.unlanded().filter((entry) => isOfInterest(entry, intents)),
    landed: store.lastLanded(MOST_LANDED).filter(({ at }) => at >= landedSince),
  }))();
  const known = unlanded.length > 0 ? await agents() : [];
  const agentOf = (entry: Entry): string | undefined =>
    intents.findLast(({ id, agent }) => entry.intents.includes(id) && known.includes(agent))?.agent;
  return [
    ...(await viewQueued(workspace, queued)),
    ...(await viewUnlanded(workspace, unlanded, agentOf)),
    ...landed.map((entry) => viewOf(entry)),
  ];
}

/** Work that has since been released, or merged by hand, needs nobody. */
function isOfInterest(entry: Entry, intents: Intent[]): boolean {
  if (entry.intents.length === 0) return !hasExpired(entry.at, Date.now());
  return intents.some((intent) => isCounted(intent) && entry.intents.includes(intent.id));
}

async function viewQueued(workspace: Workspace, stored: Entry[]): Promise<EntryView[]> {
  const queued = stored.map((entry) =>
    entry.standing.state === "testing" && !isRunning(workspace, entry.standing.runner)
      ? { ...entry, standing: READY }
      : entry,
  );
  const isMoving = queued.some(
    ({ standing, owner }) => standing.state === "testing" || (owner !== null && isRunning(workspace, owner)),
  );
  return (await parentsFirst(workspace, queued)).map((entry, index) => ({
    ...viewOf(entry),
    position: index + 1,
    ...(!isMoving &&
      isReady(entry) && {
        description: "waits, as the command that was landing it has ended",
        next: landCommand(entry),
      }),
  }));
}

async function parentsFirst({ worktree }: Workspace, queued: Entry[]): Promise<Entry[]> {
  if (queued.length < 2) return queued;
  const stacks = [...(await readStackedBranches(worktree))];
  const parents = new Map(
    stacks.map(([name, stack]) => [name, stack.parents.flatMap(({ branch }) => branch ?? [])]),
  );
  const order = groupParentsFirst(
    queued.map(({ branch }) => branch),
    parents,
  ).flat();
  return queued.toSorted((one, other) => order.indexOf(one.branch) - order.indexOf(other.branch));
}

async function viewUnlanded(
  { worktree }: Workspace,
  entries: Entry[],
  agentOf: (entry: Entry) => string | undefined,
): Promise<EntryView[]> {
  if (entries.length === 0) return [];
  const branches = await listBranches(worktree);
  const views: EntryView[] = [];
  for (const entry of entries) {
    const tip = branches.get(`refs/heads/${entry.branch}`)?.commit;
    if (!tip || (await isMergedByHand(worktree, entry, tip))) continue;
    const view = viewOf(entry, agentOf(entry));
    const description = `${view.description}, and has had commits since`;
    const hasChanged = tip !== entry.tip && view.state !== "blocked";
    views.push(hasChanged ? { ...view, description, next: landCommand(entry) } : view);
  }
  return views;
}

/** An intent says so itself, and its work may not be committed yet. */
async function isMergedByHand(cwd: string, { intents, terms }: Entry, tip: string): Promise<boolean> {
  return intents.length === 0 && isAncestor(cwd, tip, `refs/heads/${terms.baseBranch}`);
}

function viewOf(entry: Entry, agent?: string): EntryView {
  const { id, branch, intents, standing, terms, at } = entry;
  return {
    id,
    branch,
    base_branch: terms.baseBranch,
    intents,
    position: null,
    state: standing.state,
    description: describeStanding(standing, terms.baseBranch),
    gate: "gate" in standing ? standing.gate : null,
    output: "account" in standing ? standing.account : null,
    conflicts: standing.state === "conflict" ? standing.files : [],
    next: nextCommand(entry, agent),
    updated_at: new Date(at).toISOString(),
  };
}

function landCommand({ branch }: Entry): string {
  return `tether land ${shellWord(branch)}`;
}
