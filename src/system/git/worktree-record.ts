// What tether notes of a worktree that it made. That is in the worktree's own git folder, so git forgets it with
// the worktree.
import { join } from "node:path";
import * as z from "zod";
import { readJsonFile, writePrivateFile } from "../files.ts";
import { gitFolderOf, IN_A_TABLE, textAfter } from "./head.ts";

const FILE = "tether-worktree.json";

const recordSchema = z.object({
  /** The branch that it was made for. Null for one in which the queue runs gates. */
  name: z.string().nullable(),
  /** The first of its ten ports. */
  port: z.int(),
  /** Whether its checkout, included files and dependencies are in place. */
  isFilled: z.boolean().default(false),
  /** Whether `worktree_setup` has run to its end. */
  isSetUp: z.boolean().default(false),
  /** The main checkout's tether.yaml, if that counts here in place of the worktree's own. */
  settingsFile: z.string().optional(),
});

export type WorktreeRecord = z.infer<typeof recordSchema>;

export function readWorktreeRecord(gitFolder: string): WorktreeRecord | undefined {
  return readJsonFile(join(gitFolder, FILE), recordSchema);
}

/** The branch that a ready worktree is on, where that can be read without git. Any other worktree gives nothing. */
export function branchOfReadyWorktree(worktree: string): string | undefined {
  const gitFolder = gitFolderOf(worktree);
  const branch = readWorktreeRecord(gitFolder) && textAfter("ref: refs/heads/", join(gitFolder, "HEAD"));
  return branch === IN_A_TABLE ? undefined : branch;
}

/** What a user calls a ready worktree: its branch or, on a detached HEAD, the name that it was made with. */
export function nameOfReadyWorktree(worktree: string): string | undefined {
  const gitFolder = gitFolderOf(worktree);
  const isDetached = textAfter("ref: ", join(gitFolder, "HEAD")) === undefined;
  return isDetached ? (readWorktreeRecord(gitFolder)?.name ?? undefined) : branchOfReadyWorktree(worktree);
}

export function amendWorktreeRecord(gitFolder: string, changes: Partial<WorktreeRecord>): void {
  writePrivateFile(join(gitFolder, FILE), JSON.stringify({ ...readWorktreeRecord(gitFolder), ...changes }));
}

/** TETHER_PORT, for whatever runs in a worktree that has ports. */
export function portVariable(worktree: string): { TETHER_PORT?: string } {
  const record = readWorktreeRecord(gitFolderOf(worktree));
  return record ? { TETHER_PORT: String(record.port) } : {};
}
