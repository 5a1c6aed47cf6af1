// Readying a worktree, so that its tests can run at once. Each step may be run again after a kill or a failure.
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, TetherError } from "../../../core/errors.ts";
import { isExecutableFile } from "../../../system/executable.ts";
import { gitOutput, withoutLocatingVariables } from "../../../system/git/git.ts";
import type { ListedWorktree } from "../../../system/git/worktree-list.ts";
import {
  amendWorktreeRecord,
  portVariable,
  readWorktreeRecord,
} from "../../../system/git/worktree-record.ts";
import { loadSettings, SETTINGS_FILE } from "../../../system/settings/settings.ts";
import { run } from "../../../system/subprocess.ts";
import { GIT_TIMEOUT_MS } from "../../git/repository.ts";
import { gitsWords } from "../add.ts";
import { notingIgnoredFiles } from "../ignored-files.ts";
import { processesIn } from "../keeping.ts";
import { type Site, withLock } from "../site.ts";
import { copyIncluded } from "./included.ts";
import { cloneNodeModules, describeMissing } from "./node-modules.ts";
import { listProjects, type Project } from "./projects.ts";
import { runSetup, type SetupOptions, UNTRUSTED_SETUP } from "./setup.ts";
import { checkOutSubmodules } from "./submodules.ts";

/** How the user hears of readying. */
export interface Progress {
  /** What is being done now. */
  doing(what: string): void;
  /** A sentence that stays. */
  note(message: string): void;
}

/**
 * Does whatever the worktree still needs. Throws, with the worktree kept for another try, if a step fails. Under a
 * sandbox's policy, the post-checkout hook is not run.
 */
export function readyWorktree(
  site: Site,
  worktree: ListedWorktree,
  progress: Progress,
  options: SetupOptions = {},
): Promise<void> {
  const { root, gitFolder } = worktree;
  const ready = async (): Promise<void> => {
    const { isFilled, isSetUp } = readWorktreeRecord(gitFolder) ?? {};
    const projects = isFilled ? [] : await fill(site, worktree, progress, options);
    amendWorktreeRecord(gitFolder, { isFilled: true, settingsFile: await borrowedSettingsFile(site, root) });
    if (!isSetUp) await setUp(site, worktree, progress, options);
    for (const note of describeMissing(site, root, projects)) progress.note(note);
  };
  const onWait = (): void => progress.doing("waiting for another command to ready the worktree");
  return withLock(join(gitFolder, "tether-readying.lock"), ready, onWait).catch((error) => {
    if (error instanceof TetherError) throw error;
    throw unfinished(`${root} could not be readied: ${gitsWords(error)}.`);
  });
}

/** Puts the files in place, and returns the projects among them. */
async function fill(
  site: Site,
  worktree: ListedWorktree,
  progress: Progress,
  { policy }: SetupOptions,
): Promise<Project[]> {
  const { root } = worktree;
  progress.doing("checking the files out");
  await checkOut(worktree);
  const projects = await listProjects(root);
  progress.doing("copying dependencies");
  const notes = [
    ...(await checkOutSubmodules(site, root, { resets: false })),
    ...(await copyIncluded(site, root)),
    ...(await cloneNodeModules(site, root, projects)),
    ...(policy ? [] : await runCheckoutHook(root)),
  ];
  for (const note of notes) progress.note(note);
  return projects;
}

/** Git writes the index last, so a worktree that has one has its files, and perhaps someone's changes to them. */
async function checkOut(worktree: ListedWorktree): Promise<void> {
  const index = join(worktree.gitFolder, "index");
  if (existsSync(`${index}.lock`) && !existsSync(index)) {
    // The git of a killed command lives on, unless it was killed too.
    const isAtWork = (await processesIn([worktree])).some(({ name }) => name === "git");
    if (isAtWork) throw new Error("git is still checking its files out");
    rmSync(`${index}.lock`, { force: true });
  }
  if (existsSync(index)) return;
  const args = ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"];
  await gitOutput(worktree.root, args, { timeoutMs: GIT_TIMEOUT_MS });
}

/** Runs the user's post-checkout hook as `git worktree add` would. `git hook run` needs git 2.36. */
async function runCheckoutHook(root: string): Promise<string[]> {
  const answer = await gitOutput(root, ["rev-parse", "HEAD", "--git-path", "hooks/post-checkout"]);
  const [head = "", path = ""] = answer.split("\n");
  const hook = resolve(root, path);
  if (!isExecutableFile(hook)) return [];
  const command = { file: hook, args: ["0".repeat(head.length), head, "1"] };
  const env = { ...withoutLocatingVariables(process.env), ...portVariable(root), PWD: root };
  const { code, stderr } = await notingIgnoredFiles(root, () =>
    run(command, { cwd: root, env, timeoutMs: GIT_TIMEOUT_MS }),
  );
  return code === 0 ? [] : [`the post-checkout hook failed in ${root}.\n${stderr}`.trim()];
}

/** The main checkout's settings count where git has not brought them: they are uncommitted, or the branch has none. */
async function borrowedSettingsFile({ worktree }: Site, root: string): Promise<string | undefined> {
  const file = join(worktree, SETTINGS_FILE);
  if (!existsSync(file)) return undefined;
  if (!existsSync(join(root, SETTINGS_FILE))) return file;
  const status = ["status", "--porcelain", "--untracked-files", "--ignored", "--", SETTINGS_FILE];
  return (await gitOutput(worktree, status)) ? file : undefined;
}

async function setUp(
  site: Site,
  { root, gitFolder }: ListedWorktree,
  progress: Progress,
  options: SetupOptions,
): Promise<void> {
  const workspace = { ...site, worktree: root };
  const settings = await loadSettings(workspace);
  if (settings.hasUntrustedSetup) progress.note(UNTRUSTED_SETUP);
  if (settings.worktreeSetup.length === 0) return;
  progress.doing("running worktree_setup");
  await notingIgnoredFiles(root, () => runSetup(workspace, settings, options)).catch((error) => {
    throw unfinished(messageOf(error));
  });
  amendWorktreeRecord(gitFolder, { isSetUp: !settings.hasUntrustedSetup });
}

function unfinished(cause: string): TetherError {
  return new TetherError(
    `${cause}\nThe command was not run. Mend that, and run it again: readying goes on from there.`,
  );
}
