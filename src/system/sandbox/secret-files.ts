// Which of a worktree's files are secret as a whole, and so are not passed from one agent to another.
import { join } from "node:path";
import { git, records } from "../git/git.ts";
import { isCheckout, realDestination } from "../paths.ts";
import { credentialPaths } from "./credentials.ts";
import { covers } from "./rules.ts";
import { isEnvName, realFile } from "./survey.ts";
import { userFolders } from "./user-folders.ts";

/** These files, less the ones that the sandbox hides: `.env` files, what they link to, and credentials. */
export async function withoutSecretFiles(worktree: string, files: string[]): Promise<string[]> {
  const credentials = credentialPaths(userFolders(process.env), process.env).map(realDestination);
  const hidden = [...credentials, ...(await envFilesOf(worktree))];
  return files.filter(
    (file) => !file.split("/").some(isEnvName) && !hidden.some((path) => covers(path, join(worktree, file))),
  );
}

/** The real paths of a worktree's `.env` files, ignored ones included. */
async function envFilesOf(worktree: string): Promise<string[]> {
  if (!isCheckout(worktree)) return [];
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude=node_modules"];
  const { stdout } = await git(worktree, [...listing, "--", ":(glob)**/.env*", ":(glob)**/.env*/**"]);
  return records(stdout)
    .filter((file) => file.split("/").some(isEnvName))
    .flatMap((file) => realFile(join(worktree, file)));
}
