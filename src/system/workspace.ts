// Finding the worktree and the clone that a command runs in.
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { isFolder } from "./folders.ts";
import { git } from "./git/git.ts";
import { ancestorsOf, isCheckout } from "./paths.ts";
import { type Clone, DATABASE, LOCAL_FOLDER, projectRoot } from "./state-folder.ts";

export type { Clone };

export interface Workspace extends Clone {
  /** The real path of this checkout's root. */
  worktree: string;
}

export function databasePath({ stateFolder }: Clone): string {
  return join(stateFolder, DATABASE);
}

/** The `.git` folder that all worktrees share. Nothing outside git. */
export function commonGitFolder({ stateFolder }: Clone): string | undefined {
  return basename(stateFolder) === LOCAL_FOLDER ? undefined : dirname(stateFolder);
}

/** The same, for a command that needs git. `verb` is what it would do. */
export function requireGitFolder(workspace: Workspace, verb: string): string {
  const gitFolder = commonGitFolder(workspace);
  if (gitFolder) return gitFolder;
  throw new TetherError(
    `${workspace.worktree} is not in a git repository, so there is nothing to ${verb}. Run it in one.`,
  );
}

/** Where to run git about the clone as a whole, whichever of its linked worktrees still exist. */
export function homeOf(gitFolder: string): string {
  return basename(gitFolder) === ".git" ? dirname(gitFolder) : gitFolder;
}

/** The checkout that owns the `.git` folder; this worktree, if none does. */
export function mainCheckout({ stateFolder, worktree }: Workspace): string {
  const gitFolder = dirname(stateFolder);
  return basename(gitFolder) === ".git" ? dirname(gitFolder) : worktree;
}

export async function findWorkspace(folder: string = process.cwd()): Promise<Workspace> {
  const start = realpathSync(folder);
  const ancestors = ancestorsOf(start);
  const checkout = ancestors.some(mayBeCheckout) && (await findCheckout(start));
  if (checkout) return checkout;
  const worktree = ancestors.find((ancestor) => existsSync(join(ancestor, LOCAL_FOLDER, DATABASE))) ?? start;
  return { worktree, stateFolder: join(worktree, LOCAL_FOLDER) };
}

/**
 * Whether git need be asked about this folder. Other tools leave empty `.git` folders about, and those must not
 * make git a requirement.
 */
function mayBeCheckout(folder: string): boolean {
  const entry = join(folder, ".git");
  return (
    isCheckout(folder) &&
    (!isFolder(entry) || existsSync(join(entry, "HEAD")) || existsSync(join(entry, "tether")))
  );
}

/**
 * The checkout around `start`. Undefined only if git says that there is none: any doubt is an error, as a second
 * database would coordinate nobody.
 */
async function findCheckout(start: string): Promise<Workspace | undefined> {
  const found = await git(start, ["rev-parse", "--show-toplevel", "--git-common-dir"]).catch((error) => {
    throw new TetherError(
      `${start} is in a git repository, but git cannot be run (${messageOf(error)}). Install git.`,
    );
  });
  if (found.stderr.includes("not a git repository (or any")) return undefined;
  const [worktree, commonFolder] = found.stdout.split("\n");
  if (found.code !== 0 || !worktree || !commonFolder) {
    throw new TetherError(`git cannot find the worktree of ${start}:\n${found.stderr.trim()}`);
  }
  return {
    worktree: realpathSync(worktree),
    stateFolder: join(realpathSync(resolve(start, commonFolder)), "tether"),
  };
}

/** Finds the workspace and makes its private folders, leaving `git status` clean. */
export async function openWorkspace(folder?: string): Promise<Workspace> {
  const workspace = await openStateFolder(folder);
  try {
    linkDatabase(workspace);
  } catch {
    // The link is only a convenience for `sqlite3`; a read-only checkout or a lost race does without.
  }
  return workspace;
}

/** Finds the workspace and makes its state folder. In git, that adds nothing to the worktree. */
export async function openStateFolder(folder?: string): Promise<Workspace> {
  const found = await findWorkspace(folder);
  const workspace = existsSync(databasePath(found)) ? found : await withEarlierState(found);
  try {
    mkdirSync(workspace.stateFolder, { recursive: true, mode: 0o700 });
  } catch (error) {
    const message = `cannot create ${workspace.stateFolder} (${messageOf(error)}). tether needs to write there.`;
    throw new TetherError(message, ExitCode.masterUnreachable);
  }
  return workspace;
}

/** A workspace that has no database, once any that it had before is in place. */
async function withEarlierState(workspace: Workspace): Promise<Workspace> {
  const { awaitRescue, moveStateIntoGit } = await import("./earlier-state.ts");
  if (commonGitFolder(workspace)) {
    await awaitRescue(workspace);
    const root = projectRoot(workspace);
    if (root) await moveStateIntoGit(root);
    return workspace;
  }
  // Outside git, only the database showed which folder is the root.
  for (const folder of ancestorsOf(workspace.worktree))
    await awaitRescue({ stateFolder: join(folder, LOCAL_FOLDER) });
  return findWorkspace(workspace.worktree);
}

function linkDatabase(workspace: Workspace): void {
  const folder = join(workspace.worktree, LOCAL_FOLDER);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const ignoreFile = join(folder, ".gitignore");
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, "*\n", { mode: 0o600 });

  const link = join(folder, DATABASE);
  if (folder === workspace.stateFolder || existsSync(link)) return;
  if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(link);
  symlinkSync(relative(folder, databasePath(workspace)), link);
}
