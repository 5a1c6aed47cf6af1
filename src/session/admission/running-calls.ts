// The calls that have been allowed and not yet reported, and what they have written.
import { join } from "node:path";
import { v4 as uuid } from "uuid";
import type { WrittenEdit } from "../../intents/change.ts";
import { readContent } from "../../system/files.ts";
import { committedContents } from "../../system/git/git.ts";
import { type FoundWrites, TreeWatch } from "../../system/git/tree-watch.ts";
import type { Logger } from "../../system/logger.ts";
import { Drafts } from "./drafts.ts";
import type { GuardedCall } from "./guarded-call.ts";

/**
 * Limits for a call that writes every file. Past the first, a file is claimed by path alone; past the
 * second, not at all.
 */
const MOST_WRITES_READ = 50;
const MOST_WRITES = 1000;
const MAX_READ_BYTES = 1024 * 1024;

interface CollectedWrites {
  writes: WrittenEdit[];
  /** The calls that will write nothing more. */
  over: string[];
  /** The one command that can have made the writes that were not announced. */
  command: string | undefined;
  /** The branch of each worktree in which a command ran. */
  branches: Map<string, string | null>;
  /** Removes the drafts. Call it once the master has been told. */
  dispose(): void;
}

interface CallParts {
  inGit: boolean;
  scratchFolder: string;
  log: Logger;
}

export class RunningCalls {
  private readonly parts: CallParts;
  private readonly watches = new Map<string, TreeWatch>();
  private readonly watched = new Set<string>();
  private calls: GuardedCall[] = [];

  constructor(parts: CallParts) {
    this.parts = parts;
  }

  get isEmpty(): boolean {
    return this.calls.length === 0;
  }

  add(call: GuardedCall): void {
    this.calls.push(call);
  }

  /** Ends an author's reservations. They are let go when writes are next collected. */
  endReservationsOf(author: string): void {
    for (const call of this.calls) if (call.isReservation && call.author === author) call.giveUp();
  }

  /** Takes a last look before the call runs. `plannedIn` gives the files that the plan names in a worktree. */
  async watch(call: GuardedCall, plannedIn: (worktree: string) => string[]): Promise<void> {
    for (const worktree of call.unseenIn.filter((each) => !this.watched.has(each))) {
      const watch = this.watches.get(worktree) ?? new TreeWatch(worktree, this.parts.inGit);
      this.watches.set(worktree, watch);
      await this.orLogged(async () => {
        await watch.begin(plannedIn(worktree));
        this.watched.add(worktree);
      });
    }
  }

  /**
   * What has been written since the last collection. Calls that are over, or have written all they will, are
   * let go.
   */
  async collectWrites(isOver: (call: GuardedCall) => boolean): Promise<CollectedWrites> {
    const drafts = new Drafts(this.parts.scratchFolder, uuid());
    const writes: WrittenEdit[] = [];
    for (const { write, content } of this.calls.flatMap((call) => call.takeWrites())) {
      writes.push(write);
      this.watches.get(write.worktree)?.expect(write.path, content);
    }
    const over = this.calls.filter((call) => isOver(call) || !call.hasMoreToWrite);

    const [firstUnseen, ...moreUnseen] = this.calls.filter(({ unseenIn }) => unseenIn.length > 0);

    const branches = new Map<string, string | null>();
    for (const [worktree, watch] of this.watches) {
      if (!this.watched.has(worktree)) continue;
      await this.orLogged(async () => {
        writes.push(...(await describeFound(worktree, await watch.takeWrites(), drafts)));
        branches.set(worktree, watch.branch);
      });
    }

    this.calls = this.calls.filter((call) => !over.includes(call));
    for (const worktree of this.watched) {
      if (!this.calls.some(({ unseenIn }) => unseenIn.includes(worktree))) this.watched.delete(worktree);
    }
    const dispose = (): void => {
      drafts.remove();
      for (const call of over) call.dispose();
    };
    return {
      writes: writes.slice(0, MOST_WRITES),
      over: over.map(({ id }) => id),
      command: moreUnseen.length === 0 ? firstUnseen?.command : undefined,
      branches,
      dispose,
    };
  }

  /** Logs a failed look at the tree. The call is allowed whether or not its writes can be found. */
  private orLogged(look: () => Promise<void>): Promise<void> {
    return look().catch((error) => this.parts.log.warn({ err: error }, "could not compare the tree"));
  }
}

async function describeFound(
  worktree: string,
  { writes, head }: FoundWrites,
  drafts: Drafts,
): Promise<WrittenEdit[]> {
  const read = writes.slice(0, MOST_WRITES_READ).map(({ path }) => path);
  const committed = head && read.length > 0 ? await committedContents(worktree, head, read) : [];
  return writes.slice(0, MOST_WRITES).flatMap(({ path, before: earlier, isFresh }, index): WrittenEdit[] => {
    const isRead = index < MOST_WRITES_READ;
    const known = earlier === "committed" ? (committed[index] ?? null) : earlier;
    const before = drafts.save(isRead ? known : "unknown");
    const after = drafts.save(readContent(join(worktree, path), isRead ? MAX_READ_BYTES : 0));
    if (before === after && before !== "unknown") return [];
    return [{ worktree, path, before, after, overwrites: false, kind: isFresh ? "fresh" : "dirty" }];
  });
}
