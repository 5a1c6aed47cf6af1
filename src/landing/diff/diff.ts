// A piece of work's own changes, as a patch. Every object that this takes is written aside, and none in the clone.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TetherError } from "../../core/errors.ts";
import { gitFailure, records } from "../../system/git/git.ts";
import { commonFolderOf, gitFolderOf } from "../../system/git/head.ts";
import { type Clone, readClone } from "../git/clone.ts";
import type { Repository } from "../git/repository.ts";
import { pathsBetween, withPathsOf } from "../git/trees.ts";
import { Blocked, Conflict } from "../stops.ts";
import { readChangesBefore, readLandedChanges } from "./landed-changes.ts";
import { type OwnChanges, readOwnChanges, type Source } from "./own-changes.ts";

export interface DiffRequest {
  /** Any worktree of the clone. */
  here: string;
  /** The `base_branch` setting. */
  baseBranch: string | null;
  source: Source;
  /** The commit of the base branch in which the queue landed the source's tip, if it did. */
  landedIn?: string;
  /** The files to keep, where the source holds others' work too. */
  only?: string[];
  /** For `git diff-tree`: what to print. */
  format: string[];
}

export interface FileDiff {
  path: string;
  /** Null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface Diff extends Omit<OwnChanges, "from" | "to"> {
  baseBranch: string;
  files: FileDiff[];
  /** The source's changed files that are not among `only`. */
  others: string[];
  output: Buffer;
}

export async function diffOf(request: DiffRequest): Promise<Diff> {
  const { here: worktree, baseBranch } = request;
  const scratch = mkdtempSync(join(tmpdir(), "tether-"));
  try {
    const env = objectsAside(worktree, scratch);
    return await readDiff(await readClone({ worktree, baseBranch, dryRun: true }, scratch, env), request);
  } catch (error) {
    if (error instanceof Conflict)
      throw new TetherError("the base branch conflicts with its remote. Merge the two with git first.");
    throw error instanceof Blocked ? new TetherError(error.message) : error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function readDiff(clone: Clone, request: DiffRequest): Promise<Diff> {
  const { repo, baseBranch } = clone;
  const { from, to: whole, ...changes } = await changesOf(clone, request);
  const { only, format } = request;
  const others = only ? (await pathsBetween(repo, from, whole)).filter((path) => !only.includes(path)) : [];
  const trees = [from, await withPathsOf(repo, whole, from, others)];
  const [counts, output] = await Promise.all([
    compare(repo, ["--numstat", "-z", "--no-renames"], trees),
    compare(repo, ["--find-renames", ...format], trees),
  ]);
  return { ...changes, baseBranch, others, output, files: records(counts.toString()).map(parseCounts) };
}

async function changesOf(clone: Clone, { source, landedIn }: DiffRequest): Promise<OwnChanges> {
  if (landedIn) return readChangesBefore(clone, source, landedIn);
  const changes = await readOwnChanges(clone, source);
  const landed = changes.from === changes.to && (await readLandedChanges(clone, source));
  return landed ? { ...changes, ...landed } : changes;
}

/** The variable that has git write objects in the scratch folder, and still read the clone's. */
function objectsAside(worktree: string, scratch: string): NodeJS.ProcessEnv {
  const objects = join(scratch, "objects");
  mkdirSync(join(objects, "info"), { recursive: true });
  writeFileSync(join(objects, "info/alternates"), `${commonFolderOf(gitFolderOf(worktree))}/objects\n`);
  return { GIT_OBJECT_DIRECTORY: objects };
}

/** Plumbing, so that no setting of the user's can make the patch one that `git apply` refuses. */
async function compare(repo: Repository, format: string[], trees: string[]): Promise<Buffer> {
  const args = ["diff-tree", "-r", "--ignore-submodules=none", ...format, ...trees];
  const result = await repo.run(args, { encoding: "latin1" });
  if (result.code !== 0) throw gitFailure(result);
  return Buffer.from(result.stdout, "latin1");
}

function parseCounts(record: string): FileDiff {
  const [added, removed, ...path] = record.split("\t");
  const count = (text?: string): number | null => (text === "-" ? null : Number(text));
  return { path: path.join("\t"), added: count(added), removed: count(removed) };
}
