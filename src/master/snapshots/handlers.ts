// Answers the requests that look at a tree. A first look at a large one outlasts a request, which is then made again.
import { worktreesOf } from "../../intents/change.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { Busy, EventNotice } from "../../intents/verdict.ts";
import type { HandlersOf } from "../../protocol/answering.ts";
import type { OperationResult, operations } from "../../protocol/operations.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import type { RestoreView, SyncUndoing } from "../../protocol/snapshot-views.ts";
import type { Histories } from "./histories.ts";
import { listSnapshots } from "./listing.ts";
import type { Heads } from "./records.ts";
import type { RunningSyncs } from "./running-syncs.ts";
import { keepStart, restoreStart } from "./starting-trees.ts";
import { revert, undo } from "./undo.ts";
import type { WatchedCalls } from "./watched-calls.ts";

const STILL_LOOKING: Busy = { verdict: "busy", reason: "taking a snapshot of the uncommitted files" };

type Handlers = Pick<
  HandlersOf<typeof operations>,
  | "begin"
  | "changed"
  | "alerts"
  | "snapshots"
  | "keepStart"
  | "restoreStart"
  | "lastUndoableAt"
  | "lastUndoableIn"
  | "undo"
  | "revert"
  | "beginSync"
  | "endSync"
>;

interface HandlerParts {
  histories: Histories;
  calls: WatchedCalls;
  syncs: RunningSyncs;
  ledger: Ledger;
  alertsOf(intent: string): Promise<EventNotice[]>;
}

export function snapshotHandlers({ histories, calls, syncs, ledger, alertsOf }: HandlerParts): Handlers {
  const reports = new SlowJobs<Awaited<ReturnType<WatchedCalls["report"]>>>();
  const beginnings = new SlowJobs<boolean>();
  const undoings = new SlowJobs<RestoreView | SyncUndoing>();
  const reverts = new SlowJobs<RestoreView[]>();
  const starts = new SlowJobs<boolean>();
  const restores = new SlowJobs<Heads["commits"]>();
  const noticesOf = async (intent: string): Promise<OperationResult<"alerts">> => ({
    alerts: await alertsOf(intent),
    losses: await calls.takeLosses(intent),
  });
  return {
    async begin(params) {
      const busy = await syncs.busyIn(worktreesOf(params.change));
      if (busy) return busy;
      const hasBegun = await beginnings.outcome(params.change.call, () => calls.begin(params));
      return hasBegun?.value ? { losses: await calls.takeLosses(params.claimant.id) } : STILL_LOOKING;
    },
    async changed(params) {
      const { intent, over, writes } = params;
      const reported = await reports.outcome(JSON.stringify([intent, over, writes]), async () => {
        await calls.look(intent, over);
        return calls.report(params);
      });
      return reported ? { ...reported.value, ...(await noticesOf(intent)) } : STILL_LOOKING;
    },
    beginSync: (params) => syncs.begin(params),
    endSync: (params) => syncs.end(params),
    alerts: ({ intent }) => noticesOf(intent),
    snapshots: async ({ idPrefix, limit }) => listSnapshots(histories.parts.store, idPrefix, limit),
    async keepStart(params) {
      const busy = await syncs.busyIn([params.worktree]);
      if (busy) return busy;
      return (await starts.outcome(params.run, () => keepStart(histories, ledger, params)))?.value
        ? null
        : STILL_LOOKING;
    },
    async restoreStart(params) {
      const done = await restores.outcome(JSON.stringify(params), () => restoreStart(histories, params));
      return done ? { commits: done.value } : { verdict: "busy", reason: "writing the uncommitted files" };
    },
    lastUndoableAt: async () => histories.parts.store.lastUndoableAt(),
    lastUndoableIn: async ({ worktree }) => histories.parts.store.lastUndoableIn(worktree) ?? null,
    undo: async (params) =>
      (await undoings.outcome(JSON.stringify(params), async () => undo(histories, ledger, params)))?.value ??
      STILL_LOOKING,
    async revert({ id }) {
      const job = async (): Promise<RestoreView[]> => {
        await calls.finishAll(id);
        return revert(histories, ledger, id);
      };
      return (await reverts.outcome(id, job))?.value ?? STILL_LOOKING;
    },
  };
}
