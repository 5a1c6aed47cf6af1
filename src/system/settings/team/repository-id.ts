import { resolve } from "node:path";
import { ExitCode, TetherError } from "../../../core/errors.ts";
import { listSome } from "../../../core/text.ts";
import { git, gitOutput } from "../../git/git.ts";
import { isLocalPath, normaliseRemote } from "../../git/remote.ts";
import { realDestination } from "../../paths.ts";
import { commonGitFolder, mainCheckout, type Workspace } from "../../workspace.ts";
import { repositorySettingsPath } from "../settings.ts";
import { readSettingsFile } from "../settings-file.ts";

/** What a team master knows this repository by. Clones with different ids never hold each other. */
export async function findRepositoryId(workspace: Workspace): Promise<string> {
  const { repository_id: declared } = await readSettingsFile(repositorySettingsPath(workspace));
  if (declared) return declared;
  if (!commonGitFolder(workspace)) throw unknown(workspace, "it is not in git");

  const remote = await findRemote(workspace);
  const id = normaliseRemote(
    isLocalPath(remote) ? realDestination(resolve(mainCheckout(workspace), remote)) : remote,
  );
  // The remote is not repeated: it may hold a password.
  if (!id) throw unknown(workspace, "its remote is in a form that tether cannot make an id of");
  return id;
}

/** The URL of `origin`, or of the only remote, with `insteadOf` applied. */
async function findRemote(workspace: Workspace): Promise<string> {
  const { worktree } = workspace;
  const origin = await git(worktree, ["remote", "get-url", "origin"]);
  if (origin.code === 0) return origin.stdout.trim();
  const remotes = (await gitOutput(worktree, ["remote"])).split("\n").filter(Boolean);
  const [only, another] = remotes;
  if (!only) throw unknown(workspace, "it has no remote");
  if (another) throw unknown(workspace, `none of its remotes (${listSome(remotes, 5)}) is called origin`);
  return (await gitOutput(worktree, ["remote", "get-url", "--", only])).trim();
}

function unknown(workspace: Workspace, why: string): TetherError {
  return new TetherError(
    `the team cannot tell which repository this is: ${why}. Put \`repository_id: NAME\` in ${repositorySettingsPath(workspace)}, the same in every clone.`,
    ExitCode.masterUnreachable,
  );
}
