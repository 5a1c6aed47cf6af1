// Drives one session's subagents. They run in its process, so none can outlive it.
import { messageOf } from "../../core/errors.ts";
import type { HoldDisplay } from "../../session/admission/hold.ts";
import type { SessionRecord } from "../../store/record.ts";
import type { Subagent } from "../../store/subagent-store.ts";
import { openWorkspace } from "../../system/workspace.ts";
import type { RunEvent } from "../api.d.ts";
import { drive, STOPPED } from "../drive.ts";
import { displayAsEvents } from "../hold-events.ts";
import type { HarnessJob, Parentage } from "../job.ts";
import { endSession } from "../records.ts";
import type { RunningJob } from "../run-session.ts";
import { isBranched, type SubagentWorktrees } from "./worktrees.ts";

export class SubagentRuns {
  readonly holds: Parentage["holds"];
  private readonly job: RunningJob;
  private readonly protectedPaths: string[];
  private readonly worktrees: SubagentWorktrees;
  private readonly running = new Map<string, { stop: AbortController; over: Promise<void> }>();

  constructor(job: RunningJob, protectedPaths: string[], worktrees: SubagentWorktrees) {
    this.job = job;
    this.protectedPaths = protectedPaths;
    this.worktrees = worktrees;
    this.holds = job.parent?.holds ?? new Map();
  }

  has({ id }: Subagent): boolean {
    return this.running.has(id);
  }

  /** Drives a session that is pending. Whatever goes wrong becomes its outcome. */
  start(subagent: Subagent): void {
    const { records } = this.job;
    const session = records.sessions.get(subagent.id);
    const stop = new AbortController();
    const over = this.run(subagent, session, stop.signal)
      .catch((error) => {
        const failure = { state: "FAILED", cause: "error", text: messageOf(error) } as const;
        endSession(records, session, stop.signal.aborted ? STOPPED : failure);
      })
      // If not even that can be stored, its parent is about to meet the same fault.
      .catch(() => {})
      .finally(() => {
        this.running.delete(subagent.id);
        this.holds.delete(subagent.id);
      });
    this.running.set(subagent.id, { stop, over });
  }

  /** Resolves once it has ended, with all that it started. */
  async stop({ id }: Subagent): Promise<void> {
    const run = this.running.get(id);
    run?.stop.abort();
    await run?.over;
  }

  private async run(subagent: Subagent, session: SessionRecord, signal: AbortSignal): Promise<void> {
    const { id, name, branch } = subagent;
    const onEvent = (event: RunEvent): void => this.job.emit({ type: "subagent", id, name, event });
    if (branch) await this.worktrees.ready(session, (text) => onEvent({ type: "note", text }), signal);
    await drive(await this.jobFor(session), { onEvent, signal, display: () => this.displayFor(id, onEvent) });
  }

  /** The settings are the parent's, as those in a subagent's worktree are what an agent has made of them. */
  private async jobFor(root: SessionRecord): Promise<HarnessJob> {
    const { records, workspace, settings, originals, customTools, coordination, budget } = this.job;
    const parent: Parentage = {
      budget,
      protectedPaths: this.protectedPaths,
      sessionId: coordination.sessionId,
      lineage: coordination.lineage ?? [],
      holds: this.holds,
      beforeDone: async () => {
        const subagent = records.sessions.subagents.find(root.id);
        return subagent && isBranched(subagent) ? this.worktrees.commit(subagent) : undefined;
      },
    };
    return {
      ...{ records, originals, customTools, root, parent, cwd: root.cwd },
      workspace: root.worktree === workspace.worktree ? workspace : await openWorkspace(root.worktree),
      settings: { ...settings, holdTimeoutMs: coordination.holdTimeoutMs, untrustedCommands: [] },
    };
  }

  private displayFor(id: string, emit: (event: RunEvent) => void): HoldDisplay {
    const display = displayAsEvents(emit);
    return {
      ...display,
      show: (intent, conflicts, remark) => {
        this.holds.set(id, { intents: conflicts.map((conflict) => conflict.intent), remark });
        display.show(intent, conflicts, remark);
      },
      clear: (outcome) => {
        this.holds.delete(id);
        display.clear(outcome);
      },
    };
  }
}
