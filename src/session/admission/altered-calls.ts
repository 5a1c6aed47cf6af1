// Finds what a call wrote when a hook of the user's altered it after it was judged.
import { lstatSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { WorktreeFile } from "../../intents/change.ts";
import type { FileEdit } from "../../intents/edit.ts";
import { type Content, readContent } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { dirtyFiles, gitStatus } from "../../system/git/status.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { ancestorsOf, realDestination } from "../../system/paths.ts";
import { commonGitFolder } from "../../system/workspace.ts";
import type { AlteredCall } from "../checkpoints.ts";
import type { AdmissionParts } from "./parts.ts";

const MAX_READ_BYTES = 2 * 1024 * 1024;
/** Past this many, a command's files are claimed by path alone. */
const MOST_READ = 50;
const MOST_WRITES = 1000;
/** The file system's clock is coarser than the process's, and so lags it. */
const CLOCK_TICK_MS = 10;

export interface UncheckedWrite extends WorktreeFile {
  before: Content;
  after: Content;
}

/** `announcedBefore` gives what a file held when the call was judged, if the call named it then. */
export async function findUncheckedWrites(
  { ran, since, original }: AlteredCall,
  announcedBefore: (file: string) => Content | undefined,
  parts: AdmissionParts,
): Promise<UncheckedWrite[]> {
  const worktrees = new WorktreeFinder(parts.workspace);
  if (ran.kind === "shell") {
    const worktree = await worktrees.find(realDestination(ran.cwd));
    return worktree && commonGitFolder(parts.workspace) ? writtenSince(since, worktree, parts) : [];
  }
  const writes: UncheckedWrite[] = [];
  for (const edit of ran.kind === "edit" ? ran.edits : []) {
    const worktree = await worktrees.find(dirname(edit.file));
    if (worktree) writes.push(await writeOf(edit, worktree, [announcedBefore(edit.file), original]));
  }
  return writes;
}

/** An edit that has been made. The file's earlier text is the first candidate from which the edit gives this result. */
async function writeOf(
  edit: FileEdit,
  worktree: string,
  known: (Content | undefined)[],
): Promise<UncheckedWrite> {
  const path = relative(worktree, edit.file);
  const after = readContent(edit.file, MAX_READ_BYTES);
  const before = [...known, await committedContent(worktree, path)].find(
    (text) =>
      text !== undefined && text !== "unknown" && isDeepStrictEqual(edit.apply(text ?? undefined), after),
  );
  return { worktree, path, before: before === undefined ? "unknown" : before, after };
}

/** The uncommitted files that have been touched since a moment, and are no colleague's. No look was taken before. */
async function writtenSince(
  since: number,
  worktree: string,
  { master, session }: AdmissionParts,
): Promise<UncheckedWrite[]> {
  const touched = dirtyFiles(await gitStatus(worktree)).filter(
    (path) => touchedAt(join(worktree, path)) >= since - CLOCK_TICK_MS,
  );
  if (touched.length === 0) return [];
  const theirs = (await master.request("neighbours", { session, worktree })).flatMap(({ files }) => files);
  const writes: UncheckedWrite[] = [];
  for (const path of touched.filter((each) => !theirs.includes(each)).slice(0, MOST_WRITES)) {
    const isRead = writes.length < MOST_READ;
    const before = isRead ? await committedContent(worktree, path) : "unknown";
    writes.push({
      worktree,
      path,
      before,
      after: readContent(join(worktree, path), isRead ? MAX_READ_BYTES : 0),
    });
  }
  return writes;
}

/** When a file last changed; for one that is gone, when the folder that held it did. */
function touchedAt(file: string): number {
  for (const path of ancestorsOf(file)) {
    try {
      return lstatSync(path).ctimeMs;
    } catch {
      // Its folder may have gone with it.
    }
  }
  return 0;
}

async function committedContent(worktree: string, path: string): Promise<Buffer | null> {
  const found = await git(worktree, ["cat-file", "blob", `HEAD:${path}`], { encoding: "latin1" }).catch(
    () => undefined,
  );
  return found?.code === 0 ? Buffer.from(found.stdout, "latin1") : null;
}
