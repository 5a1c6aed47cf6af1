// Reading what commits hold. A file is looked for in the repository nearest to it, which may be a submodule.
import { dirname, join, relative } from "node:path";
import { unique } from "../../core/text.ts";
import { ancestorsOf, isCheckout, pathWithin } from "../paths.ts";
import { git, gitOutput, records } from "./git.ts";

const MAX_REFLOG_ENTRIES = 200;
/** A partial clone would ask its remote for an object that it lacks, by whatever program its config names. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };

export interface CommittedFile {
  commit: string;
  path: string;
}

/** What each commit has at its path, as git stores it. Null where it has no file, or cannot be read. */
export async function committedContents(
  worktree: string,
  files: CommittedFile[],
): Promise<(Buffer | null)[]> {
  const repositories = files.map(({ path }) => repositoryOf(worktree, path));
  const contents = files.map((): Buffer | null => null);
  for (const repository of unique(repositories)) {
    const wanted = [...files.entries()].filter(([index]) => repositories[index] === repository);
    // One name a line, so a name that holds a line break is asked for as no file at all.
    const names = wanted.map(([, { commit, path }]) =>
      path.includes("\n") ? "HEAD:/\n" : `${commit}:${relative(repository, join(worktree, path))}\n`,
    );
    const options = { input: names.join(""), encoding: "latin1", env: OFFLINE } as const;
    const output = isCheckout(repository)
      ? (await git(repository, ["cat-file", "--batch"], options)).stdout
      : "";
    let offset = 0;
    for (const [index] of wanted) {
      const start = output.indexOf("\n", offset) + 1;
      const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.slice(offset, start)) ?? [];
      offset = size === undefined ? start : start + Number(size) + 1;
      if (type === "blob") contents[index] = Buffer.from(output.slice(start, offset - 1), "latin1");
    }
  }
  return contents;
}

/** A committed file as git would check it out, with its mode in git. Null if the commit has no file there. */
export async function checkedOutContent(
  repository: string,
  { commit, path }: CommittedFile,
): Promise<{ mode: string; content: Buffer } | null> {
  const listing = await gitOutput(repository, ["--literal-pathspecs", "ls-tree", "-z", commit, "--", path]);
  const [, mode, blob] = /^(\d+) blob (\w+)\t/.exec(listing) ?? [];
  if (!mode || !blob) return null;
  const how = mode === "120000" ? ["blob"] : ["--filters", `--path=${path}`];
  const content = await gitOutput(repository, ["cat-file", ...how, blob], { encoding: "latin1" });
  return { mode, content: Buffer.from(content, "latin1") };
}

/** The files of the commits that `git commit` made in this worktree since HEAD was at `head`. */
export async function filesCommittedSince(worktree: string, head: string | null): Promise<string[]> {
  const reflog = [
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    `-${MAX_REFLOG_ENTRIES}`,
    "--format=%H %gs",
  ];
  const entries = (await gitOutput(worktree, reflog).catch(() => "")).split("\n");
  const end = entries.findIndex((entry) => head !== null && entry.startsWith(head));
  const commits = entries.slice(0, Math.max(0, end)).flatMap((entry, index) => {
    const made = /^(\w+) commit(?: \(amend\))?:/.exec(entry)?.[1];
    return made ? [`${made} ${entries[index + 1]?.split(" ")[0]}\n`] : [];
  });
  if (commits.length === 0) return [];
  const names = ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames"];
  return records(await gitOutput(worktree, names, { input: commits.join("") }));
}

/** The root of the repository that holds a worktree's file. */
export function repositoryOf(worktree: string, path: string): string {
  const folders = ancestorsOf(dirname(join(worktree, path)));
  return (
    folders.find((folder) => folder !== worktree && pathWithin(worktree, folder) && isCheckout(folder)) ??
    worktree
  );
}
