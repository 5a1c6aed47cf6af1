import { TetherError } from "../../../core/errors.ts";
import { nearMiss } from "../../../core/spelling.ts";
import { shellWord, unique } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { pruneWorktrees, removeOnRequest, type Tidied } from "../../../landing/worktrees/prune.ts";
import { listOwnWorktrees, type OwnWorktree, worktreeNamed } from "../../../landing/worktrees/records.ts";
import { siteOf } from "../../../landing/worktrees/site.ts";
import { awaitReview } from "../../../protocol/work-requests.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { realDestination } from "../../../system/paths.ts";
import { findWorkspace } from "../../../system/workspace.ts";
import { findIdMeaning } from "../../names/meaning.ts";
import { sessionsOf } from "../../names/recorded.ts";
import { alignColumns, type OutputOptions, print } from "../../views/output.ts";
import { withMaster } from "../../with-master.ts";

export interface PruneOptions extends OutputOptions {
  dryRun?: boolean;
}

export async function list(options: OutputOptions): Promise<void> {
  const worktrees = await listOwnWorktrees(siteOf(await findWorkspace()));
  const rows = worktrees.map(({ name, branch, isRunning, port, root }) => [
    branch ?? `${name} (detached)`,
    isRunning ? "running" : "idle",
    String(port),
    root,
  ]);
  print(options, worktrees.map(viewOf), () =>
    rows.length > 0
      ? alignColumns([["BRANCH", "STATE", "PORT", "PATH"], ...rows])
      : ["There are no worktrees of tether's. `tether wrap -w NAME claude` makes one."],
  );
}

export async function path(name: string, options: OutputOptions): Promise<void> {
  const worktree = await requireNamed(await listOwnWorktrees(siteOf(await findWorkspace())), name);
  print(options, viewOf(worktree), () => [worktree.root]);
}

export async function remove(names: string[], options: OutputOptions): Promise<void> {
  refuseIfWrapped("worktree remove");
  const site = siteOf(await findWorkspace());
  const worktrees = await listOwnWorktrees(site);
  const chosen = unique(await Promise.all(names.map((name) => requireNamed(worktrees, name))));
  await noteLandings();
  const results = await removeOnRequest(site, chosen);
  print(options, results.map(outcomeViewOf), () => results.map((each) => describe(each, "removed")));
  if (results.some(({ worktree }) => worktree === "kept"))
    throw new TetherError(
      "not all were removed. Let what runs there end, commit or move what you want to keep, and try again.",
    );
}

export async function prune({ dryRun = false, ...options }: PruneOptions): Promise<void> {
  refuseIfWrapped("worktree prune");
  const site = siteOf(await findWorkspace());
  if (!dryRun) await noteLandings();
  const results = await pruneWorktrees(site, dryRun);
  const lines = results.map((each) => describe(each, dryRun ? "would remove" : "removed"));
  print(options, results.map(outcomeViewOf), () =>
    lines.length > 0 ? lines : ["There is nothing to prune."],
  );
}

/** Has the master see what has landed while the branches are still there to show it. */
function noteLandings(): Promise<void> {
  return withMaster(awaitReview);
}

async function requireNamed(worktrees: OwnWorktree[], name: string): Promise<OwnWorktree> {
  const found =
    worktreeNamed(worktrees, name) ??
    worktrees.find((each) => each.name === name) ??
    worktrees.find(({ root }) => name !== "" && root === realDestination(name)) ??
    (await worktreeOfId(worktrees, name));
  if (found) return found;
  const meant = nearMiss(
    name,
    worktrees.map((each) => each.branch ?? each.name),
  );
  throw new TetherError(
    `tether has made no worktree ${shellWord(name)}${meant ? ` (did you mean ${meant}?)` : ""}. Run \`tether worktree list\` to see those that it has.`,
  );
}

function worktreeOfId(worktrees: OwnWorktree[], name: string): Promise<OwnWorktree | undefined> {
  return withRecords(process.cwd(), (records) => {
    const meaning = findIdMeaning(records, name, { kinds: [] });
    const worktree = meaning && (meaning.worktree ?? sessionsOf(records, meaning)[0]?.worktree);
    return worktrees.find(({ root }) => root === worktree);
  });
}

function viewOf({ name, branch, root, port, isRunning }: OwnWorktree): object {
  return { name, branch, path: root, port, running: isRunning };
}

function outcomeViewOf({ whyKept, ...rest }: Tidied): object {
  return { ...rest, why_kept: whyKept };
}

function describe({ name, path, worktree, branch, whyKept }: Tidied, removed: string): string {
  if (worktree === "kept" || (worktree === "none" && branch === "kept"))
    return `${name}: kept, as ${whyKept}.`;
  if (worktree === "none") return `${name}: ${removed} the branch.`;
  if (branch === "removed") return `${name}: ${removed} ${path}, and the branch.`;
  return `${name}: ${removed} ${path}. The branch stays, as ${whyKept}.`;
}
