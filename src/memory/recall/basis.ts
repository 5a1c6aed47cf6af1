// What a memory was true of: a commit, and its files as they were, which may not have been committed.
// Both are stored in its `commit`, with spaces between.
import { resolve } from "node:path";
import { ABSENT, fingerprintAt } from "../../system/fingerprint.ts";
import { pathWithin } from "../../system/paths.ts";

/** How many of a note's files are compared. Any further ones, and very large ones, are only looked for. */
export const MOST_COMPARED = 8;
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
  const fingerprint = pathWithin(worktree, path) ? fingerprintAt(path) : null;
  return fingerprint === ABSENT ? null : fingerprint;
}
