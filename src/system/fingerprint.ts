// A short digest of a file's content, by which a later reader can tell whether it is the same.
import { createHash } from "node:crypto";
import type { FileVersion, WorktreeFile, WrittenEdit } from "../intents/change.ts";
import { readContent } from "./files.ts";

export const MOST_FINGERPRINTED_BYTES = 1_000_000;
/** The fingerprint of a file that is not there. */
export const ABSENT = "absent";
/** How many of one report's files are read. */
const MOST_READ = 20;

/** A file that has been written, and its fingerprint before that, if it is known. */
export interface WrittenFile extends WorktreeFile {
  was: string | null;
}

/** Null for a file that is too large, is no plain file, or cannot be read. */
export function fingerprintAt(path: string): string | null {
  const content = readContent(path, MOST_FINGERPRINTED_BYTES);
  if (!(content instanceof Buffer)) return content === null ? ABSENT : null;
  // Git may change the line ends on checking it out.
  const text = content.toString("latin1").replaceAll("\r\n", "\n");
  return createHash("sha256").update(text, "latin1").digest("hex").slice(0, 12);
}

/** The files of these edits. Call it while their drafts exist. */
export function writtenFiles(writes: WrittenEdit[]): WrittenFile[] {
  return writes.map(({ worktree, path, before }, index) => ({
    worktree,
    path,
    was: index < MOST_READ ? fingerprintOfVersion(before) : null,
  }));
}

function fingerprintOfVersion(version: FileVersion): string | null {
  if (version === null) return ABSENT;
  return version === "unknown" ? null : fingerprintAt(version);
}
