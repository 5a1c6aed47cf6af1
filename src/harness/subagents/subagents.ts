// One session's subagents: spawning them, waiting for them, and taking their work or going on without it.
// Each is a session of its own, with an intent of its own that its parent's never holds.
import { setTimeout as sleep } from "node:timers/promises";
import { v4 as uuid } from "uuid";
import { shortId, truncate, without } from "../../core/text.ts";
import { Blocked, reasonFor } from "../../landing/stops.ts";
import { isUnfinished, type SessionRecord } from "../../store/record.ts";
import type { SessionStore } from "../../store/session-store.ts";
import type { Subagent } from "../../store/subagent-store.ts";
import { isFolder } from "../../system/folders.ts";
import { ownIdentity } from "../../system/processes.ts";
import type { Sandbox } from "../../system/sandbox/sandbox.ts";
import { budgetOf } from "../budget.ts";
import { CARRY_ON } from "../control.ts";
import { STOPPED } from "../drive.ts";
import { endSession } from "../records.ts";
import type { RunningJob } from "../run-session.ts";
import { type RunSpec, runSpecSchema } from "../spec.ts";
import type { PreparedCall } from "../tools/tool.ts";
import { MOST_SEND_BACKS } from "./limits.ts";
import * as say from "./messages.ts";
import { SubagentRuns } from "./runs.ts";
import { type SpawnRequest, specOfSubagent } from "./terms.ts";
import { type Branched, isBranched, SubagentWorktrees } from "./worktrees.ts";

const POLL_MS = 100;
/** How much of a result or a failure a parent is reminded of. */
const REMINDER_LENGTH = 200;

export interface Parent {
  /** The run or the stage. */
  session: SessionRecord;
  spec: RunSpec;
  sandbox: Pick<Sandbox, "resolve">;
  protectedPaths: string[];
  longestOutput: number;
}

export class Subagents {
  readonly limit: number;
  private readonly job: RunningJob;
  private readonly parent: Parent;
  private readonly sessions: SessionStore;
  private readonly worktrees: SubagentWorktrees;
  private readonly runs: SubagentRuns;
  /** Those whose question or failure the parent has been told, and the remarks on holds that it has. */
  private readonly reported = new Set<string>();
  private readonly sendBacks = new Map<string, number>();

  constructor(job: RunningJob, parent: Parent) {
    const { session, spec, sandbox, protectedPaths } = parent;
    this.limit = spec.subagents ?? 0;
    this.job = job;
    this.parent = parent;
    this.sessions = job.records.sessions;
    this.worktrees = new SubagentWorktrees(job, session.id, sandbox);
    this.runs = new SubagentRuns(job, protectedPaths, this.worktrees);
  }

  /** What a resumed parent has to know. Empty if it has no subagent whose work is open. */
  get reminder(): string {
    const lines = this.open.map((each) => this.describe(each, REMINDER_LENGTH));
    return lines.length > 0 ? say.describeResumption(lines) : "";
  }

  /** Why the parent may not finish yet. */
  get objection(): string | undefined {
    const { open } = this;
    if (open.length === 0) return undefined;
    const awaitable = open.filter((each) => this.runs.has(each) || this.hasFinished(each));
    const stuck = without(open, awaitable).map((each) => this.describe(each, REMINDER_LENGTH));
    return say.describeOpen(awaitable, stuck);
  }

  async spawn(request: SpawnRequest): Promise<string> {
    const { job, sessions, all } = this;
    const spawned = all.map((each) => runSpecSchema.parse(this.sessionOf(each).spec));
    const spec = specOfSubagent(
      { spec: this.parent.spec, isSubagent: Boolean(job.parent), spawned },
      request,
    );
    const { goal } = request;
    const [id, name] = [uuid(), `sub${all.length + 1}`];
    const branch = request.hasWorktree ? `${name}-${shortId(id)}` : null;
    const { sharedCommit, ...place } = branch
      ? await this.worktrees.add(branch)
      : { worktree: job.workspace.worktree, cwd: job.cwd, sharedCommit: null };

    const subagent: Subagent = {
      id,
      parentId: this.parent.session.id,
      name,
      standing: "open",
      branch,
      sharedCommit,
    };
    const about = { id, goal, spec, model: spec.model, agent: job.root.agent, owner: ownIdentity() };
    job.originals.remember(goal);
    sessions.atomically(() => {
      sessions.create({ ...about, ...place, kind: "run", state: "PENDING" });
      sessions.subagents.save(subagent);
      sessions.turns.tell(id, "prompt", goal, 0);
    });
    this.runs.start(subagent);
    return say.describeStart(subagent);
  }

  /** Resolves when those named, or all, have ended; or sooner, if there is something that only the parent can see to. */
  async wait(names: string[], signal: AbortSignal): Promise<void> {
    const awaited = this.chosen(names);
    const needsParent = (each: Subagent): boolean =>
      !this.runs.has(each) && !this.hasFinished(each) && !this.reported.has(each.id);
    const mayGoOn = (): boolean =>
      !awaited.some((each) => this.runs.has(each)) ||
      this.open.some(needsParent) ||
      this.describeHolders().length > 0 ||
      this.untoldRemarks().length > 0 ||
      this.sessions.turns.undelivered(this.job.root.id).length > 0;
    while (!mayGoOn()) await sleep(POLL_MS, undefined, { signal });
  }

  /** The call that reports on them, and lands the work of those that have finished. It is the parent's own change. */
  collect(names: string[]): PreparedCall {
    const isNews = (each: Subagent): boolean => !this.runs.has(each) && !this.reported.has(each.id);
    const chosen = this.chosen(names).map(({ id }) => id);
    const due = this.all.filter(
      (each) => chosen.includes(each.id) || (each.standing === "open" && isNews(each)),
    );
    // Work that was taken in by a fellow has ended before that fellow's.
    const finished = due
      .filter((each) => each.standing === "open" && this.hasFinished(each))
      .sort((one, other) => this.sessionOf(one).updatedAt - this.sessionOf(other).updatedAt);
    const length = Math.floor(this.parent.longestOutput / (due.length + 1));
    const others = due.filter((each) => !finished.includes(each));
    const states = others.map((each) => this.describe(each, length));
    const atRest = others.filter((each) => !this.runs.has(each));
    return {
      effect: finished.some(isBranched) ? { kind: "change", tool: "agent wait" } : { kind: "none" },
      run: async (signal) => {
        const lines: string[] = [];
        for (const each of finished) if (!signal.aborted) lines.push(await this.take(each, length));
        for (const { id } of atRest) this.reported.add(id);
        const [holders, remarks] = [this.describeHolders(), this.untoldRemarks()];
        for (const remark of remarks) this.reported.add(remark);
        const told = [...lines, ...states, ...(holders.length > 0 ? holders : remarks)];
        return { output: told.join("\n") || say.NONE_LEFT };
      },
    };
  }

  async send(name: string, text: string): Promise<string> {
    const subagent = this.named(name);
    const session = this.sessionOf(subagent);
    if (!text && session.state !== "FAILED") throw new Error(`there is no text for ${subagent.name}.`);
    this.job.originals.remember(text);
    if (this.runs.has(subagent)) {
      this.sessions.turns.tell(subagent.id, "correction", text || CARRY_ON);
      return `${subagent.name} will read that at its next step.`;
    }
    if (!isFolder(session.worktree))
      throw new Error(`the worktree of ${subagent.name} has been removed, so it cannot go on.`);
    const news =
      isBranched(subagent) && this.hasFinished(subagent) ? await this.worktrees.catchUp(subagent) : "";
    this.sendBacks.delete(subagent.id);
    this.resume(subagent, [text || CARRY_ON, news].filter(Boolean).join("\n\n"));
    return `${subagent.name} is at work again.`;
  }

  /** Its fellows no longer wait for its work, which stays where it is. */
  async drop(name: string): Promise<string> {
    const subagent = this.named(name);
    await this.stop(subagent);
    for (const each of [subagent, ...this.sessions.subagents.allBelow(subagent.id)]) {
      const standing = each.standing === "taken" ? each.standing : "dropped";
      await this.retire({ ...each, standing });
      this.sessions.subagents.save({ ...each, standing });
    }
    return say.describeDrop(subagent);
  }

  /**
   * The parent's process is about to leave it, however it has ended. Stops those that run or wait for an answer, and
   * removes the worktrees that are done with. Any other stays, for a parent that is resumed.
   */
  async close(): Promise<void> {
    await Promise.all(this.all.map((each) => this.stop(each)));
    const over = this.all.filter(isBranched).filter(({ standing }) => standing !== "open");
    for (const each of over) await this.retire(each).catch((error) => this.note(reasonFor(error)));
    for (const text of await this.worktrees.remove(over)) this.note(text);
    for (const each of this.open.filter(isBranched)) {
      const { worktree } = this.sessionOf(each);
      if (isFolder(worktree)) this.note(say.describeUntaken(each, worktree));
    }
  }

  private get all(): Subagent[] {
    return this.sessions.subagents.of(this.parent.session.id);
  }

  private get open(): Subagent[] {
    return this.all.filter(({ standing }) => standing === "open");
  }

  private chosen(names: string[]): Subagent[] {
    return names.length > 0 ? names.map((name) => this.named(name)) : this.open;
  }

  private named(name: string): Subagent {
    const { all } = this;
    const found = all.find((each) => each.name === name.toLowerCase() || each.name === `sub${name}`);
    if (found) return found;
    const yours = all.map((each) => each.name).join(", ");
    throw new Error(`you have no subagent "${truncate(name, 40)}".${yours && ` Yours are ${yours}.`}`);
  }

  private sessionOf({ id }: Subagent): SessionRecord {
    return this.sessions.get(id);
  }

  private describe(subagent: Subagent, length: number): string {
    const session = this.sessionOf(subagent);
    const { maxTokens } = runSpecSchema.parse(session.spec);
    const ownBudget = budgetOf(this.job.records, subagent.id, maxTokens);
    return say.describeState(subagent, session, length, Boolean(ownBudget?.exhaustion));
  }

  private hasFinished(subagent: Subagent): boolean {
    return !this.runs.has(subagent) && this.sessionOf(subagent).state === "COMPLETED";
  }

  /** Takes a finished subagent's result, with its work if that is in a worktree. Returns what to tell the parent. */
  private async take(subagent: Subagent, length: number): Promise<string> {
    const result = this.describe(subagent, length);
    try {
      let told = "";
      if (isBranched(subagent)) {
        const landing = await this.worktrees.land(subagent);
        if (landing.outcome === "conflict") return await this.sendBack(subagent, landing.files);
        told = [landing.told, await this.worktrees.describeLeftBehind(subagent)].filter(Boolean).join(" ");
      }
      this.setStanding(subagent, "taken");
      return `${result}\n${told}`.trimEnd();
    } catch (error) {
      return `${result}\n${say.describeNotLanded(subagent, reasonFor(error))}`;
    }
  }

  private async sendBack(subagent: Branched, files: string[]): Promise<string> {
    const count = (this.sendBacks.get(subagent.id) ?? 0) + 1;
    if (count > MOST_SEND_BACKS) throw new Blocked(say.describeConflict(files));
    this.sendBacks.set(subagent.id, count);
    this.resume(subagent, (await this.worktrees.catchUp(subagent)) || CARRY_ON);
    return say.describeSendBack(subagent, files, `${count} of ${MOST_SEND_BACKS}`);
  }

  private resume(subagent: Subagent, text: string): void {
    const { sessions } = this;
    const kind = this.sessionOf(subagent).state === "WAITING_INPUT" ? "answer" : "correction";
    sessions.atomically(() => {
      sessions.turns.tell(subagent.id, kind, text);
      sessions.handTo(subagent.id, ownIdentity(), "PENDING");
      this.setStanding(subagent, "open");
    });
    this.reported.delete(subagent.id);
    this.runs.start(subagent);
  }

  private setStanding({ name }: Subagent, standing: Subagent["standing"]): void {
    this.sessions.subagents.save({ ...this.named(name), standing });
  }

  /** One that waits for an answer has no run to give up its claims. */
  private async stop(subagent: Subagent): Promise<void> {
    const { records, coordination } = this.job;
    await this.runs.stop(subagent);
    if (!isUnfinished(this.sessionOf(subagent))) return;
    endSession(records, this.sessionOf(subagent), STOPPED);
    await coordination.master
      .request("end", { intent: subagent.id, ending: "interrupted" })
      .catch((error) => this.note(reasonFor(error)));
  }

  /** Tells the master that a subagent's work no longer counts as its own. */
  private async retire({ id, standing }: Subagent): Promise<void> {
    await this.job.coordination.master.request("retire", { intent: id, isTaken: standing === "taken" });
  }

  /** A line for each that is at rest, and whose work keeps some subagent held until the parent resumes or drops it. */
  private describeHolders(): string[] {
    const holds = [...this.runs.holds.values()];
    if (holds.length === 0) return [];
    return this.all.flatMap((subagent) => {
      if (this.runs.has(subagent) || subagent.standing === "dropped") return [];
      const ids = [subagent, ...this.sessions.subagents.allBelow(subagent.id)].map(({ id }) => id);
      const hold = holds.find(({ intents }) => intents.some((id) => ids.includes(id)));
      // Finished work holds only until it has been synced, and a remark says why it cannot be.
      const isLasting = hold && (hold.remark !== undefined || !this.hasFinished(subagent));
      return isLasting
        ? say.describeHolder(subagent, this.hasFinished(subagent) ? hold.remark : undefined)
        : [];
    });
  }

  /** A line for each that is held until the user does something. The parent hears it once, and may wait on. */
  private untoldRemarks(): string[] {
    return this.open
      .flatMap((subagent) => {
        const remark = this.runs.holds.get(subagent.id)?.remark;
        return remark ? say.describeLastingHold(subagent, remark) : [];
      })
      .filter((line) => !this.reported.has(line));
  }

  private note(text: string): void {
    this.job.emit({ type: "note", text });
  }
}
