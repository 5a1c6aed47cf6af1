// A sync with the master's part in it: the tree is kept still, a snapshot is taken, and the agents there are told.
import { setTimeout as sleep } from "node:timers/promises";
import { v4 as uuid } from "uuid";
import { listSome, shortId, truncate } from "../../core/text.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import type { SyncUndoing } from "../../protocol/snapshot-views.ts";
import type { Asker } from "../../protocol/sync-operations.ts";
import { ownIdentity } from "../../system/processes.ts";
import { Blocked } from "../stops.ts";
import type { BranchMove } from "../switching/move-branch.ts";
import type { Synced, SyncRequest, SyncResult } from "./request.ts";
import { summarise } from "./summary.ts";
import { moveBranch, sync, undoSync } from "./sync.ts";

const MOST_FILES_TOLD = 20;
const LONGEST_TEXT = 4000;
/** How long to wait for a tree to be still. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 1000;
const CALL_POLL_MS = 200;

/** `snapshot` is the id by which `tether undo` takes a sync back. Null after a dry run. */
export type RecordedSync = Exclude<SyncResult, Synced> | (Synced & { snapshot: string | null });

export interface MoveOptions {
  dryRun?: boolean;
  /** Called now and then, for as long as an agent's command in the worktree is waited for. */
  onWait?(): void;
}

/** Syncs a worktree for an agent, or with no `asker` for the user. */
export async function syncWorktree(
  master: MasterClient,
  request: SyncRequest,
  asker: Asker | null,
): Promise<RecordedSync> {
  if (request.dryRun) return withSnapshot(await sync(request), null);
  const run = (): Promise<SyncResult> => sync(request);
  return whileStill(master, { worktree: request.worktree, asker, undoes: null }, run, summarise);
}

/** Takes a sync back for the user. That can be taken back in turn. */
export async function undoWorktreeSync(
  master: MasterClient,
  { worktree, snapshot, token }: SyncUndoing,
  dryRun: boolean,
): Promise<RecordedSync> {
  const run = (): Promise<SyncResult> => undoSync(worktree, token, dryRun);
  if (dryRun) return withSnapshot(await run(), null);
  const summary = (): string => `had sync ${shortId(snapshot)} taken back`;
  return whileStill(master, { worktree, asker: null, undoes: snapshot }, run, summary);
}

/** Moves the branch that a worktree is on. It waits for agents' commands there to end, and throws `Blocked` if it cannot. */
export async function moveCheckedOutBranch(
  master: MasterClient,
  worktree: string,
  move: BranchMove,
  { dryRun = false, onWait = () => {} }: MoveOptions,
): Promise<void> {
  const run = async (): Promise<SyncResult> => {
    const result = await moveBranch(worktree, move, dryRun);
    // It is taken back as the landing that it is part of.
    return result.outcome === "synced" ? { ...result, undo: null } : result;
  };
  const summary = (): string => `was moved to ${move.to.slice(0, 12)}, to ${move.reason}`;
  const result = dryRun
    ? await run()
    : await whileStill(master, { worktree, asker: null, undoes: null, onWait }, run, summary);
  if (result.outcome === "blocked") throw new Blocked(result.reason);
}

/** Runs a change to a worktree while the master keeps agents out of it. */
export async function whileStill(
  master: MasterClient,
  {
    onWait,
    ...about
  }: Pick<OperationParams<"beginSync">, "worktree" | "asker" | "undoes"> & Pick<MoveOptions, "onWait">,
  run: () => Promise<SyncResult>,
  summaryOf: (synced: Synced) => string,
): Promise<RecordedSync> {
  const [id, { worktree }] = [uuid(), about];
  let ending: OperationParams<"endSync">["ending"] = "unchanged";
  try {
    const reason = await begin(master, { ...about, id, owner: ownIdentity() }, onWait);
    if (reason !== null) return { outcome: "blocked", reason };
    ending = "failed";
    const result = await run();
    ending =
      result.outcome === "synced"
        ? {
            summary: truncate(summaryOf(result), LONGEST_TEXT),
            files: truncate(listSome(result.files, MOST_FILES_TOLD), LONGEST_TEXT),
            conflicts: result.conflicts,
            undo: result.undo,
          }
        : "unchanged";
    return withSnapshot(result, id);
  } finally {
    await end(master, { id, worktree, ending });
  }
}

/** Null once the tree is still, or else why it cannot be. Only with `onWait` is a running command waited for. */
async function begin(
  master: MasterClient,
  params: OperationParams<"beginSync">,
  onWait: MoveOptions["onWait"],
): Promise<string | null> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const answer = await master.request("beginSync", params);
    const isLate = performance.now() > deadline;
    if ("blockedBy" in answer) {
      if (answer.blockedBy === null || !onWait || isLate) return answer.blockedBy;
      onWait();
      await sleep(CALL_POLL_MS);
    } else if (isLate)
      return `after a minute, the master is still ${answer.reason} (${params.worktree}). Try again later.`;
  }
}

/** Lets the tree go. It stays still for as long as this process lives, so a master that is away is told later. */
async function end(master: MasterClient, params: OperationParams<"endSync">): Promise<void> {
  try {
    while (await master.request("endSync", params));
  } catch {
    setTimeout(() => void end(master, params), RETRY_MS).unref();
  }
}

function withSnapshot(result: SyncResult, snapshot: string | null): RecordedSync {
  return result.outcome === "synced" ? { ...result, snapshot } : result;
}
