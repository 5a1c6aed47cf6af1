// Versions of files as git knows them. Those that were never committed go to a temporary store, not into the clone.
import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import { type LineReplacement, parseReplacements } from "../../intents/ranges.ts";
import { readContent } from "../files.ts";
import { gitOutput, records } from "./git.ts";
import { type ScratchStore, withScratchStore } from "./scratch-store.ts";

const MAX_COMPARED_BYTES = 2 * 1024 * 1024;
const MOST_VERSIONS = 1000;
const BLOB_ID = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/;
// A partial clone would ask its remote for an object that it lacks, while an edit waits.
const OFFLINE = { GIT_NO_LAZY_FETCH: "1" };
// The options that compare files as a merge does. With no context git would trim their common tail first, and may
// differ.
const AS_IN_A_MERGE = ["--histogram", "--no-indent-heuristic", "--unified=1"];
const PLAIN = ["--no-color", "--no-ext-diff", "--no-textconv"];

/** Calls `use` with the worktree's blobs, and removes the temporary store afterwards. Throws outside git. */
export async function withBlobs<T>(worktree: string, use: (blobs: Blobs) => Promise<T>): Promise<T> {
  const gitFolder = (await gitOutput(worktree, ["rev-parse", "--git-common-dir"])).slice(0, -1);
  return withScratchStore(resolve(worktree, gitFolder), (scratch) => use(new Blobs(scratch, worktree)));
}

export class Blobs {
  private readonly scratch: ScratchStore;
  private readonly worktree: string;

  constructor(scratch: ScratchStore, worktree: string) {
    this.scratch = scratch;
    this.worktree = worktree;
  }

  /** The id that `file` would get if it were committed at `path`. A huge one cannot be compared afterwards. */
  async add(path: string, file: string): Promise<string> {
    if (!lstatSync(file).isFile()) throw new Error(`${file} is no regular file`);
    const content = readContent(file, MAX_COMPARED_BYTES);
    const isSmall = Buffer.isBuffer(content);
    // Whether line ends are converted depends on what is committed, which `hash-object` does not look at.
    if (isSmall && content.includes("\r\n")) {
      const snapshot = { worktree: this.worktree, files: [path], drafts: new Map([[path, file]]) };
      const id = await this.at(await this.scratch.commit(snapshot), path);
      if (id) return id;
    }
    return (
      await this.output(["hash-object", ...(isSmall ? ["-w"] : []), `--path=${path}`, "--", file])
    ).trim();
  }

  /** The id of the commit's file at `path`. Null if it has no such file. */
  async at(commit: string, path: string): Promise<string | null> {
    const [entry = ""] = records(await this.output(["ls-tree", "-z", commit, "--", path]));
    return /^\d+ blob (\w+)\t/.exec(entry)?.[1] ?? null;
  }

  /** Whether this blob is here. `id` may be any text at all. */
  async has(id: string): Promise<boolean> {
    if (!BLOB_ID.test(id)) return false;
    return (
      (await this.scratch.git(this.worktree, ["cat-file", "-t", id], { env: OFFLINE })).stdout === "blob\n"
    );
  }

  /** The line ranges that differ between two blobs. Null if their lines cannot be compared. */
  async diff(from: string, to: string): Promise<LineReplacement[] | null> {
    if (from === to) return [];
    const args = ["diff", ...AS_IN_A_MERGE, ...PLAIN, "--end-of-options", from, to, "--"];
    const { code, stdout } = await this.scratch.git(this.worktree, args, {
      env: OFFLINE,
      encoding: "latin1",
    });
    return code === 0 ? parseReplacements(stdout) : null;
  }

  /** Whether git merges the file line by line. If not, its attributes make any two changes to it conflict. */
  async mergesByLine(path: string): Promise<boolean> {
    const [, , driver] = records(await this.output(["check-attr", "-z", "merge", "--", path]));
    return driver !== "unset" && driver !== "binary";
  }

  /** The file's versions in HEAD's history, each before those that it came from. Null is a deletion. */
  async history(path: string): Promise<(string | null)[]> {
    const walk = [
      "--full-history",
      "--topo-order",
      `--max-count=${MOST_VERSIONS}`,
      "--ignore-missing",
      "HEAD",
    ];
    const commits = await this.output(["rev-list", ...walk, "--", path]);
    const show = ["--stdin", "-r", "-c", "--raw", "-z", "--root", "--no-commit-id", "--no-abbrev"];
    const changes = await this.output(["diff-tree", ...show, "--", path], commits);
    return [...changes.matchAll(/ ([0-9a-f]+) [A-Z]+\0([^\0]*)\0/g)]
      .filter(([, , changed]) => changed === path)
      .map(([, id = ""]) => (/^0+$/.test(id) ? null : id));
  }

  private output(args: string[], input = ""): Promise<string> {
    return this.scratch.output(this.worktree, args, { env: OFFLINE, input });
  }
}
