// Notices that a sync has been taken back, by an undo, a reset or a switch of branch. While HEAD stays where it is,
// that costs a few `stat` calls, and for an intent that no sync has brought anything, nothing.
import { unique } from "../../core/text.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import { baseStamp } from "../../system/git/base-stamp.ts";
import { isAncestor } from "../../system/git/stacked-branches.ts";
import { isCheckout } from "../../system/paths.ts";

export class TakenBack {
  private readonly ledger: Ledger;
  /** By intent: the state of its HEAD when that last had all of its syncs. */
  private readonly stamps = new Map<string, string>();

  constructor(ledger: Ledger) {
    this.ledger = ledger;
  }

  /** Has an intent forget the work that its tree no longer has. */
  async review(id: string): Promise<void> {
    const { ledger, stamps } = this;
    const intent = ledger.find(id);
    const synced = unique(intent?.takenIn.flatMap(({ commit }) => commit ?? []) ?? []);
    if (!intent || synced.length === 0 || !isCheckout(intent.worktree)) return;
    const stamp = [baseStamp(intent.worktree, null), ...synced].join();
    if (stamps.get(id) === stamp) return;

    const commits: string[] = [];
    for (const commit of synced)
      if (!(await isAncestor(intent.worktree, commit, "HEAD"))) commits.push(commit);
    for (const known of stamps.keys()) if (!ledger.find(known)) stamps.delete(known);
    if (commits.length === 0) stamps.set(id, stamp);
    else {
      const params = { intent: id, commits };
      await ledger.waitUnlessOutage(ledger.tell("tookBack", params), { move: "tookBack", params });
    }
  }
}
