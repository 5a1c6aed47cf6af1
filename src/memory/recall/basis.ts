// What a memory was true of: a commit, and its files as they were, which may not have been committed.
// Both are stored in its `commit`, with spaces between.
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { readContent } from "../../system/files.ts";
import { pathWithin } from "../../system/paths.ts";

/**
 * How many of a note's files are compared, and how large they may be. Any further or larger ones are only looked
 * for.
 */
export const MOST_COMPARED = 8;
export const MOST_BYTES = 1_000_000;
const UNKNOWN = "-";

export interface MemoryBasis {
  commit: string | null;
  /** A fingerprint for each of the memory's files, in order. Null for one that could not be read. */
  fingerprints?: (string | null)[] | undefined;
}

export function packBasis({ commit, fingerprints = [] }: MemoryBasis): string | null {
  if (!fingerprints.some(Boolean)) return commit;
  return [commit, ...fingerprints].map((part) => part ?? UNKNOWN).join(" ");
}

export function unpackBasis(stored: string | null): MemoryBasis {
  const [commit = null, ...fingerprints] =
    stored?.split(" ").map((part) => (part === UNKNOWN ? null : part)) ?? [];
  return fingerprints.length > 0 ? { commit, fingerprints } : { commit };
}

export function fingerprintOf(worktree: string, file: string): string | null {
  const path = resolve(worktree, file);
  const content = pathWithin(worktree, path) ? readContent(path, MOST_BYTES) : null;
  if (!(content instanceof Buffer)) return null;
  // Git may change the line ends on checking it out.
  const text = content.toString("latin1").replaceAll("\r\n", "\n");
  return createHash("sha256").update(text, "latin1").digest("hex").slice(0, 12);
}
