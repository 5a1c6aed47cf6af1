// Keeps a worktree still while another process syncs it. No call begins there and nobody looks at it, so what the sync
// writes is neither an agent's work nor a loss.
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { oneLine, shortId } from "../../core/text.ts";
import { asOther, type Intent, isLive } from "../../intents/intent.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { Busy } from "../../intents/verdict.ts";
import type { OperationParams, OperationResult } from "../../protocol/operations.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import type { Logger } from "../../system/logger.ts";
import { isCheckout } from "../../system/paths.ts";
import { Wakeup } from "../../system/wakeup.ts";
import type { Histories } from "./histories.ts";
import type { RunningCall, RunningSync } from "./records.ts";

const WAIT_MS = 250;
/** How long an allowed edit is waited for. One that takes longer is at a permission prompt. */
const EDIT_MS = 2000;
const SYNCING: Busy = { verdict: "busy", reason: "waiting for a sync of this worktree" };
const LOOKING: Busy = { verdict: "busy", reason: "taking a snapshot of the uncommitted files" };

type Ending = OperationParams<"endSync">["ending"];

interface RunningSyncParts {
  histories: Histories;
  ledger: Ledger;
  log: Logger;
}

export class RunningSyncs {
  private readonly parts: RunningSyncParts;
  private readonly beginnings = new SlowJobs<OperationResult<"beginSync">>();
  private readonly endings = new SlowJobs<void>();
  private readonly ended = new Wakeup();
  /** The killed syncs that a sweep has tried to recover. After that, only a caller who needs the tree tries. */
  private readonly swept = new Set<string>();

  constructor(parts: RunningSyncParts) {
    this.parts = parts;
  }

  async begin(sync: RunningSync): Promise<OperationResult<"beginSync">> {
    const running = this.parts.histories.parts.store.syncIn(sync.worktree);
    const busy = running?.id === sync.id ? undefined : await this.busyIn([sync.worktree]);
    const answer = busy ?? (await this.beginnings.outcome(sync.id, () => this.start(sync)))?.value ?? LOOKING;
    if (answer === SYNCING && !busy) await this.ended.next(WAIT_MS);
    return answer;
  }

  async end({ id, worktree, ending }: OperationParams<"endSync">): Promise<OperationResult<"endSync">> {
    return (await this.endings.outcome(id, () => this.finish(id, worktree, ending))) ? null : LOOKING;
  }

  /**
   * Busy, after a short wait, if one of these worktrees is being synced. That is so even if the sync ends meanwhile, as
   * the caller has read the old files. A killed sync is recovered.
   */
  async busyIn(worktrees: string[]): Promise<Busy | undefined> {
    const { store, isAlive } = this.parts.histories.parts;
    const sync = store.runningSyncs().find(({ worktree }) => worktrees.includes(worktree));
    if (!sync) return undefined;
    if (isAlive(sync.owner) && !sync.hasFailed) await this.ended.next(WAIT_MS);
    else await this.end({ ...sync, ending: "failed" });
    return SYNCING;
  }

  /** Recovers the syncs whose process has died. */
  sweep(): void {
    const { histories, log } = this.parts;
    for (const { id, worktree, owner } of histories.parts.store.runningSyncs()) {
      if (this.swept.has(id) || histories.parts.isAlive(owner)) continue;
      this.swept.add(id);
      this.finish(id, worktree, "failed").catch((error) => log.error({ err: error }, "a sync is half done"));
    }
  }

  private start(sync: RunningSync): Promise<OperationResult<"beginSync">> {
    const { histories, ledger } = this.parts;
    const { store } = histories.parts;
    const { id, worktree, asker, undoes } = sync;
    return histories.use(worktree, async (history) => {
      const running = store.syncIn(worktree);
      if (running) return running.id === id ? { blockedBy: null } : SYNCING;
      const call = history.runningCalls(ledger).find(({ session }) => session !== asker?.session);
      if (call?.edits && Date.now() - call.beganAt < EDIT_MS) return SYNCING;
      if (call) return { blockedBy: describeCall(call, ledger.find(call.intent)) };

      await history.update(ledger, [], true);
      const caller = asker && { ...asker, agent: ledger.find(asker.intent)?.agent ?? "agent" };
      store.transact(() => {
        history.addSnapshot({ id, before: undoes ? "undo" : "sync", caller });
        store.saveSync(worktree, sync);
      });
      return { blockedBy: null };
    });
  }

  private async finish(id: string, worktree: string, ending: Ending): Promise<void> {
    const { histories, ledger, log } = this.parts;
    const { store } = histories.parts;
    const sync = await histories.use(worktree, async (history) => {
      const running = store.syncIn(worktree);
      if (running?.id !== id) return undefined;
      if (ending === "failed") await this.recover(running);
      if (ending !== "unchanged")
        await history
          .acceptSync(ledger, running, ending === "failed" ? [] : ending.conflicts)
          .catch((error) => log.warn({ err: error }, "could not compare the tree"));
      store.transact(() => {
        this.completeSnapshot(running, ending);
        store.saveSync(worktree, undefined);
      });
      // Begun before the tree is let go, so that a call that has waited gets its notice with its verdict.
      return { told: typeof ending === "string" ? undefined : this.tell(running, ending) };
    });
    await sync?.told;
    this.swept.delete(id);
    this.ended.notify();
  }

  private async recover(sync: RunningSync): Promise<void> {
    const { worktree } = sync;
    this.parts.histories.parts.store.saveSync(worktree, { ...sync, hasFailed: true });
    if (!isCheckout(worktree)) return;
    const { recoverFromKilledSync } = await import("../../landing/sync/sync.ts");
    await recoverFromKilledSync(worktree).catch((error) => {
      throw new TetherError(
        `a sync of ${worktree} stopped half way and cannot be taken back (${messageOf(error)}), so nothing may ` +
          "change that worktree. Remove the cause, and try again.",
        ExitCode.masterUnreachable,
      );
    });
  }

  /** Gives the snapshot its way back. One from before a sync that changed nothing is of no use. */
  private completeSnapshot({ id, undoes }: RunningSync, ending: Ending): void {
    const { store } = this.parts.histories.parts;
    const snapshot = store.findSnapshot(id);
    if (!snapshot || ending === "failed") return;
    if (ending === "unchanged") {
      store.removeSnapshot(id);
      return;
    }
    store.saveSnapshot({ ...snapshot, sync: { summary: ending.summary, undo: ending.undo } });
    if (undoes) store.markUndoable(undoes, false);
    store.markUndoable(id, ending.undo !== null);
  }

  /** Logs the sync for each intent that has work in the tree, and leaves a notice for those that did not ask. */
  private async tell(sync: RunningSync, { summary, files }: Exclude<Ending, string>): Promise<void> {
    const { ledger } = this.parts;
    const { id: snapshot, worktree, asker } = sync;
    const isThere = (intent: Intent): boolean =>
      asOther(intent).worktree === worktree || intent.footprints.some((file) => file.worktree === worktree);
    const readers = ledger.counted.filter((intent) => intent.id === asker?.intent || isThere(intent));
    const event = { snapshot, actor: asker ? "agent" : "user", summary, files } as const;
    const told = readers.map((reader) => {
      const hasAsked = reader.id === asker?.intent || (reader.session === asker?.session && !isLive(reader));
      const params = { ...event, intent: reader.id, hasAsked };
      return ledger.waitUnlessOutage(ledger.tell("synced", params), { move: "synced", params });
    });
    await Promise.all(told);
  }
}

function describeCall({ intent, worktree, command }: RunningCall, caller: Intent | undefined): string {
  const what = command === null ? "making an edit" : `running \`${oneLine(command, 60)}\``;
  return `${caller?.agent ?? "agent"} ${shortId(intent)} is ${what} in ${worktree}. Try again once that has ended.`;
}
