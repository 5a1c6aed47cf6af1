// What stands in the way of removing a worktree: someone at work in it, or work that is nowhere else.

import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listSome, names, shellWord, shortId } from "../../core/text.ts";
import { inspectDatabase } from "../../store/database.ts";
import type { SessionRecord } from "../../store/record.ts";
import { SessionStore } from "../../store/session-store.ts";
import { namesIn } from "../../system/folders.ts";
import { git, gitOutput, records } from "../../system/git/git.ts";
import { currentBranch, textAfter } from "../../system/git/head.ts";
import { operationIn } from "../../system/git/operations.ts";
import { listSubmodules } from "../../system/git/submodules.ts";
import { type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { isCheckout, pathWithin } from "../../system/paths.ts";
import { listWorkingProcesses, type WorkingProcess } from "../../system/working-folders.ts";
import { databasePath } from "../../system/workspace.ts";
import { gitsWords } from "./add.ts";
import { ignoredWork } from "./ignored-files.ts";
import { commandsIn, isInPlace } from "./records.ts";
import type { Site } from "./site.ts";

/** With `dirty`, git runs nothing in a nested repository, whose config a sandboxed agent may have written. */
const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];
const WITH_IGNORED = ["--untracked-files=normal", "--ignored=matching"];
/** How long git may take to leave. The master and editors run it in a worktree for a moment now and then. */
const TIME_FOR_GIT_MS = 2000;

interface Occupants {
  processes: WorkingProcess[];
  runs: SessionRecord[];
  exceptPid: number | undefined;
}

/** Why each of these worktrees has to stay, if it has to. So does one about which there is any doubt. */
export async function reasonsToKeep(
  site: Site,
  worktrees: ListedWorktree[],
  exceptPid?: number,
): Promise<Map<ListedWorktree, string>> {
  const reasons = new Map<ListedWorktree, string>();
  if (worktrees.length === 0) return reasons;
  // Who is there comes first: what a process wrote just before it ended must be seen.
  const looking = processesIn(worktrees).then((processes) => ({
    processes,
    runs: waitingRuns(site),
    exceptPid,
  }));
  const checks = worktrees.map(async (each) => {
    const reason = await looking
      .then((occupants) => whoIsIn(site, each, occupants) ?? workIn(site, each))
      .catch((error) => `it could not be checked (${gitsWords(error)})`);
    if (reason) reasons.set(each, reason);
  });
  await Promise.all(checks);
  return reasons;
}

/** The processes that work in these worktrees, once any git among them has had time to end. */
export async function processesIn(worktrees: ListedWorktree[]): Promise<WorkingProcess[]> {
  const deadline = performance.now() + TIME_FOR_GIT_MS;
  let passing: Set<number> | undefined;
  for (;;) {
    const all = await listWorkingProcesses();
    const inside = all.filter(({ cwd }) => worktrees.some(({ root }) => pathWithin(root, cwd)));
    // A git that began since the first look is a later one of those brief visits.
    const gits = inside.filter(({ name, pid }) => name === "git" && (passing?.has(pid) ?? true));
    if (gits.length === 0 || performance.now() > deadline)
      return inside.filter((each) => each.name !== "git" || gits.includes(each));
    passing = new Set(gits.map(({ pid }) => pid));
    await sleep(20);
  }
}

/** The runs that wait for their user's answer, for which no process is there. */
function waitingRuns(site: Site): SessionRecord[] {
  if (!existsSync(databasePath(site))) return [];
  return inspectDatabase(databasePath(site), (database) => new SessionStore(database).waitingForAnswers());
}

function whoIsIn(
  site: Site,
  { root, gitFolder }: ListedWorktree,
  { processes, runs, exceptPid }: Occupants,
): string | undefined {
  const run = runs.find(({ worktree }) => worktree === root);
  if (run) return `the run ${shortId(run.id)} is waiting there for an answer`;
  const command = commandsIn(site, gitFolder).find(({ pid }) => pid !== exceptPid);
  if (command) return `a command is running in it (process ${command.pid})`;
  const other = processes.find(({ pid, cwd }) => pid !== exceptPid && pathWithin(root, cwd));
  return other && `${other.name} (process ${other.pid}) is working in it`;
}

/** Where a worktree is now, if it or the repository was moved without git's knowing. */
export function movedTo(site: Site, { root, gitFolder }: ListedWorktree): string | undefined {
  return [root, join(dirname(site.worktree), basename(root))].find((folder) => {
    const named = textAfter("gitdir: ", join(folder, ".git"));
    return named?.endsWith(`/worktrees/${basename(gitFolder)}`) && !existsSync(resolve(folder, named));
  });
}

async function workIn(site: Site, worktree: ListedWorktree): Promise<string | undefined> {
  const { root, gitFolder } = worktree;
  if (existsSync(join(gitFolder, "locked"))) return "it is locked";
  if (!isInPlace(worktree)) {
    const moved = movedTo(site, worktree);
    return moved
      ? `it has been moved, and needs \`git worktree repair ${shellWord(moved)}\``
      : looseCommits(worktree);
  }
  const isNeverFilled = !existsSync(join(gitFolder, "index")) && namesIn(root).length === 1;
  if (isNeverFilled) return undefined;
  const inner = listWorktrees(site.commonFolder).find(
    (each) => each.root !== root && pathWithin(root, each.root),
  );
  if (inner) return `the worktree ${inner.root} is inside it`;
  const operation = operationIn(root);
  if (operation) return `${operation.name} is under way in it`;
  const loose = (await currentBranch(root)) === null && (await looseCommits(worktree));
  if (loose) return loose;
  const submodules = await listSubmodules(root);
  const unsaved = await unsavedFilesIn(root, submodules);
  if (unsaved) return unsaved;
  for (const folder of submodules)
    if (!(await hasCommitsOf(join(site.worktree, folder), join(root, folder))))
      return `its submodule ${folder} has commits that the main checkout's lacks`;
  return undefined;
}

/** A clause that names files of a worktree, or of its submodules, which no commit has. Undefined if there are none. */
export async function unsavedFilesIn(root: string, submodules: string[]): Promise<string | undefined> {
  for (const folder of ["", ...submodules]) {
    const reason = await unsavedFiles(root, join(root, folder), submodules);
    if (reason) return reason;
  }
  return undefined;
}

async function looseCommits({ gitFolder }: ListedWorktree): Promise<string | undefined> {
  const query = names("rev-list -1 --ignore-missing HEAD --not --branches --tags --remotes --");
  const commit = await gitOutput(gitFolder, ["--git-dir=.", ...query]);
  return commit ? `its commit ${shortId(commit)} is on no branch` : undefined;
}

/** `checkout` is the worktree's root, or one of its `submodules`. */
async function unsavedFiles(
  root: string,
  checkout: string,
  submodules: string[],
): Promise<string | undefined> {
  const [status, index] = await Promise.all([
    gitOutput(checkout, ["-c", "core.fsmonitor=false", ...STATUS, ...WITH_IGNORED]).then(records),
    gitOutput(checkout, ["ls-files", "-v", "--stage", "-z"]).then(records),
  ]);
  const pathsOf = (entries: string[], kind: RegExp): string[] =>
    entries.flatMap((entry) =>
      kind.test(entry) ? relative(root, join(checkout, entry.replace(kind, ""))) : [],
    );
  const uncommitted = pathsOf(status, /^[^!]{2} /);
  if (uncommitted.length > 0) return `it has uncommitted changes: ${listSome(uncommitted, 3)}`;
  // Git does not look at a file that is marked skip-worktree or assume-unchanged.
  const unwatched = pathsOf(index, /^[a-zS] .*?\t/).filter((path) => existsSync(join(root, path)));
  if (unwatched.length > 0) return `git has been told not to look for changes in ${listSome(unwatched, 3)}`;
  const [nested] = pathsOf(index, /^. 160000 .*?\t/).filter(
    (path) => namesIn(join(root, path)).length > 0 && !submodules.includes(path),
  );
  if (nested) return `${nested} in it is a repository of its own`;
  const ignored = ignoredWork(root, pathsOf(status, /^!! /));
  return ignored.length > 0
    ? `it has ignored files that may be someone's work: ${listSome(ignored, 3)}`
    : undefined;
}

/** A worktree's submodule is a repository of its own, which goes with it. */
async function hasCommitsOf(survivor: string, submodule: string): Promise<boolean> {
  const input = await gitOutput(submodule, ["rev-parse", "HEAD", "--branches", "--glob=refs/stas[h]"]);
  return (
    isCheckout(survivor) && (await git(survivor, ["rev-list", "--no-walk", "--stdin"], { input })).code === 0
  );
}
