// A sync with the master's part in it: the tree is kept still, a snapshot is taken, and the agents there are told.
import { v4 as uuid } from "uuid";
import { listSome, shortId, truncate } from "../../core/text.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import type { SyncUndoing } from "../../protocol/snapshot-views.ts";
import type { Asker } from "../../protocol/sync-operations.ts";
import { ownIdentity } from "../../system/processes.ts";
import type { Synced, SyncRequest, SyncResult } from "./request.ts";
import { summarise } from "./summary.ts";
import { sync, undoSync } from "./sync.ts";

const MOST_FILES_TOLD = 20;
const LONGEST_TEXT = 4000;
/** How long to wait for another sync of the same tree. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 1000;

/** `snapshot` is the id by which `tether undo` takes a sync back. Null after a dry run. */
export type RecordedSync = Exclude<SyncResult, Synced> | (Synced & { snapshot: string | null });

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

async function whileStill(
  master: MasterClient,
  about: Pick<OperationParams<"beginSync">, "worktree" | "asker" | "undoes">,
  run: () => Promise<SyncResult>,
  summaryOf: (synced: Synced) => string,
): Promise<RecordedSync> {
  const [id, { worktree }] = [uuid(), about];
  let ending: OperationParams<"endSync">["ending"] = "unchanged";
  try {
    const reason = await begin(master, { ...about, id, owner: ownIdentity() });
    if (reason !== null) return { outcome: "blocked", reason };
    ending = "failed";
    const result = await run();
    ending =
      result.outcome === "synced"
        ? {
            summary: truncate(summaryOf(result), LONGEST_TEXT),
            files: truncate(listSome(result.files, MOST_FILES_TOLD), LONGEST_TEXT),
            undo: result.undo,
          }
        : "unchanged";
    return withSnapshot(result, id);
  } finally {
    await end(master, { id, worktree, ending });
  }
}

/** Null once the tree is still, or else why it cannot be. */
async function begin(master: MasterClient, params: OperationParams<"beginSync">): Promise<string | null> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const answer = await master.request("beginSync", params);
    if ("blockedBy" in answer) return answer.blockedBy;
    if (performance.now() > deadline)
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
