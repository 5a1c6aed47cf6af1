// Whether the files that notes refer to are still as they were.
import { lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { MOST_FINGERPRINTED_BYTES } from "../../system/fingerprint.ts";
import { blobId } from "../../system/git/blob-id.ts";
import { git } from "../../system/git/git.ts";
import { pathWithin } from "../../system/paths.ts";
import { fingerprintOf, MOST_COMPARED, unpackBasis } from "./basis.ts";

const GIT_TIMEOUT_MS = 1000;

interface NoteWithFiles {
  files: readonly string[];
  commit: string | null;
}

export function missingFiles(worktree: string, files: readonly string[]): string[] {
  return files.filter((file) => !entryAt(worktree, file));
}

/**
 * For each note, the files that no longer match their fingerprints or, with none, its commit.
 * Git is asked once at most.
 */
export async function changedFiles(worktree: string, notes: readonly NoteWithFiles[]): Promise<string[][]> {
  const pairs = notes.flatMap((note) => {
    const { commit, fingerprints = [] } = unpackBasis(note.commit);
    const hasCommit = /^[0-9a-f]{7,64}$/.test(commit ?? "");
    return note.files
      .map((file, index) => ({ note, file, commit, fingerprint: fingerprints[index] }))
      .filter(({ file, fingerprint }) => (fingerprint || hasCommit) && isComparable(worktree, file))
      .slice(0, MOST_COMPARED);
  });
  const forGit = pairs.filter(({ fingerprint }) => !fingerprint);
  const blobs = await blobsOf(
    worktree,
    forGit.map(({ commit, file }) => `${commit}:${file}`),
  );
  const differs = await Promise.all(
    pairs.map((pair) =>
      pair.fingerprint
        ? pair.fingerprint !== (fingerprintOf(worktree, pair.file) ?? pair.fingerprint)
        : differsFrom(blobs[forGit.indexOf(pair)], resolve(worktree, pair.file)),
    ),
  );
  const changed = pairs.filter((_, index) => differs[index]);
  return notes.map((note) => changed.filter((pair) => pair.note === note).map(({ file }) => file));
}

function entryAt(worktree: string, file: string): ReturnType<typeof lstatSync> {
  const path = resolve(worktree, file);
  try {
    return pathWithin(worktree, path) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  } catch {
    return undefined;
  }
}

function isComparable(worktree: string, file: string): boolean {
  const entry = entryAt(worktree, file);
  return entry?.isFile() === true && entry.size <= MOST_FINGERPRINTED_BYTES && !/[\r\n]/.test(file);
}

/** The blob ids of these `commit:file` names. One is missing where git does not know it, or cannot answer in time. */
async function blobsOf(worktree: string, names: string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const answer = await git(worktree, ["cat-file", "--batch-check"], {
    input: `${names.join("\n")}\n`,
    timeoutMs: GIT_TIMEOUT_MS,
    // A partial clone would go to the network.
    env: { GIT_NO_LAZY_FETCH: "1" },
  }).catch(() => undefined);
  return answer?.stdout.split("\n").map((line) => /^([0-9a-f]+) blob \d+$/.exec(line)?.[1]) ?? [];
}

async function differsFrom(blob: string | undefined, path: string): Promise<boolean> {
  const content = blob && (await readFile(path).catch(() => undefined));
  if (!blob || !content) return false;
  const isBlob = (bytes: Buffer): boolean => blobId(bytes, blob) === blob;
  if (isBlob(content)) return false;
  // Git may have changed the line ends on checking it out.
  return (
    !content.includes("\r\n") ||
    !isBlob(Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1"))
  );
}
