// Finds who made an entry of the stash by who was running, as a script's `git stash` cannot be read beforehand.
import { isOneSession } from "../../intents/losses/suspects.ts";
import { branchesOutside, listStash, readStash, type StashEntry } from "../../system/git/stash.ts";
import type { StashMakers } from "../../system/stash-makers.ts";
import type { Heads, RunningCall } from "./records.ts";

export class StashWatch {
  private readonly worktree: string;
  private readonly makers: StashMakers;
  /** The stash and the branch at the last look. Absent before the first. */
  private last: { entries: StashEntry[]; branch: string | null } | undefined;

  constructor(worktree: string, makers: StashMakers) {
    this.worktree = worktree;
    this.makers = makers;
  }

  /**
   * Gives the entries that were made here since the last look to the session whose `commands` were running, if those
   * are all one session's. Returns the commit of the first.
   */
  async update({ stashes, branch }: Heads, commands: RunningCall[]): Promise<string | undefined> {
    const { last, worktree, makers } = this;
    const entries = await this.entries(stashes);
    this.last = { entries, branch };
    const [command] = commands;
    if (!last || !command || !isOneSession(commands)) return undefined;

    const known = new Set(last.entries.map(({ commit }) => commit));
    const appeared = entries.filter(
      (entry) => !known.has(entry.commit) && (entry.branch === branch || entry.branch === last.branch),
    );
    if (appeared.length === 0) return undefined;
    // Two worktrees may both have a detached HEAD, and then an entry does not say which it came from.
    const elsewhere = await branchesOutside(worktree);
    const made = appeared.filter((entry) => !elsewhere.some((other) => other === entry.branch));
    const maker = { session: command.session, worktree, isPlain: !command.context.editsAreSeen };
    for (const { commit } of made) if (!makers.of(commit)) makers.record(commit, maker);
    return made.at(-1)?.commit;
  }

  /** git is asked only if the stash has no file to read, and its length has changed. */
  private async entries(length: number): Promise<StashEntry[]> {
    if (length === 0) return [];
    const unchanged = this.last?.entries.length === length ? this.last.entries : undefined;
    return readStash(this.worktree) ?? unchanged ?? listStash(this.worktree);
  }
}
