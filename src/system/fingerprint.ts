// A short digest of a file's content, by which a later reader can tell whether it is the same.
import { createHash } from "node:crypto";
import type { FileVersion, WorktreeFile, WrittenEdit } from "../intents/change.ts";
import { type LineMarks, marksOfChange, marksOfText, type TextMarks } from "../intents/line-marks.ts";
import { type Content, readContent } from "./files.ts";

export const MOST_FINGERPRINTED_BYTES = 1_000_000;
/** The fingerprint of a file that is not there. */
export const ABSENT = "absent";
/** How many of one report's files are read. */
const MOST_READ = 20;

/** A file that has been written, and its fingerprint before that, if it is known. */
export interface WrittenFile extends WorktreeFile {
  was: string | null;
  marks?: LineMarks | undefined;
}

/** Null for a file that is too large, is no plain file, or cannot be read. */
export function fingerprintAt(path: string): string | null {
  return fingerprintOf(readContent(path, MOST_FINGERPRINTED_BYTES));
}

/** Nothing for a file that is absent, is no text, or has no fingerprint. */
export function marksAt(path: string): TextMarks | undefined {
  const text = textOf(readContent(path, MOST_FINGERPRINTED_BYTES));
  return text ? marksOfText(text) : undefined;
}

/** The files of these edits. Call it while their drafts exist. */
export function writtenFiles(writes: WrittenEdit[]): WrittenFile[] {
  return writes.map(({ worktree, path, before, after }, index) => {
    if (index >= MOST_READ) return { worktree, path, was: null };
    const content = contentOf(before);
    const [old, now] = [textOf(content), textOf(contentOf(after))];
    const marks = old === undefined || now === undefined ? undefined : marksOfChange(old, now);
    return { worktree, path, was: fingerprintOf(content), marks };
  });
}

function contentOf(version: FileVersion): Content {
  return version === null || version === "unknown" ? version : readContent(version, MOST_FINGERPRINTED_BYTES);
}

function fingerprintOf(content: Content): string | null {
  if (!(content instanceof Buffer)) return content === null ? ABSENT : null;
  // Git may change the line ends on checking it out.
  const text = content.toString("latin1").replaceAll("\r\n", "\n");
  return createHash("sha256").update(text, "latin1").digest("hex").slice(0, 12);
}

function textOf(content: Content): string | undefined {
  return content === "unknown" || content?.includes(0) ? undefined : (content?.toString() ?? "");
}
