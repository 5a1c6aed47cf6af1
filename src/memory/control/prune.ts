// Removing what is old and no longer of use. Unlike what is forgotten, it may be learnt or imported again.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, TetherError } from "../../core/errors.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import { gitOutput, records } from "../../system/git/git.ts";
import { commonGitFolder, type Workspace } from "../../system/workspace.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import { RemovalStore } from "../sqlite/removal-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import type { Memory } from "../synthesis/memory.ts";

export interface Pruning {
  sessions: string[];
  threads: string[];
  memories: string[];
  observations: string[];
  traces: number;
  jobs: number;
}

export async function prune(
  database: Database,
  workspace: Workspace,
  { before, dryRun }: { before: number; dryRun: boolean },
): Promise<Pruning> {
  const exists = await fileFinder(workspace).catch((error) => {
    throw new TetherError(`git cannot list this clone's files (${messageOf(error)}), so nothing was pruned.`);
  });
  const isStale = ({ files, updatedAt, corrected }: Memory): boolean =>
    updatedAt < before && !corrected && files.length > 0 && !files.some(exists);
  new SessionStore(database).noticeDeaths();
  const removals = new RemovalStore(database);
  return removals.atomically({ dryRun }, () => {
    // Memories first, as that frees their observations and then their traces.
    const memories = removeMemories(database, "memory", isStale);
    const observations = removeMemories(database, "observation", isStale);
    const threads = removeEndedThreads(database, before);
    const { sessions, ...counts } = removals.pruneSessions(removals.idleSessions(before));
    return { sessions, threads, memories, observations, ...counts };
  });
}

function removeMemories(
  database: Database,
  layer: Memory["layer"],
  isStale: (memory: Memory) => boolean,
): string[] {
  const store = new MemoryStore(database);
  const stale = store.list({ layer }).filter((each) => isStale(each) && store.madeFrom(each.id).length === 0);
  for (const memory of stale) {
    store.remove(memory);
    new EpisodeStore(database).forgetShown(layer, memory.id);
  }
  return stale.map(({ id }) => id);
}

function removeEndedThreads(database: Database, before: number): string[] {
  const ended = new ThreadStore(database).list({ states: ["completed", "dropped"] });
  const ids = ended.filter(({ updatedAt }) => updatedAt < before).map(({ id }) => id);
  for (const id of ids) {
    new ThreadStore(database).remove(id);
    new EpisodeStore(database).forgetShown("thread", id);
  }
  return ids;
}

/** Returns a test of whether a file exists. Memory is the whole clone's, so any worktree or local branch counts. */
async function fileFinder(workspace: Workspace): Promise<(file: string) => boolean> {
  const worktrees = [workspace.worktree];
  const committed = new Set<string>();
  if (commonGitFolder(workspace)) {
    const ask = (...args: string[]): Promise<string> => gitOutput(workspace.worktree, args);
    worktrees.push(...((await ask("worktree", "list", "--porcelain")).match(/(?<=^worktree ).+/gm) ?? []));
    const trees = await ask("for-each-ref", "--format=%(tree)", "refs/heads");
    for (const tree of new Set(trees.match(/\w+/g))) {
      for (const path of records(await ask("ls-tree", "-rtz", "--name-only", tree))) committed.add(path);
    }
  }
  return (file) => committed.has(file) || worktrees.some((worktree) => existsSync(join(worktree, file)));
}
