import { ancestorsOf, isCheckout, pathWithin, realDestination } from "../paths.ts";
import { commonGitFolder, findWorkspace, type Workspace } from "../workspace.ts";

/** Tells which of a clone's worktrees a real path lies in. They may lie inside one another. */
export class WorktreeFinder {
  private readonly workspace: Workspace;
  private readonly ours: Set<string>;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.ours = new Set([workspace.worktree]);
  }

  /** The git folder that the worktrees share. Nothing outside git. */
  get gitFolder(): string | undefined {
    return commonGitFolder(this.workspace);
  }

  /** The worktree that holds this folder, or the workspace's own for a folder outside the clone. */
  async around(folder: string): Promise<string> {
    return (await this.find(realDestination(folder))) ?? this.workspace.worktree;
  }

  /** The worktree that holds this path; undefined outside the clone. A submodule is part of the worktree around it. */
  async find(realPath: string): Promise<string | undefined> {
    const { worktree, stateFolder } = this.workspace;
    if (!commonGitFolder(this.workspace)) return pathWithin(worktree, realPath) ? worktree : undefined;
    for (const folder of ancestorsOf(realPath)) {
      if (this.ours.has(folder)) return folder;
      if (!isCheckout(folder)) continue;
      const found = await findWorkspace(folder).catch(() => undefined);
      if (found?.stateFolder !== stateFolder) continue;
      this.ours.add(found.worktree);
      return found.worktree;
    }
    return undefined;
  }
}
