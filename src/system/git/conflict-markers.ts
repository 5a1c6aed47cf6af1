import { git, gitFailure, records } from "./git.ts";

const MARKER = "^(<{7}|>{7})( |\r?$)";

export function hasMarker(text: string): boolean {
  return new RegExp(MARKER, "m").test(text);
}

/** Those of `files` that hold a conflict marker: in a commit, or with none given, in the worktree. */
export async function filesWithMarkers(cwd: string, files: string[], commit?: string): Promise<string[]> {
  if (files.length === 0) return [];
  const search = ["grep", "--no-color", "--no-recurse-submodules", "-lzIE", "-e", MARKER];
  const result = await git(cwd, [...search, commit ?? "--untracked", "--", ...files], {
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
  if (result.code !== 0 && result.code !== 1) throw gitFailure(result);
  return records(result.stdout).map((name) => (commit ? name.slice(`${commit}:`.length) : name));
}

/**
 * Those of `files` to which a change adds a conflict marker. With no `to`, the change is to the worktree. As for git,
 * a file that is meant to hold markers says so with the `conflict-marker-size` attribute.
 */
export async function filesWithNewMarkers(
  cwd: string,
  files: string[],
  { from, to }: { from: string; to?: string },
): Promise<string[]> {
  const found: string[] = [];
  for (const file of await filesWithMarkers(cwd, files, to)) {
    const check = await git(cwd, [
      "--literal-pathspecs",
      "diff",
      "--check",
      from,
      ...(to ? [to] : []),
      "--",
      file,
    ]);
    if (/: leftover conflict marker$/m.test(check.stdout)) found.push(file);
  }
  return found;
}
