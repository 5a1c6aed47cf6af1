// The temporary folders that all of a user's programs share on macOS. A session cannot be given a /tmp of its own
// there, and Apple's mktemp ignores TMPDIR, so it may write in these, apart from what is someone else's.
import { dirname, join } from "node:path";
import { pointedTo } from "../git/head.ts";
import { realDestination } from "../paths.ts";
import { run } from "../subprocess.ts";
import { entriesOf } from "./survey.ts";

/** How a name from mktemp ends: 8 or 10 random characters. Written out, as a profile's patterns have no counts. */
export const MKTEMP_SUFFIX = `\\.${"[A-Za-z0-9]".repeat(8)}([A-Za-z0-9][A-Za-z0-9])?`;

/** The user's folder under /var/folders, which confstr(3) calls _CS_DARWIN_USER_TEMP_DIR. */
export async function userTemporaryFolder(): Promise<string> {
  const getconf = { file: "/usr/bin/getconf", args: ["DARWIN_USER_TEMP_DIR"] };
  const { code, stdout, stderr } = await run(getconf, { cwd: "/", timeoutMs: 30_000 });
  if (code !== 0) throw new Error(`getconf does not name your temporary folder: ${stderr.trim()}`);
  return realDestination(stdout.trim());
}

/** The folders, links and sockets that are there already, where a session may write. Any might hold a checkout. */
export function takenEntries(tmp: string, userTemporary: string): string[] {
  const takenIn = (folder: string): string[] =>
    entriesOf(folder)
      .filter((entry) => !entry.isFile())
      .map(({ name }) => join(folder, name));
  const fromMktemp = new RegExp(`${MKTEMP_SUFFIX}$`);
  return [...takenIn(tmp), ...takenIn(userTemporary).filter((path) => fromMktemp.test(path))];
}

/** The clone's linked worktrees as they are now. One may be added in /tmp while a session runs. */
export function linkedWorktrees(gitFolder: string): string[] {
  const records = join(gitFolder, "worktrees");
  return entriesOf(records)
    .flatMap(({ name }) => pointedTo(join(records, name, "gitdir")) ?? [])
    .map((gitFile) => dirname(gitFile));
}
