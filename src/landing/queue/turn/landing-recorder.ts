// Keeps the record of one turn at the queue. A move of the base branch is written down before it is made, so that a
// kill at any point leaves entries that are true, and a landing that can be undone.
import { v4 as uuid } from "uuid";
import { isAncestor } from "../../../system/git/stacked-branches.ts";
import type { BranchMove } from "../../switching/move-branch.ts";
import type { Landed, Landing } from "../entry.ts";
import type { Queue } from "../queue.ts";
import { afterLandingOf, withStanding } from "../rules/standing.ts";
import type { BaseBranch } from "./base-branch.ts";

export class LandingRecorder {
  private readonly queue: Queue;
  private current: Landing | undefined;

  constructor(queue: Queue) {
    this.queue = queue;
  }

  /** Completes the record of a move that was cut short, if it was made. If not, the base's checkout is put back. */
  async recover(): Promise<void> {
    const landing = this.queue.store.latestLanding();
    if (!landing?.move) return;
    const base = this.queue.base(landing.baseBranch);
    if (await isAncestor(base.home, landing.move.to, `refs/heads/${base.name}`)) this.complete(landing);
    else {
      await base.recover();
      this.queue.store.saveLanding({ ...landing, move: null });
    }
  }

  countRuns(base: BaseBranch, tip: string, runs: number): void {
    if (runs === 0) return;
    const landing = this.landingAt(base, tip);
    this.save({ ...landing, gateRuns: landing.gateRuns + runs });
  }

  /** Has `make` move the base branch, and then records these entries, by id, as landed. */
  async move(
    base: BaseBranch,
    { from, to }: Pick<BranchMove, "from" | "to">,
    landed: [string, Omit<Landed, "state" | "landing">][],
    make: (onPushed: () => void) => Promise<void>,
  ): Promise<void> {
    const begun = this.landingAt(base, from);
    const entries = landed.map(
      ([id, each]) => [id, { ...each, state: "landed", landing: begun.id }] as const,
    );
    let landing = this.save({ ...begun, move: { to, entries: Object.fromEntries(entries) } });
    try {
      await make(() => {
        landing = this.save({ ...landing, isPushed: true });
      });
    } catch (error) {
      this.save({ ...landing, move: null });
      throw error;
    }
    this.current = this.complete(landing);
  }

  private complete({ move, ...landing }: Landing): Landing {
    const { store } = this.queue;
    const at = Date.now();
    const completed = { ...landing, at, after: move?.to ?? landing.after, move: null };
    store.atomically(() => {
      for (const [id, standing] of Object.entries(move?.entries ?? {}))
        store.update(id, (entry) => withStanding(entry, standing, at));
      const branches = Object.keys(move?.entries ?? {}).flatMap((id) => store.find(id)?.branch ?? []);
      for (const { id } of store.queued()) store.update(id, (entry) => afterLandingOf(entry, branches));
      store.saveLanding(completed);
    });
    return completed;
  }

  /** This turn's landing. A new one begins after a push, or if anybody else has moved the base branch. */
  private landingAt({ name: baseBranch }: BaseBranch, tip: string): Landing {
    const { current } = this;
    if (current?.baseBranch === baseBranch && current.after === tip && !current.isPushed) return current;
    const untouched = { before: tip, after: tip, gateRuns: 0, isPushed: false, isUndone: false, move: null };
    return { id: uuid(), baseBranch, at: Date.now(), ...untouched };
  }

  private save(landing: Landing): Landing {
    this.queue.store.saveLanding(landing);
    this.current = landing;
    return landing;
  }
}
