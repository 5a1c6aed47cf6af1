// The base branch as the queue reads it and moves it.
import { TetherError } from "../../../core/errors.ts";
import type { MasterClient } from "../../../protocol/client.ts";
import { git, gitOutput } from "../../../system/git/git.ts";
import { dirtyFiles } from "../../../system/git/status.ts";
import type { Workspace } from "../../../system/workspace.ts";
import { statusIfFit } from "../../switching/bad-states.ts";
import type { BranchMove } from "../../switching/move-branch.ts";
import { type MoveOptions, moveCheckedOutBranch } from "../../sync/with-master.ts";
import { isInPlace } from "../../worktrees/records.ts";
import { readHolders, type Site, siteOf } from "../../worktrees/site.ts";

/** The worktree that is on the base branch, and the files there that may not be touched. */
export interface BaseCheckout {
  worktree: string;
  dirty: Set<string>;
}

export class BaseBranch {
  readonly name: string;
  /** The folder that git is run in. */
  readonly home: string;
  private readonly site: Site;
  private readonly master: MasterClient;

  constructor(name: string, workspace: Workspace, master: MasterClient) {
    this.name = name;
    this.site = siteOf(workspace);
    this.home = this.site.worktree;
    this.master = master;
  }

  async tip(): Promise<string> {
    const { code, stdout } = await git(this.home, [
      "rev-parse",
      "--verify",
      "--quiet",
      `refs/heads/${this.name}`,
    ]);
    if (code === 0) return stdout.trim();
    throw new TetherError(
      `there is no local branch ${this.name} to land on. Check it out once, then land again.`,
    );
  }

  /** Undefined if it is checked out nowhere. Throws `Blocked` if git is in the middle of something there. */
  async checkout(): Promise<BaseCheckout | undefined> {
    const worktree = await this.worktree();
    return worktree ? { worktree, dirty: new Set(dirtyFiles(await statusIfFit(worktree))) } : undefined;
  }

  /** Puts its checkout back as it was, if a move was killed half way there. */
  async recover(): Promise<void> {
    const tip = await this.tip();
    // The master recovers a worktree before it lets anything change there.
    await this.move({ from: tip, to: tip, reason: "recover" }).catch(() => {});
  }

  /** Moves it and its checkout, all or nothing, provided that it is at `from`. Throws if it cannot. */
  async move(move: Omit<BranchMove, "branch">, options: MoveOptions = {}): Promise<void> {
    const { name: branch, home, master } = this;
    const worktree = await this.worktree();
    if (worktree) return moveCheckedOutBranch(master, worktree, { ...move, branch }, options);
    if (!options.dryRun)
      await gitOutput(home, ["update-ref", "-m", move.reason, `refs/heads/${branch}`, move.to, move.from]);
  }

  private async worktree(): Promise<string | undefined> {
    const holder = (await readHolders(this.site)).get(this.name);
    return holder && isInPlace(holder) ? holder.root : undefined;
  }
}
