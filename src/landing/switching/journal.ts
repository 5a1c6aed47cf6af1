// Each sync has a scratch folder in its worktree's git folder. Before the tree is touched, a journal there says how
// to put it back. A folder whose process is dead is that of a sync that was killed.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { basename, join } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { readContent, readTextFile, writePrivateFile } from "../../system/files.ts";
import { commonFolderOf, currentBranch, gitFolderOf, headCommit } from "../../system/git/head.ts";
import { isAlive, ownIdentity } from "../../system/processes.ts";
import { Overtaken } from "../stops.ts";
import { indexLockOf, lockedIndex } from "./bad-states.ts";
import type { RefUpdate } from "./ref-transaction.ts";
import { moveSubmodules, reversed, type SubmoduleMove } from "./submodules.ts";
import { type Swap, undoSwaps } from "./swaps.ts";

const SCRATCH_NAME = /^tether-sync-(\d+)-([0-9a-f]*)-/;

export interface Journal {
  /** The branch comes first. Once that has moved, the sync is made. */
  refs: RefUpdate[];
  swaps: Swap[];
  submodules: SubmoduleMove[];
}

export async function withScratchFolder<T>(
  worktree: string,
  use: (scratch: string) => Promise<T>,
): Promise<T> {
  const { pid, started } = ownIdentity();
  const name = `tether-sync-${pid}-${Buffer.from(started).toString("hex")}-${randomUUID().slice(0, 8)}`;
  const scratch = join(gitFolderOf(worktree), name);
  fs.mkdirSync(scratch, { mode: 0o700 });
  try {
    return await use(scratch);
  } finally {
    // A journal that is still there could not be played back, and its backups are needed for another try.
    if (!fs.existsSync(journalIn(scratch))) fs.rmSync(scratch, { recursive: true, force: true });
  }
}

export function writeJournal(scratch: string, journal: Journal): void {
  writePrivateFile(journalIn(scratch), JSON.stringify(journal));
}

export function removeJournal(scratch: string): void {
  fs.rmSync(journalIn(scratch), { force: true });
}

/** Holds git's lock on the index for a step that never waits. The lock names its folder, so it is known for ours. */
export function withIndexLock(worktree: string, scratch: string, step: () => void): void {
  const lock = indexLockOf(worktree);
  fs.writeFileSync(claimIn(scratch), basename(scratch));
  try {
    fs.linkSync(claimIn(scratch), lock);
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw new Overtaken(lockedIndex(lock));
    fs.copyFileSync(claimIn(scratch), lock, fs.constants.COPYFILE_EXCL);
  }
  try {
    step();
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

export async function rollBack(worktree: string, { swaps, submodules }: Journal): Promise<void> {
  undoSwaps(swaps, worktree);
  await moveSubmodules(submodules.map(reversed));
}

/** Puts a worktree back as it was if a sync was killed half way there. Returns whether one was. */
export async function recoverFromKilledSync(worktree: string): Promise<boolean> {
  const gitFolder = gitFolderOf(worktree);
  let wasHalfWay = false;
  for (const name of fs.existsSync(gitFolder) ? fs.readdirSync(gitFolder) : []) {
    const [, pid, started = ""] = SCRATCH_NAME.exec(name) ?? [];
    if (!pid || isAlive({ pid: Number(pid), started: Buffer.from(started, "hex").toString() })) continue;
    const scratch = join(gitFolder, name);
    const text = readTextFile(journalIn(scratch));
    const journal: Journal | undefined = text === undefined ? undefined : JSON.parse(text);
    if (journal && fs.existsSync(claimIn(scratch)) && (await isStillWhereItBegan(worktree, journal))) {
      await rollBack(fs.realpathSync(worktree), journal);
      wasHalfWay = true;
    }
    if (journal) removeRefLocks(gitFolder, journal);
    if (String(readContent(indexLockOf(worktree), name.length)) === name) fs.rmSync(indexLockOf(worktree));
    removeJournal(scratch);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return wasHalfWay;
}

/** If not, the sync was complete, or the user has moved on, and the files are no longer the sync's to put back. */
async function isStillWhereItBegan(worktree: string, { refs: [branch] }: Journal): Promise<boolean> {
  const isOnIt = `refs/heads/${await currentBranch(worktree)}` === branch?.ref;
  return isOnIt && (await headCommit(worktree)) === branch.before;
}

/** Removes the locks that git leaves if it is killed too. They are known by the commits that they hold. */
function removeRefLocks(gitFolder: string, { refs }: Journal): void {
  for (const { ref, after } of refs) {
    const lock = join(commonFolderOf(gitFolder), `${ref}.lock`);
    if (readTextFile(lock)?.trim() !== after) continue;
    fs.rmSync(lock, { force: true });
    if (ref.startsWith("refs/heads/")) fs.rmSync(join(gitFolder, "HEAD.lock"), { force: true });
  }
}

function journalIn(scratch: string): string {
  return join(scratch, "journal.json");
}

/** It exists from just before the first file is touched. */
function claimIn(scratch: string): string {
  return join(scratch, "lock");
}
