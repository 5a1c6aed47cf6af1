import { v4 as uuid } from "uuid";
import type { Conflict, Continue, Handoff, Refusal } from "../core/verdict.ts";
import type { MasterClient } from "../master/client.ts";
import type { Params } from "../master/protocol.ts";
import { currentBranch } from "../system/git.ts";
import type { Logger } from "../system/logger.ts";
import { ownIdentity } from "../system/processes.ts";
import { findWorkspace, type Workspace } from "../system/workspace.ts";
import { holdTimedOut } from "./failures.ts";
import { FileChanges } from "./file-changes.ts";
import type { Plans } from "./standing-plans.ts";
import { describeEndOfHold } from "./user-messages.ts";

/** The master wakes its waiters; asking anyway notices one that has hung. */
const RECHECK_MS = 5000;

export interface HoldDisplay {
  /** Called again whenever the master is asked, with the same conflicts or new ones. */
  show(intent: string, conflicts: Conflict[]): void;
  clear(outcome?: string): void;
}

export interface IntentParts {
  master: MasterClient;
  workspace: Workspace;
  session: string;
  agent: string;
  editsAreSeen: boolean;
  sharedFiles: string[];
  holdTimeoutMs: number;
  display: HoldDisplay;
  log: Logger;
}

export interface Ask {
  mayWait: boolean;
  forChange: boolean;
  signal: AbortSignal;
}

type Report = (master: MasterClient) => Promise<unknown>;

interface Place {
  cwd: string;
  worktree: string;
  branch: string | null;
}

/** A session's side of one intent: it submits the plan, sits out holds, and reports what was changed. */
export class SessionIntent {
  readonly id: string = uuid();
  private readonly parts: IntentParts;
  private readonly owner = ownIdentity();
  private readonly fileChanges = new FileChanges();
  private proposal: { plans: Plans; revision: number; place: Promise<Place> };
  private place: Place | undefined;
  private hold: { since: number; conflicts: Conflict[] } | undefined;
  private ranUnseenEdits = false;
  private reports = Promise.resolve();

  constructor(parts: IntentParts, plans: Plans, cwd: string) {
    this.parts = parts;
    this.proposal = { plans, revision: 1, place: this.locate(cwd) };
  }

  get plans(): Plans {
    return this.proposal.plans;
  }

  get worktree(): string {
    return (this.place ?? this.parts.workspace).worktree;
  }

  /** The next verdict is on these plans. The same ones again get a fresh verdict, not the last refusal. */
  propose(plans: Plans, cwd: string): void {
    this.proposal = { plans, revision: this.proposal.revision + 1, place: this.locate(cwd) };
    this.parts.master.woken.notify();
  }

  /** Waits out any hold. Returns nothing on abort; throws if the master is lost or the hold times out. */
  async verdict({ mayWait, forChange, signal }: Ask): Promise<Continue | Refusal | undefined> {
    const { master, display, holdTimeoutMs } = this.parts;
    try {
      while (!signal.aborted) {
        const { proposal } = this;
        const wakes = master.woken.count;
        this.place = await proposal.place;
        await this.reports;
        if (signal.aborted) break;
        const {
          plans: [plan, ...alongside],
          revision,
        } = proposal;
        const verdict = await master.request("admit", {
          ...this.identify(this.place),
          plan,
          alongside,
          revision,
          mayWait,
          forChange,
        });
        if (signal.aborted || proposal !== this.proposal) continue;
        if (verdict.verdict !== "hold") {
          this.endHold(
            verdict.verdict === "continue"
              ? describeEndOfHold(this.hold?.conflicts ?? [], verdict.handoffs)
              : undefined,
          );
          return verdict;
        }

        this.hold = { since: this.hold?.since ?? performance.now(), conflicts: verdict.conflicts };
        display.show(this.id, verdict.conflicts);
        const timeLeft = this.hold.since + holdTimeoutMs - performance.now();
        if (timeLeft <= 0) throw holdTimedOut(verdict.conflicts, holdTimeoutMs);
        if (master.woken.count === wakes) await master.woken.next(Math.min(timeLeft, RECHECK_MS), signal);
      }
      return undefined;
    } catch (error) {
      this.endHold();
      throw error;
    }
  }

  /** An allowed change is starting. With no `targets` it may write anything, and may switch branches. */
  watchChange({ files }: Continue, targets: string[]): void {
    this.ranUnseenEdits ||= targets.length === 0;
    this.fileChanges.watch(this.worktree, targets.length > 0 ? targets : files);
  }

  reportChanges(): void {
    const { place, ranUnseenEdits } = this;
    if (!place) return;
    const files = this.fileChanges.collect(place.worktree);
    this.ranUnseenEdits = false;
    this.report(async (master) => {
      const branch = ranUnseenEdits ? await currentBranch(place.worktree) : place.branch;
      if (files.length === 0 && branch === place.branch) return;
      place.branch = branch;
      await master.request("changed", { intent: this.id, files, branch });
    });
  }

  cancel(): void {
    this.windDown((master) => master.request("cancel", { intent: this.id }));
  }

  idle(releaseAfterMs: number): void {
    this.windDown((master) => master.request("idle", { intent: this.id, releaseAfterMs }));
  }

  carryOn(): void {
    this.report((master) => master.request("carryOn", { intent: this.id }));
  }

  /** Resolves when the master has been told, or could not be. */
  end(ending: Handoff["ending"]): Promise<void> {
    this.windDown((master) => master.request("end", { intent: this.id, ending }));
    return this.reports;
  }

  private windDown(send: Report): void {
    this.endHold();
    this.reportChanges();
    this.report(send);
  }

  /** Reports go in order and keep nobody waiting. None allows anything, so a lost one is only logged. */
  private report(send: Report): void {
    if (!this.place) return;
    const { master, log } = this.parts;
    this.reports = this.reports
      .then(async () => {
        await send(master);
      })
      .catch((error) => log.warn({ err: error }, "the master was not told"));
  }

  private endHold(outcome?: string): void {
    if (this.hold) this.parts.display.clear(outcome);
    this.hold = undefined;
  }

  private identify({ cwd, worktree, branch }: Place): Pick<Params<"admit">, "claimant" | "context"> {
    const { session, agent, editsAreSeen, sharedFiles } = this.parts;
    return {
      claimant: { id: this.id, session, agent, worktree, branch, owner: this.owner },
      context: { worktree, cwd, editsAreSeen, sharedFiles },
    };
  }

  /** An agent can move to another worktree of the clone while it runs. */
  private async locate(cwd: string): Promise<Place> {
    const { workspace } = this.parts;
    const found = cwd === workspace.worktree ? workspace : await findWorkspace(cwd).catch(() => undefined);
    const { worktree } = found?.stateFolder === workspace.stateFolder ? found : workspace;
    return { cwd, worktree, branch: await currentBranch(worktree) };
  }
}
