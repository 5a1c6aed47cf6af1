// Finds which intent made each commit. A shim says when a call that commits begins and when it is over, and
// the commits that the reflog gains meanwhile are that call's.
import { commitMadeIn, reflogOf } from "../../system/git/commits.ts";
import { Serial } from "../../system/serial.ts";
import type { CommitAuthor, CommitStore } from "../sqlite/commit-store.ts";

/** One commit that a running call is expected to make. */
interface Expected extends CommitAuthor {
  call: string;
  checkout: string;
}

export class CommitAuthors {
  private readonly store: CommitStore;
  private readonly isLive: (intent: string) => boolean;
  private readonly steps = new Serial();
  /** By checkout: the newest entry of its reflog that has been read. */
  private readonly lastRead = new Map<string, string | undefined>();
  private expected: Expected[] = [];

  constructor(store: CommitStore, isLive: (intent: string) => boolean) {
    this.store = store;
    this.isLive = isLive;
  }

  /** A call is about to make a commit in each of `checkouts`. With none, it is over. */
  expect(call: string, author: CommitAuthor, checkouts: string[]): Promise<void> {
    return this.steps.run(async () => {
      const earlier = this.expected.filter((each) => each.call === call).map(({ checkout }) => checkout);
      for (const checkout of new Set([...earlier, ...checkouts])) await this.readReflog(checkout);
      const others = this.expected.filter((each) => each.call !== call);
      this.expected = [...others, ...checkouts.map((checkout) => ({ ...author, call, checkout }))];
    });
  }

  /** The authors of those commits that an intent made in this checkout, even in a call that still runs. */
  of(commits: string[], checkout: string): Promise<(CommitAuthor & { commit: string })[]> {
    return this.steps.run(async () => {
      if (this.expected.some((each) => each.checkout === checkout)) await this.readReflog(checkout);
      return commits.flatMap((commit) => {
        const author = this.store.authorOf(commit, checkout);
        return author ? [{ ...author, commit }] : [];
      });
    });
  }

  /** Gives each new commit to the call that began last: one that began earlier is busy with something else. */
  private async readReflog(checkout: string): Promise<void> {
    const entries = await reflogOf(checkout).catch((): string[] => []);
    const known = entries.indexOf(this.lastRead.get(checkout) ?? "");
    this.lastRead.set(checkout, entries[0]);
    const made = (known === -1 ? entries : entries.slice(0, known)).flatMap(
      (entry) => commitMadeIn(entry) ?? [],
    );
    for (const commit of made.reverse()) {
      const author = this.expected.findLast((each) => each.checkout === checkout);
      if (author) this.store.add(commit, checkout, author);
      this.expected = this.expected.filter((each) => each !== author);
    }
    // A shim that was killed never says that its call is over.
    this.expected = this.expected.filter((each) => each.checkout !== checkout || this.isLive(each.intent));
  }
}
