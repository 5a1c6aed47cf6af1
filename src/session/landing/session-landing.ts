// When the work of a session that was started with `--land` joins the queue, and what follows from how that ends.
import type { TetherError } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { cleanUp } from "../../landing/queue/chores.ts";
import { type Entry, isRejected, type Terms } from "../../landing/queue/entry.ts";
import { findRejection, hasWorkToLand, landOwnWork } from "../../landing/queue/own-work.ts";
import { type Queue, withQueue } from "../../landing/queue/queue.ts";
import { describeProgress } from "../../landing/queue/wording.ts";
import { reasonFor } from "../../landing/stops.ts";
import { siteOf } from "../../landing/worktrees/site.ts";
import { currentBranch } from "../../system/git/head.ts";
import { pathWithin } from "../../system/paths.ts";
import type { AdmissionParts } from "../admission/parts.ts";
import type { StopAnswer } from "../checkpoints.ts";
import type { GateSchedule } from "../gate-schedule.ts";
import type { WorktreeSession } from "../worktree-session.ts";
import * as say from "./messages.ts";
import { SendBack } from "./send-back.ts";

/** How often work goes back to its agent between two prompts of the user's. */
const MOST_SEND_BACKS = 3;

/** How an attempt to land ended. */
type Attempt =
  | { kind: "landed"; told: string }
  | { kind: "nothing to land" | "aborted" | "superseded" }
  | { kind: "sent back"; account: string }
  | { kind: "not landed"; failure: TetherError };

export class SessionLanding {
  /** Whether a turn's end lands. If not, only `landAtExit` does. */
  landsAtStop = true;
  private readonly parts: AdmissionParts;
  private readonly main: WorktreeSession;
  private readonly gates: GateSchedule;
  private readonly terms: Terms;
  private readonly sendBack: SendBack;
  private sendBacks = 0;
  /** What the agent is to hear with its first prompt. Unset until the branch's last entry has been looked at. */
  private opening: string | undefined;
  /** Why this turn's work did not land, once it is the user's matter. */
  private failure: TetherError | undefined;
  private lastLanded: Entry | undefined;
  private hasFailedGates = false;
  private running = { controller: new AbortController(), over: Promise.resolve() as Promise<unknown> };

  constructor(parts: AdmissionParts, main: WorktreeSession, gates: GateSchedule, terms: Terms) {
    this.parts = parts;
    this.main = main;
    this.gates = gates;
    this.terms = terms;
    this.sendBack = new SendBack(parts, main, gates);
  }

  /** If the queue has rejected this branch before, makes it ready for the agent that is about to start. */
  async takeUpRejection(): Promise<void> {
    if (this.opening !== undefined) return;
    this.opening = "";
    await this.withQueue(async (queue) => {
      const entry = await findRejection(queue, this.parts.workspace.worktree, this.terms);
      const handed = entry && (await this.sendBack.prepare(queue, entry));
      if (handed && "whyNot" in handed) this.parts.display.note(handed.whyNot);
      else this.opening = handed?.account ?? "";
    });
  }

  /** The user has spoken. Returns what to add to their prompt. */
  beginTurn(): string {
    const { opening = "" } = this;
    this.abort();
    this.opening &&= "";
    this.sendBacks = 0;
    this.failure = undefined;
    return opening;
  }

  /** The files in which the syncs for a send-back have left a conflict that is still there. */
  unresolvedConflicts(): string[] {
    return this.sendBack.unresolvedConflicts();
  }

  /**
   * The turn has ended with no failure. Lands its work, unless that may be half done. It is `superseded` if
   * something else that the session did cut it short.
   */
  async landAtStop(signal: AbortSignal): Promise<StopAnswer | "superseded"> {
    const { progress } = this.main;
    if (!this.landsAtStop || progress.pause !== null || "failure" in this.gates.status) return {};
    if (progress.wasCutShort) return (await this.branchWithWork()) ? { tellUser: say.CUT_SHORT } : {};

    const attempt = await this.attempt(signal, { maySendBack: this.sendBacks < MOST_SEND_BACKS });
    if (attempt.kind === "superseded") return attempt.kind;
    if (attempt.kind === "sent back") return { resumeWith: attempt.account };
    if (attempt.kind === "landed") return this.tellUser(attempt.told);
    // A headless run is told of its failure as it exits.
    return attempt.kind === "not landed" && !this.parts.headless
      ? this.tellUser(attempt.failure.message)
      : {};
  }

  /** The command has succeeded. Lands whatever is left, and returns why it has not, unless `signal` aborts. */
  async landAtExit(signal: AbortSignal): Promise<TetherError | undefined> {
    const { progress, plans } = this.main;
    if (this.failure) return this.failure;
    if (progress.pause === "question" || plans.drafting) {
      const branch = await this.branchWithWork();
      return branch ? say.leftUnfinished(branch, plans.drafting) : undefined;
    }

    const attempt = await this.attempt(signal, { maySendBack: false });
    if (attempt.kind === "landed") this.parts.display.note(attempt.told);
    if (attempt.kind === "nothing to land" && !this.lastLanded) this.parts.display.note(say.NOTHING_TO_LAND);
    return this.failure;
  }

  /** The user has left their agent, or its command has failed. Returns what they should know of its work. */
  async describeWhatIsLeft(): Promise<string | undefined> {
    await this.stop();
    const branch = await this.branchWithWork();
    return branch ? (this.failure?.message ?? say.describeWorkLeft(branch)) : undefined;
  }

  /** Takes its entry out of the queue. */
  abort(): void {
    this.running.controller.abort();
  }

  /** Aborts, and resolves once the queue has been left in order. */
  async stop(): Promise<void> {
    this.abort();
    await this.running.over;
  }

  /** Removes its landed worktree and branch, and returns what to say of that. The command and its intent must have ended. */
  async cleanUp(): Promise<string | undefined> {
    const { lastLanded } = this;
    if (!lastLanded) return undefined;
    const { workspace, master } = this.parts;
    try {
      const home = siteOf(workspace);
      if (pathWithin(workspace.worktree, process.cwd())) process.chdir(home.worktree);
      const removal = (await withQueue(home, master, cleanUp)).get(lastLanded.branch);
      return removal && say.describeRemoval(lastLanded, removal);
    } catch (error) {
      return say.describeFailedCleanUp(reasonFor(error));
    }
  }

  /** One attempt at a time: an aborted one may still be ending its gate. */
  private async attempt(given: AbortSignal, { maySendBack }: { maySendBack: boolean }): Promise<Attempt> {
    const controller = new AbortController();
    const signal = AbortSignal.any([given, controller.signal]);
    const over = this.stop()
      .then(() => this.withQueue((queue) => this.land(queue, signal, maySendBack)))
      .catch((error): Attempt => {
        if (signal.aborted) return { kind: "aborted" };
        return { kind: "not landed", failure: say.couldNotJoin(reasonFor(error)) };
      });
    this.running = { controller, over };
    const attempt = await over;
    if (controller.signal.aborted) return { kind: "superseded" };
    if (attempt.kind === "not landed") this.failure = attempt.failure;
    return attempt;
  }

  private async land(queue: Queue, signal: AbortSignal, maySendBack: boolean): Promise<Attempt> {
    const { intents, plans } = this.main;
    this.failure = undefined;
    await intents.current?.finishAllCalls();
    signal.throwIfAborted();
    const entry = await this.waitInQueue(queue, signal);
    if (!entry) return { kind: "nothing to land" };
    await this.reportGates(entry);
    if (entry.standing.state === "landed") {
      this.lastLanded = entry;
      plans.borrowed = undefined;
      return { kind: "landed", told: say.describeLanded(entry, entry.standing) };
    }
    signal.throwIfAborted();
    if (!isRejected(entry) || !maySendBack) return this.notLanded(entry);

    const handed = await this.sendBack.prepare(queue, entry);
    if ("whyNot" in handed) return this.notLanded(entry, handed.whyNot);
    // The tree has changed, so the agent has to hear why, if only with the prompt after.
    if (signal.aborted) this.opening = handed.account;
    signal.throwIfAborted();
    this.parts.display.note(say.describeSendBack(entry, ++this.sendBacks, MOST_SEND_BACKS));
    this.main.progress.noteWork();
    return { kind: "sent back", account: handed.account };
  }

  private async waitInQueue(queue: Queue, signal: AbortSignal): Promise<Entry | undefined> {
    const { display, session, workspace } = this.parts;
    const { worktree } = workspace;
    const onProgress = (queued: Entry[]): void => {
      const branches = queued.flatMap((entry) => (entry.worktree === worktree ? entry.branch : []));
      if (branches.length > 0) display.wait(printable(describeProgress(branches, queued)));
    };
    try {
      return await landOwnWork(queue, { worktree, session, terms: this.terms }, { signal, onProgress });
    } finally {
      display.clear();
    }
  }

  private tellUser(outcome: string): StopAnswer {
    const { headless, display } = this.parts;
    // After a send-back, a status line would go on saying that the work has gone back.
    if (headless || this.sendBacks > 0) display.note(outcome.replace(/\n.*/s, ""));
    return headless ? {} : { tellUser: `tether: ${outcome}` };
  }

  private notLanded(entry: Entry, remark?: string): Attempt {
    // Only a wrapped agent can be started again by its name.
    const { agent, editsAreSeen, argv } = this.parts;
    return {
      kind: "not landed",
      failure: say.notLanded(entry, editsAreSeen && argv ? agent : undefined, remark),
    };
  }

  /** Nobody may be stacked on work that has failed in the queue, until it has passed. */
  private async reportGates({ standing: { state } }: Entry): Promise<void> {
    const intent = this.main.intents.current;
    if (state === "failed") await intent?.reportGates("failed");
    else if (state !== "landed") return;
    else if (this.hasFailedGates) await intent?.reportGates(this.terms.gates.length > 0 ? "passed" : null);
    this.hasFailedGates = state === "failed";
  }

  private async branchWithWork(): Promise<string | null> {
    const { worktree } = this.parts.workspace;
    const hasWork = await this.withQueue((queue) => hasWorkToLand(queue, worktree, this.terms));
    return hasWork ? currentBranch(worktree) : null;
  }

  private withQueue<T>(use: (queue: Queue) => Promise<T>): Promise<T> {
    return withQueue(this.parts.workspace, this.parts.master, use);
  }
}
