// Notices when a checkout's branch is switched under an agent.
import { join } from "node:path";
import { fileStamp } from "../../system/files.ts";
import { currentBranch, gitFolderOf } from "../../system/git/head.ts";

export interface BranchSwitch {
  checkout: string;
  /** Null is a detached HEAD. */
  from: string | null;
  to: string | null;
}

interface Watched {
  headFile: string;
  stamp: string;
  branch: Promise<string | null>;
  /** The last switch that the agent was told of, and the last reply that it had written by then. */
  told?: { change: BranchSwitch; reply: number };
}

/** What one agent or subagent knows of the branches of the checkouts that it has worked in. */
export class BranchWatch {
  private readonly watched = new Map<string, Watched>();
  /** The branches that its own running calls may switch to. Null stands for any. */
  private expected: (string | null)[] = [];
  private reply = -1;

  /** Starts to watch a checkout, from the branch that it is on now. */
  enter(checkout: string): void {
    if (this.watched.has(checkout)) return;
    const headFile = join(gitFolderOf(checkout), "HEAD");
    this.watched.set(checkout, { headFile, stamp: fileStamp(headFile), branch: currentBranch(checkout) });
  }

  noteReply(reply: number): void {
    this.reply = reply;
  }

  expect(branches: (string | null)[]): void {
    this.expected.push(...branches);
  }

  /** Its calls are over. Returns the switches that it has yet to hear of, and counts them as told. */
  async takeSwitches(): Promise<BranchSwitch[]> {
    const switches: BranchSwitch[] = [];
    for (const [checkout, watched] of this.watched) {
      const stamp = fileStamp(watched.headFile);
      if (stamp === "absent") this.watched.delete(checkout);
      else if (stamp !== watched.stamp) switches.push(...(await this.look(checkout, watched)));
    }
    this.expected = [];
    return switches;
  }

  /**
   * The switch, if any, that a call of the present reply was written without knowing of. It always asks for the
   * branch, as the file HEAD never changes where git keeps references in a table.
   */
  async unknownSwitch(checkout: string): Promise<BranchSwitch | undefined> {
    const watched = this.watched.get(checkout);
    if (watched) await this.look(checkout, watched);
    return watched?.told?.reply === this.reply ? watched.told.change : undefined;
  }

  private async look(checkout: string, watched: Watched): Promise<BranchSwitch[]> {
    watched.stamp = fileStamp(watched.headFile);
    const [before, now] = [watched.branch, currentBranch(checkout)];
    watched.branch = now;
    const change = { checkout, from: await before, to: await now };
    if (change.from === change.to) return [];
    watched.told = this.isOwn(change) ? undefined : { change, reply: this.reply };
    return watched.told ? [change] : [];
  }

  /** A branch may be named with its remote, or joined to an option as in `--create=topic`. */
  private isOwn({ to }: BranchSwitch): boolean {
    return this.expected.some((name) => name === null || to === null || name.endsWith(to));
  }
}
