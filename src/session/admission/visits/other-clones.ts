// Which clones, besides a session's own, have a say in a call. It reads only the file system, and runs no git.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { isInUse } from "../../../store/presence.ts";
import { commonFolderOf, gitFolderOf } from "../../../system/git/head.ts";
import { ancestorsOf, isCheckout, pathWithin, realDestination } from "../../../system/paths.ts";
import { currentStateFolder, holdsDatabase, LOCAL_FOLDER } from "../../../system/state-folder.ts";
import { commonGitFolder, type Workspace } from "../../../system/workspace.ts";
import type { ReachedPath } from "./reached-paths.ts";

export interface OtherClone {
  workspace: Workspace;
  /**
   * The `owner` is the path's own repository: it judges the call, and keeps what the call writes as claims. An
   * `outer` one lies around that, as a superproject does. It only judges, by the claims of the agents in it.
   */
  role: "owner" | "outer";
}

/** The clones in the order in which to ask them. All sessions use one order, so that two do not block each other. */
export function findOtherClones(own: Workspace, paths: ReachedPath[]): OtherClone[] {
  const found = new Map<string, OtherClone>();
  const roots = new Map<string, Workspace[]>();
  const rootsOnce = (folder: string): Workspace[] => {
    if (!roots.has(folder)) roots.set(folder, rootsAt(folder));
    return roots.get(folder) ?? [];
  };
  // A repository that is being removed has no agents unless it has a database, and making one would hinder that.
  const isUnusedAndGoing = ({ worktree, stateFolder }: Workspace): boolean =>
    paths.some(({ path, how }) => how === "removes" && [worktree, dirname(stateFolder)].includes(path)) &&
    !holdsDatabase(stateFolder);
  for (const { path, how } of paths) {
    const around = ancestorsOf(path).flatMap(rootsOnce);
    const owner = around.find(commonGitFolder) ?? around[0];
    for (const workspace of around) {
      const key = keyOf(workspace);
      if (found.get(key)?.role === "owner" || isOwn(own, workspace) || isUnusedAndGoing(workspace)) continue;
      if (workspace === owner && isWorthAsking(own, workspace, how))
        found.set(key, { workspace, role: "owner" });
      else if (how === "writes" && isInUse(workspace)) found.set(key, { workspace, role: "outer" });
    }
  }
  const rank = ({ workspace, role }: OtherClone): string => `${Number(role === "owner")} ${keyOf(workspace)}`;
  return [...found.values()].sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
}

export function keyOf({ worktree, stateFolder }: Workspace): string {
  return `${worktree}\0${stateFolder}`;
}

/** The workspaces whose root this is: a checkout, a folder that tether has been used in outside git, or both. */
function rootsAt(worktree: string): Workspace[] {
  const gitFolder = isCheckout(worktree) ? gitFolderOf(worktree) : undefined;
  const local = join(worktree, LOCAL_FOLDER);
  return [
    ...(gitFolder && existsSync(join(gitFolder, "HEAD")) ? [join(commonFolderOf(gitFolder), "tether")] : []),
    ...(holdsDatabase(local) ? [local] : []),
  ].map((stateFolder) => ({ worktree, stateFolder }));
}

function isOwn(own: Workspace, { worktree, stateFolder }: Workspace): boolean {
  // Just after `git init`, the session's state has yet to move there.
  const isAboutToBe = worktree === own.worktree && !holdsDatabase(stateFolder);
  return stateFolder === currentStateFolder(own) || isAboutToBe;
}

/** Whether to ask a path's owner, which starts its master, and makes its database if it has none. */
function isWorthAsking(own: Workspace, owner: Workspace, how: ReachedPath["how"]): boolean {
  // A folder outside git, and a repository of dotfiles, hold much that is no project.
  if (!commonGitFolder(owner) || pathWithin(owner.worktree, realDestination(homedir())))
    return isInUse(owner);
  // Tools such as Homebrew and nvm are repositories too.
  const isProject =
    holdsDatabase(owner.stateFolder) || pathWithin(own.worktree, owner.worktree) !== undefined;
  return how !== "names" || isProject;
}
