// Each sync has a scratch folder in its worktree's git folder. Before the tree is touched, a journal there says how
// to put it back. A folder whose process is dead is that of a sync that was killed.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { basename, join } from "node:path";
import { codeOf } from "../../../core/errors.ts";
import { readTextFile, writePrivateFile } from "../../../system/files.ts";
import { git } from "../../../system/git/git.ts";
import { commonFolderOf, gitFolderOf } from "../../../system/git/head.ts";
import { isAlive, ownIdentity } from "../../../system/processes.ts";
import { indexLockOf, lockedIndex } from "../bad-states.ts";
import { Overtaken } from "../stops.ts";
import type { RefUpdate } from "./ref-transaction.ts";
import { moveSubmodules, reversed, type SubmoduleMove } from "./submodules.ts";
import { type Swap, undoSwaps } from "./swaps.ts";

const SCRATCH_NAME = /^tether-sync-(\d+)-([0-9a-f]*)-/;

export interface Journal {
  /** The sync is made once the first of these has been. */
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

/** Writes the journal, and takes git's lock on the index. The lock names its folder, so it is known for this sync's. */
export function beginJournal(worktree: string, scratch: string, journal: Journal): void {
  writePrivateFile(journalIn(scratch), JSON.stringify(journal));
  const lock = indexLockOf(worktree);
  const claim = join(scratch, "lock");
  fs.writeFileSync(claim, basename(scratch));
  try {
    fs.linkSync(claim, lock);
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw new Overtaken(lockedIndex(lock));
    fs.copyFileSync(claim, lock, fs.constants.COPYFILE_EXCL);
  }
}

export function endJournal(worktree: string, scratch: string): void {
  fs.rmSync(journalIn(scratch), { force: true });
  const lock = indexLockOf(worktree);
  if (fs.existsSync(lock) && fs.readFileSync(lock, "latin1") === basename(scratch)) fs.rmSync(lock);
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
    if (journal && !(await wasMade(worktree, journal))) {
      await rollBack(fs.realpathSync(worktree), journal);
      wasHalfWay = true;
    }
    if (journal) removeRefLocks(gitFolder, journal);
    endJournal(worktree, scratch);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return wasHalfWay;
}

async function wasMade(worktree: string, { refs: [first] }: Journal): Promise<boolean> {
  if (!first?.after) return false;
  if ((await git(worktree, ["rev-parse", "--verify", "--quiet", first.ref])).stdout.trim() === first.before)
    return false;
  return (await git(worktree, ["merge-base", "--is-ancestor", first.after, first.ref])).code === 0;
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
