// The terms on which work is to land, and all that can be known to be wrong with them before anything is done.
import { TetherError } from "../../../core/errors.ts";
import { shellWord } from "../../../core/text.ts";
import { requireGateCommands } from "../../../gates/commands.ts";
import { baseName, listBranches, localName } from "../../../system/git/base-branch.ts";
import { git } from "../../../system/git/git.ts";
import { pathWithin } from "../../../system/paths.ts";
import { loadSettings } from "../../../system/settings/settings.ts";
import { requireGitFolder, type Workspace } from "../../../system/workspace.ts";
import { siteOf } from "../../worktrees/site.ts";
import type { Terms } from "../entry.ts";
import { RemoteBase } from "../turn/remote.ts";

export type Wishes = Partial<Pick<Terms, "gates" | "sandbox" | "squash" | "push" | "keep">>;

/** The gates are those given, this worktree's and the main checkout's, so a branch cannot drop one for itself. */
export async function readTerms(
  workspace: Workspace,
  wishes: Wishes,
): Promise<{ terms: Terms; hasUntrustedGates: boolean }> {
  const { sandbox = null, squash = false, push = false, keep = false } = wishes;
  requireGitFolder(workspace, "land");
  const site = siteOf(workspace);
  const home = site.worktree;
  const [here, main, branches] = await Promise.all([
    loadSettings(workspace),
    loadSettings(site),
    listBranches(home),
    requireIdentity(workspace.worktree),
  ]);
  const baseBranch = localName(branches, await baseName(home, branches, main.baseBranch ?? here.baseBranch));
  if (!branches.has(`refs/heads/${baseBranch}`))
    throw new TetherError(
      baseBranch
        ? `there is no local branch ${baseBranch} to land on. Check it out once, or make its first commit.`
        : "there is no base branch to land on. Name it in the `base_branch` setting.",
    );
  if (push) await RemoteBase.find(home, baseBranch);

  const gates = requireGateCommands([
    ...inThisFolder(workspace, wishes.gates ?? []),
    ...main.gates,
    ...here.gates,
  ]);
  const hasUntrustedGates = main.hasUntrustedGates || here.hasUntrustedGates;
  if (hasUntrustedGates && gates.length === 0)
    throw new TetherError(
      "nothing can land, as the gates in tether.yaml are not trusted and so cannot test it. Read them, then run `tether trust`.",
    );
  const gateTimeoutMs = Math.max(main.gateTimeoutMs, here.gateTimeoutMs);
  return { terms: { baseBranch, gates, gateTimeoutMs, sandbox, squash, push, keep }, hasUntrustedGates };
}

/** Gates run at a worktree's root, so one that was typed in a subfolder goes there first. */
function inThisFolder({ worktree }: Workspace, gates: string[]): string[] {
  const folder = pathWithin(worktree, process.cwd()) ?? ".";
  return requireGateCommands(gates).map((gate) =>
    folder === "." ? gate : `cd ${shellWord(`./${folder}`)} || exit; ${gate}`,
  );
}

async function requireIdentity(worktree: string): Promise<void> {
  const answers = await Promise.all(
    ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].map((name) => git(worktree, ["var", name])),
  );
  if (answers.some(({ code }) => code !== 0))
    throw new TetherError(
      "git has no identity to commit with. Run `git config --global user.name NAME` and `git config --global user.email EMAIL`.",
    );
}
