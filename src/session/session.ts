import { ExitCode, TetherError } from "../core/errors.ts";
import type { ValueOrProblem } from "../core/json.ts";
import type { PassTolerance, Verification } from "../gates/verification.ts";
import type { Pause } from "../intents/pause.ts";
import type { Plan } from "../intents/plan.ts";
import type { Continue, SessionEnding } from "../intents/verdict.ts";
import { WorktreeFinder } from "../system/git/worktree-finder.ts";
import { Wakeup } from "../system/wakeup.ts";
import { Admission } from "./admission/admission.ts";
import { whyNotRead } from "./admission/free-calls.ts";
import { Notices } from "./admission/notices.ts";
import { OpenIntents } from "./admission/open-intents.ts";
import type { AdmissionParts } from "./admission/parts.ts";
import { PlanSightings, planPrintedBy, quotesPlan } from "./admission/plan-sightings.ts";
import { Plans } from "./admission/plans.ts";
import { SharedDisplay } from "./admission/shared-display.ts";
import { admitUserPlan, effectOfStart } from "./admission/user-plan.ts";
import { PLAN_REQUEST } from "./agent-messages.ts";
import { SharedCheckout } from "./checkout/shared-checkout.ts";
import { withWorktreeAdvice } from "./checkout/worktree-advice.ts";
import {
  type AlteredCall,
  type AssistantText,
  MAIN_AGENT,
  type Source,
  type StopAnswer,
  type ToolAnswer,
  type ToolCall,
  type ToolEffect,
  type TurnEnd,
} from "./checkpoints.ts";
import { neverPlanned } from "./failures.ts";
import { answerTo, GateSchedule, type GateStatus } from "./gate-schedule.ts";
import { TurnProgress } from "./pauses/turn-progress.ts";
import type { Doubt } from "./shell/read-only.ts";
import { describeFailureAfterHooks, describeFilelessPlan, describeUnplannedCall } from "./user-messages.ts";
import { folderOf, WorktreeSubagents } from "./worktree-subagents.ts";

/** How long a change with no plan waits for one that may be on its way, in the same message. */
export const PLAN_PATIENCE_MS = 1500;

export interface SessionParts extends AdmissionParts {
  /** The id for the intent of the user's plan. One that exists already is taken over, with what it holds. */
  intentId?: string;
  /** A `stop` has let the turn end. */
  onTurnEnded?(lastMessage: string, gates: StopAnswer["gates"]): void;
}

/** The four checkpoints that every agent passes: `prompt`, `beforeTool`, `afterTool` and `stop`. */
export class Session {
  private readonly parts: SessionParts;
  private readonly plans = new Plans();
  private readonly intents: OpenIntents;
  private readonly notices: Notices;
  private readonly gates: GateSchedule;
  private readonly checkout: SharedCheckout;
  private readonly admission: Admission;
  private readonly display: SharedDisplay;
  /** The sessions of subagents in other worktrees, which have no such sessions themselves. */
  private readonly subagents: WorktreeSubagents<Session>;
  private readonly planHeard = new Wakeup();
  private readonly progress = new TurnProgress();
  /** The prompt that the user has yet to answer, in the middle of a turn, and whose call it is about. */
  private openPrompt: { pause: Pause; author: string } | undefined;
  private sightings = new PlanSightings();
  /** What the verdict on the user's plan had to say, until the first prompt can carry it. */
  private openingNotices = "";

  /** `parentGates` are given to a subagent's session: its changes make those due. */
  constructor(given: SessionParts, parentGates?: GateSchedule) {
    this.display = new SharedDisplay(given.display);
    const parts = { ...given, display: this.display.share(), borrowsPlan: () => this.plans.isOnBorrowedPlan };
    this.parts = parts;
    this.subagents = new WorktreeSubagents(parts, (lineage, worktree) =>
      this.openSubagent(lineage, worktree),
    );
    const display = withWorktreeAdvice(parts.display, () => this.intents.current?.worktree);
    this.intents = new OpenIntents({ ...parts, display });
    this.notices = new Notices(parts);
    this.gates = parentGates ?? new GateSchedule(parts);
    this.checkout = new SharedCheckout(parts, this.intents);
    const { plans, intents, notices, gates, checkout } = this;
    this.admission = new Admission(parts, { plans, intents, notices, gates, checkout });
  }

  /** The agent is drafting for the user's approval, so its plans claim nothing and it is not resumed. */
  get drafting(): boolean {
    return this.plans.drafting;
  }

  set drafting(drafting: boolean) {
    this.plans.drafting = drafting;
  }

  /** The gates that `stop` runs. */
  get verification(): Verification | undefined {
    return this.gates.verification;
  }

  set verification(verification: Verification | undefined) {
    this.gates.verification = verification;
  }

  get gateStatus(): GateStatus {
    return this.gates.status;
  }

  /** What the run should exit with in place of its command's own status. */
  get failure(): TetherError | undefined {
    const { unplannedCall } = this;
    return this.admission.failure ?? (unplannedCall?.writes ? neverPlanned(unplannedCall) : undefined);
  }

  get hasPlan(): boolean {
    return this.intents.current !== undefined;
  }

  /** The next change may well come with a plan, so a profile should let that message's text arrive first. */
  get expectsPlan(): boolean {
    return this.plans.expectsPlan;
  }

  /** Admits the user's own plan, whose claims then last until `close`. Throws unless it may start. */
  async start(plan: Plan, signal: AbortSignal = new AbortController().signal): Promise<Continue> {
    const { parts, intents, notices } = this;
    this.checkout.enter(MAIN_AGENT, intents.cwd);
    this.plans.takeUserPlan(plan);
    const intent = intents.openForUser(plan, parts.intentId);
    if (parts.intentId) notices.skip(await intent.takeOver(signal));
    const verdict = await admitUserPlan(intent, parts, { cwd: intents.cwd, signal });
    const call = { effect: effectOfStart(parts, intents.cwd), author: MAIN_AGENT };
    const objection = await this.checkout.objectionTo(call, intent);
    if (objection) throw new TetherError(objection.tellUser, ExitCode.held);
    if (plan.changes?.length && verdict.files.length === 0)
      parts.display.note(describeFilelessPlan(intent.worktree));
    if (parts.editsAreSeen) this.openingNotices = (await notices.take(verdict, MAIN_AGENT, intent)).text;
    return { ...verdict, handoffs: verdict.handoffs.filter((handoff) => !notices.wasToldEarlier(handoff)) };
  }

  moveTo(cwd: string): void {
    this.intents.cwd = cwd;
  }

  /** Notes where a subagent works. In another worktree than its parent, it has a session of its own. */
  async placeSubagent(author: string, folder: string): Promise<void> {
    await this.subagents.place(author, folder, this.intents.cwd);
    const own = this.subagents.sessionOf(author);
    if (!own) return;
    own.drafting = this.drafting;
    own.admission.borrowPlans(this.plans.current);
    if (this.admission.failure) own.fail(this.admission.failure);
  }

  /** The session that holds this author's plans. */
  of(author: string | undefined): Session {
    return this.subagents.sessionOf(author ?? MAIN_AGENT) ?? this;
  }

  /** A subagent has ended. What it did in a worktree of its own is finished work, and holds nobody. */
  async endSubagent(author: string): Promise<void> {
    await this.subagents.end(author)?.admission.finishWork();
  }

  /** Returns what to add to the user's prompt. A new task needs a plan of its own. */
  async prompt(text: string): Promise<string> {
    const memory = this.parts.memory();
    // An answer can read like a new task, and must not end the work that asked for it.
    if (this.progress.pause !== "question" && memory?.movesOn(text)) this.dropPlans();
    memory?.hear(text);
    const request = this.beginTurn();
    // An agent can move to another worktree of the clone while it runs.
    const worktrees = new WorktreeFinder(this.parts.workspace);
    const notes = await memory?.recall(text, { worktree: await worktrees.around(this.intents.cwd) });
    this.checkout.enter(MAIN_AGENT, this.intents.cwd);
    return [notes, ...(await this.checkout.takeNotices(MAIN_AGENT)), request].filter(Boolean).join("\n\n");
  }

  /** The part of `prompt` that does not depend on what the user said. */
  beginTurn(): string {
    this.userAnswered();
    this.progress.beginTurn();
    this.sightings.beginTurn();
    this.admission.beginTurn(this.progress.pause !== null);
    this.gates.beginTurn();
    const context = this.plans.isOnUserPlan ? this.openingNotices : PLAN_REQUEST;
    this.openingNotices = "";
    return context;
  }

  hear(message: AssistantText): void {
    const session = this.of(message.author);
    session.takePlans(session.sightings.newIn(message), message);
  }

  /**
   * Takes any plan in a call. A profile may learn of the call by another channel than `beforeTool`, and
   * sooner.
   */
  hearCall(effect: ToolEffect, source: Source): void {
    const session = this.of(source.author);
    session.takePlans(session.sightings.newInCall(effect, source.channel), source);
  }

  /** Waits a moment for a plan. Where calls ask side by side, a change may overtake the call that states it. */
  async awaitPlan(signal: AbortSignal): Promise<void> {
    if (!this.hasPlan && !this.plans.turn.problem) await this.planHeard.next(PLAN_PATIENCE_MS, signal);
  }

  /** The user approved a plan that the agent wrote in its own format. */
  hearApproved(plan: Plan): void {
    this.admission.submitPlan(plan, this.plans.turn.stage === "stated" ? "leads" : "replaces");
  }

  runsFreely(effect: ToolEffect): boolean {
    return this.doubtAbout(effect) === undefined;
  }

  /** Resolves when the call may run or is refused. `signal` aborts if the agent stops waiting. */
  async beforeTool(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    const { effect, author } = call;
    if (effect.kind === "delegate" || author !== MAIN_AGENT) this.intents.noteBackground("subagents");
    if (author !== MAIN_AGENT) await this.followSubagent(call);
    const answer = await this.of(author).answerCall(call, signal);
    if (effect.kind === "delegate" && author === MAIN_AGENT) this.progress.noteWork();
    if (answer.allowed && !answer.printsPlan && effect.kind === "shell")
      this.parts.memory()?.commandBegins(effect.command);
    return answer;
  }

  /** The agent has put a question or a permission prompt to its user. Its claims last for as long as that is open. */
  asksUser(pause: "question" | "permission", author: string = MAIN_AGENT): void {
    if (this.parts.headless || this.openPrompt) return;
    this.openPrompt = { pause, author };
    this.of(author).intents.current?.pause(pause);
  }

  /** The open prompt has been answered, if it is of this kind. */
  userAnswered(kind?: Pause): void {
    const { openPrompt } = this;
    if (!openPrompt || (kind && kind !== openPrompt.pause)) return;
    this.openPrompt = undefined;
    this.of(openPrompt.author).intents.current?.pause(null);
  }

  /** A call has run otherwise than it was judged. Call this before `afterTool`. */
  async afterAlteredCall(call: AlteredCall, signal: AbortSignal): Promise<void> {
    if (!this.runsFreely(call.ran)) await this.of(call.author).admission.claimAltered(call, signal);
  }

  /** A shell command of this author's has failed in this folder. Its next `afterTool` says who may be the cause. */
  commandFailed(author: string, cwd: string): void {
    this.of(author).checkout.noteFailure(author, cwd);
  }

  /** What `afterTool` would say of failed commands, for when other calls still run. */
  async explainFailures(author: string): Promise<string> {
    return (await this.of(author).checkout.explainFailures(author)).join("\n");
  }

  /**
   * Every call of this author's reply has run. Returns what to tell it. `isLate` is for when that cannot reach the
   * model before it writes its next calls.
   */
  async afterTool(author: string, { isLate = false } = {}): Promise<string | undefined> {
    if (this.openPrompt?.author === author) this.userAnswered();
    const session = this.of(author);
    // It may have been given its own session in the middle of this reply.
    for (const each of new Set([this, session])) each.intents.current?.finishCalls(author);
    const latest = await session.notices.takeLatest(author, session.intents.current);
    const ofCheckout = await session.checkout.takeNotices(author, { isLate });
    return [latest, ...ofCheckout].filter(Boolean).join("\n") || undefined;
  }

  async stop({ lastMessage, background, alwaysVerify }: TurnEnd, signal: AbortSignal): Promise<StopAnswer> {
    this.intents.noteBackground(background);
    // A subagent that is killed, or whose model fails, may end with no event of its own.
    if (background !== "subagents")
      await Promise.all(this.subagents.authors.map((id) => this.endSubagent(id)));
    this.hear({ text: lastMessage, channel: "stop" });
    let answer = await this.admission.resumeAfterPlan(lastMessage, signal);
    if (!answer.resumeWith && background === "subagents") this.progress.noteLastMessage(lastMessage);
    if (answer.resumeWith || background !== "none") return answer;
    answer = this.admission.demandResolution() ?? answer;
    if (answer.resumeWith) return answer;
    if (answer.tellUser || this.admission.failure) this.progress.noteHalt();
    else if (!this.drafting) {
      const when = alwaysVerify ? "always" : "after this turn's changes";
      const verdict = await this.gates.runIfDue(this.intents.current, when, signal);
      if (verdict === "superseded") return {};
      answer = answerTo(verdict);
    }
    if (answer.resumeWith) return answer;
    if (!signal.aborted) {
      this.progress.noteLastMessage(lastMessage);
      this.parts.onTurnEnded?.(lastMessage, answer.gates);
    }
    this.endTurn();
    return answer;
  }

  /** The command has exited. Runs the gates on what no `stop` has verified, or on whatever is there. */
  async verifyAtExit(signal: AbortSignal): Promise<void> {
    const when = this.parts.editsAreSeen ? "after any unverified change" : "always";
    await this.gates.runIfDue(this.intents.current, when, signal);
    // Running them has made the intent a working one again.
    if (this.progress.pause === "question") this.admission.endTurn("question");
  }

  /**
   * The user's own stop hooks, which run beside tether's, have ended. If they changed the tree, the gates run
   * again. The turn is over, so only the user can be told of a failure. A headless run is checked at exit.
   */
  async verifyAfterHooks(): Promise<void> {
    const { turn } = this.plans;
    if (this.parts.headless || !(await this.withdrawOutdatedPass()) || turn !== this.plans.turn) return;
    const { signal } = new AbortController();
    const verdict = await this.gates.runIfDue(this.intents.current, "after any unverified change", signal);
    if (!verdict || verdict === "superseded") return;
    if (verdict.gates !== "passed") this.parts.display.note(describeFailureAfterHooks(verdict.failure));
    this.admission.endTurn(this.progress.pause);
  }

  /** Takes back the gates' pass if the tree is no longer the one that they saw. Returns whether it did. */
  withdrawOutdatedPass(tolerance?: PassTolerance): Promise<boolean> {
    return this.gates.withdrawOutdatedPass(this.intents.current, tolerance);
  }

  /** The turn is over, however it ended. Work that it cut short is paused. */
  endTurn(): void {
    this.userAnswered();
    this.gates.endTurn();
    for (const { admission } of this.withSubagents) admission.endTurn(this.progress.pause);
  }

  /** The last background task has ended, in an agent that gives no `stop` after that. */
  endBackground(): void {
    this.intents.noteBackground("none");
  }

  /** The agent has left this conversation, and its plans with it. */
  leaveConversation(): void {
    this.parts.memory()?.leaveConversation();
    this.sightings = new PlanSightings();
    this.dropPlans();
  }

  /** The command has exited. Resolves once what its calls wrote has been found. */
  async finishCalls(): Promise<void> {
    await Promise.all(this.withSubagents.map(({ intents }) => intents.current?.finishAllCalls()));
    await Promise.all(this.withSubagents.map(({ checkout }) => checkout.finishCalls()));
  }

  async close(ending: SessionEnding): Promise<void> {
    this.gates.endTurn();
    if (this.unplannedCall && !this.failure)
      this.parts.display.note(describeUnplannedCall(this.unplannedCall));
    await Promise.all(this.withSubagents.map(({ admission }) => admission.end(ending)));
  }

  /**
   * Closes a session that will be continued. An intent with changes stays, idle, for a later `start` with
   * the same `intentId`.
   */
  awaitInput(): Promise<void> {
    return this.admission.awaitInput();
  }

  /** Refuses every change from now on, and has the command ended. */
  fail(failure: TetherError): void {
    this.admission.fail(failure);
  }

  /** A refusal that no plan ever followed, in a run where nobody saw it. */
  private get unplannedCall(): Doubt | undefined {
    const plans = this.withSubagents.map((session) => session.plans);
    if (!this.parts.headless || plans.some(({ hasHadPlan }) => hasHadPlan)) return undefined;
    const calls = plans.flatMap(({ unplanned }) => unplanned ?? []);
    return calls.find(({ writes }) => writes) ?? calls[0];
  }

  private get withSubagents(): Session[] {
    return [this, ...this.subagents.sessions];
  }

  /** Memory follows one worktree, so it is left to the parent. */
  private openSubagent(lineage: string[], worktree: string): Session {
    const own = { lineage, display: this.display.share(), memory: () => undefined };
    const session = new Session({ ...this.parts, ...own, onFailure: (why) => this.fail(why) }, this.gates);
    session.moveTo(worktree);
    return session;
  }

  /** A subagent may reach a worktree only by the paths in its calls. A look at one does not put it there. */
  private async followSubagent({ effect, author }: ToolCall): Promise<void> {
    const folder = this.runsFreely(effect) && !quotesPlan(effect) ? undefined : folderOf(effect);
    await this.placeSubagent(author, folder ?? this.intents.cwd);
    if (effect.kind === "delegate") this.subagents.noteDelegation(author);
  }

  private async answerCall(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    const { effect, author } = call;
    this.plans.turn.refusals.noteCall(call);
    this.hearCall(effect, { channel: "beforeTool", author });
    this.checkout.noteCall(call);
    if (planPrintedBy(effect)) return { allowed: true, printsPlan: true };
    if (quotesPlan(effect)) this.plans.turn.wasMisplaced = true;

    const doubt = this.doubtAbout(effect);
    if (doubt) return this.admit(call, doubt, signal);
    return { allowed: true, tellAgent: await this.notices.takeLatest(author, this.intents.current) };
  }

  private takePlans(blocks: ValueOrProblem<Plan>[], { author = MAIN_AGENT }: Source): void {
    const relation = author === MAIN_AGENT ? "replaces" : "follows";
    for (const block of blocks) {
      if ("value" in block) this.admission.submitPlan(block.value, relation);
      else this.plans.turn.problem = block.problem;
      this.planHeard.notify();
    }
  }

  private doubtAbout(effect: ToolEffect): Doubt | undefined {
    const isGate = effect.kind === "shell" && this.gates.isGate(effect.command);
    return isGate ? undefined : whyNotRead(effect, this.parts.settings);
  }

  /** One refusal covers every change of its reply, even one that was allowed while it came. */
  private async admit(call: ToolCall, doubt: Doubt, signal: AbortSignal): Promise<ToolAnswer> {
    const { refusals } = this.plans.turn;
    const answer = refusals.of(call) ?? (await this.admission.admitChange(call, doubt, signal));
    if (!answer.allowed) refusals.add(call, answer);
    if (answer.allowed && (call.author === MAIN_AGENT || this.parts.lineage)) this.progress.noteWork();
    if (!answer.allowed && answer.endTurn) this.progress.noteHalt();
    if (signal.aborted || (!answer.allowed && answer.endTurn)) this.endTurn();
    return refusals.of(call) ?? answer;
  }

  private dropPlans(): void {
    this.gates.endTurn();
    this.admission.dropPlans();
  }
}
