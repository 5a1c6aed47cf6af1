import { join } from "node:path";
import { readContent } from "../files.ts";
import { git, gitFailure, gitOutput, records } from "./git.ts";

const MARKER = "^(<{7}|>{7})( |\r?$)";
const MOST_BYTES_READ = 256 * 1024;

export function hasMarker(text: string): boolean {
  return new RegExp(MARKER, "m").test(text);
}

/** Those of `files` that hold a conflict marker: in a commit, or with none given, in the worktree. */
export async function filesWithMarkers(cwd: string, files: string[], commit?: string): Promise<string[]> {
  const suspects = commit ? files : files.filter((file) => mayHaveMarker(join(cwd, file)));
  if (suspects.length === 0) return [];
  const search = ["grep", "--no-color", "--no-recurse-submodules", "-lzIE", "-e", MARKER];
  const result = await git(cwd, [...search, commit ?? "--untracked", "--", ...suspects], {
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
  if (result.code !== 0 && result.code !== 1) throw gitFailure(result);
  return records(result.stdout).map((name) => (commit ? name.slice(`${commit}:`.length) : name));
}

/**
 * The files to which a change adds a conflict marker. With no `to`, the change is to the worktree. As for git, a file
 * that is meant to hold markers says so with the `conflict-marker-size` attribute.
 */
export async function filesWithNewMarkers(cwd: string, from: string, to?: string): Promise<string[]> {
  const diff = [
    "--literal-pathspecs",
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-renames",
  ];
  const sides = to ? [from, to] : [from];
  const found: string[] = [];
  for (const file of records(
    await gitOutput(cwd, [...diff, "--name-only", "-z", `-G${MARKER}`, ...sides, "--"]),
  )) {
    const { stdout } = await git(cwd, [...diff, "--check", ...sides, "--", file]);
    if (/: leftover conflict marker$/m.test(stdout)) found.push(file);
  }
  return found;
}

/** False only if the file is known to hold none. Reading a small one costs far less than starting git. */
export function mayHaveMarker(path: string): boolean {
  const content = readContent(path, MOST_BYTES_READ);
  return content === "unknown" || (content !== null && hasMarker(content.toString("latin1")));
}
