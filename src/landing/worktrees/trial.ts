// The worktree aside in which the queue runs gates.
import { randomBytes } from "node:crypto";
import { accessSync, constants, existsSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import { withoutLocatingVariables } from "../../system/git/git.ts";
import { isTrial, type ListedWorktree, listWorktrees, TRIAL_NAME } from "../../system/git/worktree-list.ts";
import { portVariable } from "../../system/git/worktree-record.ts";
import { ancestorsOf } from "../../system/paths.ts";
import type { SandboxPolicy } from "../../system/sandbox/policy.ts";
import type { Settings } from "../../system/settings/settings.ts";
import type { Workspace } from "../../system/workspace.ts";
import { addWorktree } from "./add.ts";
import { chooseRoot, hideFromEnclosingCheckout, worktreesFolder } from "./folder.ts";
import { hasChangedSince } from "./readying/copy.ts";
import { copyIncluded } from "./readying/included.ts";
import { cloneNodeModules, describeMissing } from "./readying/node-modules.ts";
import { listProjects, type Project } from "./readying/projects.ts";
import { runSetup, UNTRUSTED_SETUP } from "./readying/setup.ts";
import { checkOutSubmodules } from "./readying/submodules.ts";
import { gitUnhooked, type Site, siteOf, withWorktreesLock } from "./site.ts";
import { Trash } from "./trash.ts";

/** The longest that a file's clock stands still. */
const CLOCK_TICK_MS = 10;

export interface TrialWorktree {
  root: string;
  /** The whole environment for a gate. */
  env: NodeJS.ProcessEnv;
  /** What the commit that is checked out lacks for being ready, in sentences. */
  notes: string[];
  /** Readies another commit, and leaves nothing that a gate wrote. `policy` confines the setup. */
  switchTo(commit: string, policy?: SandboxPolicy): Promise<void>;
  close(): Promise<void>;
}

/** Makes a ready worktree at a commit. Only the holder of the queue's lock may: any earlier one is cleared away. */
export async function openTrialWorktree(
  workspace: Workspace,
  settings: Settings,
  commit: string,
  signal: AbortSignal,
  policy?: SandboxPolicy,
): Promise<TrialWorktree> {
  const site = siteOf(workspace);
  const folder = trialsFolder(site, settings);
  const trash = new Trash(site);
  const worktree = await withWorktreesLock(site, async () => {
    for (const left of listTrials(site)) trash.addWorktree(left);
    // A new name each time, so that a gate which has outlived its queue cannot write here.
    const root = chooseRoot(site, folder, `${TRIAL_NAME}${randomBytes(4).toString("hex")}`);
    await hideFromEnclosingCheckout(root, root.replace(/\w+$/, "*"));
    return addWorktree(site, root, { name: null, commit });
  });
  const trial = new Trial({ site, settings, signal, trash, worktree });
  await trial.switchTo(commit, policy).catch(async (error) => {
    await trial.close();
    throw error;
  });
  return trial;
}

/** Removes those that a killed process has left. Only the holder of the queue's lock may. */
export async function removeTrials(site: Site): Promise<void> {
  const trash = new Trash(site);
  await withWorktreesLock(site, async () => {
    for (const left of listTrials(site)) trash.addWorktree(left);
  });
  await trash.empty();
}

export function listTrials({ commonFolder }: Site): ListedWorktree[] {
  return listWorktrees(commonFolder, { withTrials: true }).filter(isTrial);
}

/** Where the other worktrees are, unless that cannot be written, as beside a container's /app. */
function trialsFolder(site: Site, { worktreeDir }: Settings): string {
  const folder = worktreesFolder(site, worktreeDir);
  try {
    accessSync(ancestorsOf(folder).find(existsSync) ?? folder, constants.W_OK);
    return folder;
  } catch {
    return realpathSync(tmpdir());
  }
}

interface TrialParts {
  site: Site;
  settings: Settings;
  signal: AbortSignal;
  trash: Trash;
  worktree: ListedWorktree;
}

class Trial implements TrialWorktree {
  readonly root: string;
  readonly env: NodeJS.ProcessEnv;
  notes: string[] = [];
  private readonly parts: TrialParts;
  /** The projects of the commit that was last readied, and a file as old as that readying's end. */
  private projects: Project[] = [];
  private readonly readiedAt: string;

  constructor(parts: TrialParts) {
    const { root, gitFolder } = parts.worktree;
    this.parts = parts;
    this.root = root;
    this.env = { ...withoutLocatingVariables(process.env), ...portVariable(root), PWD: root };
    this.readiedAt = join(gitFolder, "tether-readied-at");
  }

  async switchTo(commit: string, policy: SandboxPolicy | undefined): Promise<void> {
    const { site, settings, signal } = this.parts;
    const { root } = this;
    await gitUnhooked(root, [
      "checkout",
      "--quiet",
      "--force",
      "--detach",
      "--no-recurse-submodules",
      commit,
    ]);
    const projects = await listProjects(root);
    if (existsSync(this.readiedAt)) await this.clean(projects);
    this.projects = projects;
    const notes = [
      ...(await checkOutSubmodules(site, root, { resets: true })),
      ...(await copyIncluded(site, root)),
      ...(await cloneNodeModules(site, root, projects)),
      ...(settings.hasUntrustedSetup ? [UNTRUSTED_SETUP] : []),
    ];
    await runSetup({ ...site, worktree: root }, settings, { signal, policy }).catch((error) =>
      notes.push(messageOf(error)),
    );
    this.notes = [...notes, ...describeMissing(site, root, projects)];
    writeFileSync(this.readiedAt, "");
    if (projects.length > 0) await sleep(CLOCK_TICK_MS);
  }

  async close(): Promise<void> {
    const { site, trash, worktree } = this.parts;
    if (existsSync(worktree.gitFolder))
      await withWorktreesLock(site, async () => trash.addWorktree(worktree));
    await trash.empty();
  }

  /** Removes all that is not committed, but for each node_modules that still fits and that no gate wrote in. */
  private async clean(projects: Project[]): Promise<void> {
    const { root } = this;
    const spared: string[] = [];
    for (const { folder, key, packages } of projects) {
      const before = this.projects.find((each) => each.folder === folder);
      const folders = packages.map((each) => join(each, "node_modules"));
      const present = folders.map((each) => join(root, each)).filter((each) => existsSync(each));
      if (before?.key === key && !(await hasChangedSince(present, this.readiedAt))) spared.push(...folders);
    }
    const exceptions = spared.map((path) => `--exclude=/${path.replace(/[*?[\]\\]/g, "\\$&")}/`);
    await gitUnhooked(root, ["clean", "-ffdxq", ...exceptions]);
  }
}
