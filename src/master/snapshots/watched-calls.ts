// A call from its snapshot to the report of what it wrote.
import { ExitCode, messageOf, TetherError } from "../../core/errors.ts";
import { explainFault } from "../../core/faults.ts";
import { unique } from "../../core/text.ts";
import { type Edit, type WrittenEdit, worktreesOf } from "../../intents/change.ts";
import { asOther, type Intent } from "../../intents/intent.ts";
import type { LossNotice } from "../../intents/losses/loss.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import { Drafts } from "../../system/drafts.ts";
import { readContent } from "../../system/files.ts";
import { type WrittenFile, writtenFiles } from "../../system/fingerprint.ts";
import { blobId } from "../../system/git/blob-id.ts";
import type { Logger } from "../../system/logger.ts";
import { pathWithin } from "../../system/paths.ts";
import { createScratchFolder, removeScratchFolder } from "../../system/scratch-folder.ts";
import type { Histories } from "./histories.ts";
import { findIntent } from "./losses.ts";
import type { RunningCall } from "./records.ts";

/** Limits for a call that writes every file. Past the first, a file is claimed by path alone; past the second, not at all. */
const MOST_WRITES_READ = 50;
const MOST_WRITES = 2000;
const MAX_READ_BYTES = 1024 * 1024;

type Report = OperationParams<"changed">;

export interface WatchedCallParts {
  histories: Histories;
  ledger: Ledger;
  log: Logger;
  /** Turns writes into claims. */
  report(report: Report): Promise<void>;
}

export class WatchedCalls {
  private readonly parts: WatchedCallParts;

  constructor(parts: WatchedCallParts) {
    this.parts = parts;
  }

  /** Takes a snapshot of each worktree that an allowed call may write in. False if a sync has begun in one. */
  async begin(params: OperationParams<"begin">): Promise<boolean> {
    const { claimant, change, command, planned, context, isWritten } = params;
    const { histories, ledger } = this.parts;
    const { store } = histories.parts;
    const { id: intent, session, agent, owner } = claimant;
    for (const worktree of worktreesOf(change)) {
      const isUnseen = change.unseenIn.includes(worktree);
      const edits = change.edits.filter((edit) => edit.worktree === worktree).map(expectationOf);
      const discarded = change.discards.flatMap(({ paths }) =>
        paths.flatMap((path) => pathWithin(worktree, path) ?? []),
      );
      const named = isUnseen
        ? [...(worktree === claimant.worktree ? planned : []), ...discarded]
        : edits.map(({ path }) => path);
      const hasBegun = await histories.use(worktree, async (history) => {
        // A shim asks again if the master dies before it answers.
        if (this.callsOf(intent).some((call) => call.call === change.call && call.worktree === worktree))
          return true;
        if (store.syncIn(worktree)) return false;
        const looked = isWritten
          ? history.takeAsBefore(change.edits)
          : history.update(ledger, named, isUnseen);
        await looked.catch((error) => {
          throw explainFault(error) ?? noSnapshot(worktree, error);
        });
        store.transact(() => {
          const caller = { intent, session, agent };
          const { id, at } = history.addSnapshot({
            before: "call",
            caller,
            command,
            paths: isUnseen ? null : named,
          });
          store.saveCall({
            ...{
              snapshot: id,
              call: change.call,
              intent,
              session,
              owner,
              worktree,
              beganAt: at,
              command,
              context,
            },
            ...{
              edits: isUnseen ? null : edits,
              named,
              discards: change.discards.map((each) => each.command),
            },
            ...{ found: [], isOver: false },
          });
        });
        return true;
      });
      if (!hasBegun) return false;
    }
    return true;
  }

  /** Looks at what an intent's calls have done so far, and puts back what they erased. Those that are `over` end. */
  async look(intent: string, over: string[]): Promise<void> {
    const { histories, ledger, log } = this.parts;
    const { store } = histories.parts;
    const running = this.callsOf(intent).filter(({ isOver }) => !isOver);
    for (const worktree of unique(running.map((call) => call.worktree))) {
      await histories.use(worktree, async (history) => {
        // The call has run, and the next one's snapshot is refused for as long as the cause lasts.
        await history
          .update(ledger, [], false)
          .catch((error) => log.warn({ err: error }, "could not compare the tree"));
        const ending = this.callsOf(intent).filter(
          (call) => call.worktree === worktree && over.includes(call.call),
        );
        store.transact(() => {
          for (const call of ending) store.saveCall({ ...call, isOver: true });
        });
      });
    }
  }

  /** Reports an intent's announced writes with those that were found. Returns the latter, and its branch. */
  async report(report: Report): Promise<{ found: WrittenFile[]; branch: string | null }> {
    const { store } = this.parts.histories.parts;
    const calls = this.callsOf(report.intent);
    const { worktree } = report.context;
    const ranCommand = calls.some((call) => call.worktree === worktree && call.edits === null);
    const heads = ranCommand ? store.headsOf(worktree) : undefined;
    const branch = heads ? heads.branch : report.branch;
    const scratch = calls.some(({ found }) => found.length > 0) ? createScratchFolder() : undefined;
    try {
      const found = scratch ? await this.describeFound(calls, new Drafts(scratch, "found")) : [];
      await this.parts.report({ ...report, branch, writes: [...report.writes, ...found] });
      await this.forgetReported(calls);
      return { found: writtenFiles(found), branch };
    } finally {
      if (scratch) removeScratchFolder(scratch);
    }
  }

  /** Ends the calls that an intent or a session has not, as when its process was killed. */
  async finishAll(id: string): Promise<void> {
    const { histories, ledger } = this.parts;
    const left = histories.parts.store
      .runningCalls()
      .filter(({ intent, session }) => id === intent || id === session);
    for (const [intent, { context }] of new Map(left.map((call) => [call.intent, call]))) {
      const calls = this.callsOf(intent);
      await this.look(
        intent,
        calls.map(({ call }) => call),
      );
      // An edit stays pending, and so is taken to have been written.
      const over = calls.filter(({ edits }) => !edits).map(({ call }) => call);
      await this.report({ intent, writes: [], over, branch: ledger.find(intent)?.branch ?? null, context });
    }
  }

  /** Puts back what running commands have erased of an intent's work, before that work is read from the tree. */
  async settle({ footprints }: Intent): Promise<void> {
    const { histories, ledger, log } = this.parts;
    for (const worktree of unique(footprints.map((file) => file.worktree))) {
      await histories
        .use(worktree, (history) => history.update(ledger, [], false))
        .catch((error) => log.warn({ err: error }, "could not compare the tree"));
    }
  }

  /** Finishes any restore that a killed master began, and prunes. */
  async sweep(): Promise<void> {
    const { histories, ledger } = this.parts;
    const { store } = histories.parts;
    for (const worktree of store.unfinishedRestores().keys())
      await histories.use(worktree, (history) => history.finishRestore(ledger));
    histories.pruneIfDue(Date.now());
  }

  /** The losses that an intent has yet to be told of. Each is given out once. */
  async takeLosses(intent: string): Promise<LossNotice[]> {
    const { histories, ledger } = this.parts;
    const notices: LossNotice[] = [];
    for (const notice of histories.parts.store.takeUntold(intent)) {
      const other = notice.other ? await findIntent(ledger, notice.other) : undefined;
      notices.push({ ...notice, other: other ? asOther(other) : null });
    }
    return notices;
  }

  private async describeFound(calls: RunningCall[], drafts: Drafts): Promise<WrittenEdit[]> {
    const { versions } = this.parts.histories.parts;
    const writes: WrittenEdit[] = [];
    for (const { worktree, found } of calls) {
      const read = found.slice(0, Math.max(0, MOST_WRITES_READ - writes.length));
      const wanted = read.flatMap(({ path, before, after }) =>
        [before, after].map((version) => ({ path, version })),
      );
      const contents = await versions.readAll(worktree, wanted);
      const draftOf = (index: number, isAbsent: boolean): Edit["before"] => {
        const content = index < contents.length ? (contents[index] ?? null) : isAbsent ? null : "unknown";
        return drafts.save(Buffer.isBuffer(content) && content.length > MAX_READ_BYTES ? "unknown" : content);
      };
      for (const [index, write] of found.slice(0, MOST_WRITES).entries()) {
        const before = draftOf(2 * index, write.before === "absent");
        const after = draftOf(2 * index + 1, write.after === "absent");
        if (before === after && before !== "unknown") continue;
        writes.push({
          worktree,
          path: write.path,
          before,
          after,
          overwrites: false,
          kind: write.isFresh ? "fresh" : "dirty",
        });
      }
    }
    return writes.slice(0, MOST_WRITES);
  }

  /** Forgets the writes that these records of calls had, and the calls that are over. A look may have added more. */
  private async forgetReported(reported: RunningCall[]): Promise<void> {
    const { histories } = this.parts;
    const { store } = histories.parts;
    for (const call of reported) {
      if (call.isOver) store.transact(() => store.removeCall(call));
      else if (call.found.length > 0) {
        await histories.use(call.worktree, async () => {
          const now = this.callsOf(call.intent).find(({ snapshot }) => snapshot === call.snapshot);
          if (now)
            store.transact(() => store.saveCall({ ...now, found: now.found.slice(call.found.length) }));
        });
      }
    }
  }

  private callsOf(intent: string): RunningCall[] {
    return this.parts.histories.parts.store.runningCalls().filter((call) => call.intent === intent);
  }
}

function noSnapshot(worktree: string, error: unknown): TetherError {
  return new TetherError(
    `no snapshot can be taken of ${worktree} (${messageOf(error)}), so nothing may change it. Get \`git status\` to work there, and try again.`,
    ExitCode.masterUnreachable,
  );
}

/** What an announced edit will leave in its file. */
function expectationOf({ path, after, overwrites }: Edit): NonNullable<RunningCall["edits"]>[number] {
  const content =
    after === null || after === "unknown" ? after : readContent(after, Number.POSITIVE_INFINITY);
  const blob = content === "unknown" ? null : content === null ? "absent" : blobId(content, undefined);
  return { path, blob, overwrites };
}
