import { ExitCode, TetherError } from "../core/errors.ts";
import type { PassTolerance, Verification } from "../gates/verification.ts";
import type { Pause } from "../intents/pause.ts";
import type { Plan } from "../intents/plan.ts";
import type { Continue, SessionEnding } from "../intents/verdict.ts";
import type { Terms } from "../landing/queue/entry.ts";
import { WorktreeFinder } from "../system/git/worktree-finder.ts";
import { whyNotRead } from "./admission/free-calls.ts";
import type { AdmissionParts } from "./admission/parts.ts";
import { PlanSightings, planPrintedBy, quotesPlan } from "./admission/plan-sightings.ts";
import { SharedDisplay } from "./admission/shared-display.ts";
import { admitUserPlan, effectOfStart } from "./admission/user-plan.ts";
import { PLAN_REQUEST } from "./agent-messages.ts";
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
import type { SessionLanding } from "./landing/session-landing.ts";
import { OpenPrompt } from "./pauses/open-prompt.ts";
import type { Doubt } from "./shell/read-only.ts";
import { describeFailureAfterHooks, describeFilelessPlan, describeUnplannedCall } from "./user-messages.ts";
import { WorktreeSession } from "./worktree-session.ts";
import { WorktreeSubagents } from "./worktree-subagents.ts";

export { PLAN_PATIENCE_MS } from "./worktree-session.ts";

export interface SessionParts extends AdmissionParts {
  /** The id for the intent of the user's plan. One that exists already is taken over, with what it holds. */
  intentId?: string;
  /** A replay has no intent, and its calls need no verdict: its sandbox keeps them in a worktree whose work never lands. */
  isReplay?: boolean;
  /** A `stop` has let the turn end. */
  onTurnEnded?(lastMessage: string, gates: StopAnswer["gates"]): void;
}

/** The four checkpoints that every agent passes: `prompt`, `beforeTool`, `afterTool` and `stop`. */
export class Session {
  private readonly parts: SessionParts;
  private readonly gates: GateSchedule;
  private readonly main: WorktreeSession;
  private readonly subagents: WorktreeSubagents;
  private readonly openPrompt = new OpenPrompt((author) => this.of(author).intents);
  private landing: SessionLanding | undefined;
  /** What the verdict on the user's plan had to say, until the first prompt can carry it. */
  private openingNotices = "";

  constructor(given: SessionParts) {
    const display = new SharedDisplay(given.display);
    this.parts = { ...given, display: display.share() };
    this.gates = new GateSchedule(this.parts);
    this.main = new WorktreeSession(this.parts, this.gates);
    this.subagents = new WorktreeSubagents(this.parts, { main: this.main, gates: this.gates, display });
  }

  /** The agent is drafting for the user's approval, so its plans claim nothing and it is not resumed. */
  get drafting(): boolean {
    return this.main.plans.drafting;
  }

  set drafting(drafting: boolean) {
    this.main.plans.drafting = drafting;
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
    return this.main.admission.failure ?? (unplannedCall?.writes ? neverPlanned(unplannedCall) : undefined);
  }

  get hasPlan(): boolean {
    return this.main.hasPlan;
  }

  /** The next change may well come with a plan, so a profile should let that message's text arrive first. */
  get expectsPlan(): boolean {
    return this.main.expectsPlan;
  }

  /** Admits the user's own plan, whose claims then last until `close`. Throws unless it may start. */
  async start(plan: Plan, signal: AbortSignal = new AbortController().signal): Promise<Continue> {
    const { parts } = this;
    const { intents, notices, checkout, plans } = this.main;
    checkout.enter(MAIN_AGENT, intents.cwd);
    plans.takeUserPlan(plan);
    const intent = intents.openForUser(plan, parts.intentId);
    if (parts.intentId) notices.skip(await intent.takeOver(signal));
    const verdict = await admitUserPlan(intent, parts, { cwd: intents.cwd, signal });
    const call = { effect: effectOfStart(parts, intents.cwd), author: MAIN_AGENT };
    const objection = await checkout.objectionTo(call, intent);
    if (objection) throw new TetherError(objection.tellUser, ExitCode.held);
    if (plan.changes?.length && verdict.files.length === 0)
      parts.display.note(describeFilelessPlan(intent.worktree));
    if (parts.editsAreSeen) this.openingNotices = (await notices.take(verdict, MAIN_AGENT, intent)).text;
    return { ...verdict, handoffs: verdict.handoffs.filter((handoff) => !notices.wasToldEarlier(handoff)) };
  }

  /** Has its work land on these terms, from now on. */
  async landOn(terms: Terms): Promise<SessionLanding> {
    const { SessionLanding } = await import("./landing/session-landing.ts");
    this.landing = new SessionLanding(this.parts, this.main, this.gates, terms);
    return this.landing;
  }

  moveTo(cwd: string): void {
    this.main.intents.cwd = cwd;
  }

  /** Notes where a subagent works. In another worktree than its parent, it has a session of its own. */
  placeSubagent(author: string, folder: string): Promise<void> {
    return this.subagents.place(author, folder);
  }

  /** The session that holds this author's plans. */
  of(author: string | undefined): WorktreeSession {
    return this.subagents.sessionOf(author);
  }

  /** A subagent has ended. What it did in a worktree of its own is finished work, and holds nobody. */
  endSubagent(author: string): Promise<void> {
    return this.subagents.end(author);
  }

  /** Returns what to add to the user's prompt. A new task needs a plan of its own. */
  async prompt(text: string, conversation?: string): Promise<string> {
    const memory = this.parts.memory();
    // An answer can read like a new task, and must not end the work that asked for it.
    if (this.main.progress.pause !== "question" && memory?.movesOn(text)) this.dropPlans();
    memory?.hear(text, conversation);
    const request = this.beginTurn();
    // An agent can move to another worktree of the clone while it runs.
    const worktrees = new WorktreeFinder(this.parts.workspace);
    const notes = await memory?.recall(text, { worktree: await worktrees.around(this.main.intents.cwd) });
    this.main.checkout.enter(MAIN_AGENT, this.main.intents.cwd);
    return [notes, ...(await this.main.checkout.takeNotices(MAIN_AGENT)), request]
      .filter(Boolean)
      .join("\n\n");
  }

  /** The part of `prompt` that does not depend on what the user said. */
  beginTurn(): string {
    this.userAnswered();
    this.main.progress.beginTurn();
    this.main.sightings.beginTurn();
    this.main.admission.beginTurn(this.main.progress.pause !== null);
    this.gates.beginTurn();
    const context = this.main.plans.isOnUserPlan ? this.openingNotices : PLAN_REQUEST;
    this.openingNotices = "";
    return [this.landing?.beginTurn(), context].filter(Boolean).join("\n\n");
  }

  hear(message: AssistantText): void {
    this.of(message.author).hear(message);
  }

  /**
   * Takes any plan in a call. A profile may learn of the call by another channel than `beforeTool`, and
   * sooner.
   */
  hearCall(effect: ToolEffect, source: Source): void {
    this.of(source.author).hearCall(effect, source);
  }

  /** The user approved a plan that the agent wrote in its own format. */
  hearApproved(plan: Plan): void {
    this.main.admission.submitPlan(plan, this.main.plans.turn.stage === "stated" ? "leads" : "replaces");
  }

  runsFreely(effect: ToolEffect): boolean {
    return this.doubtAbout(effect) === undefined;
  }

  /** Resolves when the call may run or is refused. `signal` aborts if the agent stops waiting. */
  async beforeTool(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    const { effect, author } = call;
    if (effect.kind === "delegate" || author !== MAIN_AGENT) this.main.intents.noteBackground("subagents");
    if (author !== MAIN_AGENT)
      await this.subagents.follow(call, { onlyLooks: this.runsFreely(effect) && !quotesPlan(effect) });
    const answer = await this.answerCall(call, signal);
    if (effect.kind === "delegate" && author === MAIN_AGENT) this.main.progress.noteWork();
    if (answer.allowed && !answer.printsPlan && effect.kind === "shell")
      this.parts.memory()?.commandBegins(effect.command);
    return answer;
  }

  /** The agent has put a question or a permission prompt to its user. Its claims last for as long as that is open. */
  asksUser(pause: "question" | "permission", author: string = MAIN_AGENT): void {
    if (!this.parts.headless) this.openPrompt.open(pause, author);
  }

  /** The open prompt has been answered, if it is of this kind. */
  userAnswered(kind?: Pause): void {
    this.openPrompt.close(kind);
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
    this.openPrompt.closeFor(author);
    const session = this.of(author);
    // It may have been given its own session in the middle of this reply.
    for (const each of new Set([this.main, session])) each.intents.current?.finishCalls(author);
    const latest = await session.takeLatestNotices(author);
    const ofCheckout = await session.checkout.takeNotices(author, { isLate });
    return [latest, ...ofCheckout].filter(Boolean).join("\n") || undefined;
  }

  async stop(end: TurnEnd, signal: AbortSignal): Promise<StopAnswer> {
    const { lastMessage, background } = end;
    const { intents, admission, progress } = this.main;
    intents.noteBackground(background);
    // A subagent that is killed, or whose model fails, may end with no event of its own.
    if (background !== "subagents") await this.subagents.endAll();
    this.hear({ text: lastMessage, channel: "stop" });
    const onPlan = await admission.resumeAfterPlan(lastMessage, signal);
    if (!onPlan.resumeWith && background === "subagents") progress.noteLastMessage(lastMessage);
    if (onPlan.resumeWith || background !== "none") return onPlan;
    const demand = admission.demandResolution(this.landing?.unresolvedConflicts()) ?? onPlan;
    if (demand.resumeWith) return demand;

    const isHalted = Boolean(demand.tellUser || admission.failure);
    if (isHalted) progress.noteHalt();
    const answer = isHalted || this.drafting ? demand : await this.verifyAndLand(end, signal);
    if (answer === "superseded") return {};
    if (answer.resumeWith) return answer;
    if (!signal.aborted) {
      progress.noteLastMessage(lastMessage);
      this.parts.onTurnEnded?.(lastMessage, answer.gates);
    }
    this.endTurn();
    return answer;
  }

  /** The command has exited. Runs the gates on what no `stop` has verified, or on whatever is there. */
  async verifyAtExit(signal: AbortSignal): Promise<void> {
    const when = this.parts.editsAreSeen ? "after any unverified change" : "always";
    await this.gates.runIfDue(this.main.intents.current, when, signal);
    // Running them has made the intent a working one again.
    if (this.main.progress.pause === "question") this.main.admission.endTurn("question");
  }

  /**
   * The user's own stop hooks, which run beside tether's, have ended. If they changed the tree, the gates run
   * again. The turn is over, so only the user can be told of a failure. A headless run is checked at exit.
   */
  async verifyAfterHooks(): Promise<void> {
    const { turn } = this.main.plans;
    if (this.parts.headless || !(await this.withdrawOutdatedPass()) || turn !== this.main.plans.turn) return;
    const { signal } = new AbortController();
    const verdict = await this.gates.runIfDue(
      this.main.intents.current,
      "after any unverified change",
      signal,
    );
    if (!verdict || verdict === "superseded") return;
    if (verdict.gates !== "passed") this.parts.display.note(describeFailureAfterHooks(verdict.failure));
    this.main.admission.endTurn(this.main.progress.pause);
  }

  /** Takes back the gates' pass if the tree is no longer the one that they saw. Returns whether it did. */
  withdrawOutdatedPass(tolerance?: PassTolerance): Promise<boolean> {
    return this.gates.withdrawOutdatedPass(this.main.intents.current, tolerance);
  }

  /** The turn is over, however it ended. Work that it cut short is paused. */
  endTurn(): void {
    this.userAnswered();
    this.gates.endTurn();
    this.landing?.abort();
    this.main.progress.endTurn();
    for (const { admission } of this.subagents.sessions) admission.endTurn(this.main.progress.pause);
  }

  /** The last background task has ended, in an agent that gives no `stop` after that. */
  endBackground(): void {
    this.main.intents.noteBackground("none");
  }

  /** The agent has left this conversation, and its plans with it. */
  leaveConversation(): void {
    this.parts.memory()?.leaveConversation();
    this.main.sightings = new PlanSightings();
    this.dropPlans();
  }

  /** The command has exited. Resolves once what its calls wrote has been found. */
  async finishCalls(): Promise<void> {
    await Promise.all(this.subagents.sessions.map(({ intents }) => intents.current?.finishAllCalls()));
    await Promise.all(this.subagents.sessions.map(({ checkout }) => checkout.finishCalls()));
  }

  async close(ending: SessionEnding): Promise<void> {
    this.gates.endTurn();
    await this.landing?.stop();
    if (this.unplannedCall && !this.failure)
      this.parts.display.note(describeUnplannedCall(this.unplannedCall));
    await Promise.all(this.subagents.sessions.map(({ admission }) => admission.end(ending)));
  }

  /**
   * Closes a session that will be continued. An intent with changes stays, idle, for a later `start` with
   * the same `intentId`.
   */
  awaitInput(): Promise<void> {
    return this.main.admission.awaitInput();
  }

  /** Refuses every change from now on, and has the command ended. */
  fail(failure: TetherError): void {
    this.main.admission.fail(failure);
  }

  /** A refusal that no plan ever followed, in a run where nobody saw it. */
  private get unplannedCall(): Doubt | undefined {
    const plans = this.subagents.sessions.map((session) => session.plans);
    if (!this.parts.headless || plans.some(({ hasHadPlan }) => hasHadPlan)) return undefined;
    const calls = plans.flatMap(({ unplanned }) => unplanned ?? []);
    return calls.find(({ writes }) => writes) ?? calls[0];
  }

  private async answerCall(call: ToolCall, signal: AbortSignal): Promise<ToolAnswer> {
    const { effect, author } = call;
    const session = this.of(author);
    session.noteCall(call);
    if (planPrintedBy(effect)) return { allowed: true, printsPlan: true };
    if (quotesPlan(effect)) session.plans.turn.wasMisplaced = true;

    const doubt = this.doubtAbout(effect);
    if (!doubt) return { allowed: true, tellAgent: await session.takeLatestNotices(author) };
    const answer = await session.admit(call, doubt, signal);
    if (signal.aborted || (!answer.allowed && answer.endTurn)) this.endTurnOf(session);
    return answer;
  }

  /** Runs the gates that are due, and lands what has passed. It is `superseded` if the session has moved on meanwhile. */
  private async verifyAndLand(end: TurnEnd, signal: AbortSignal): Promise<StopAnswer | "superseded"> {
    const { intents, progress } = this.main;
    const when = end.alwaysVerify ? "always" : "after this turn's changes";
    const verdict = await this.gates.runIfDue(intents.current, when, signal);
    if (verdict === "superseded") return verdict;
    const verified = answerTo(verdict);
    if (!this.landing || verified.resumeWith || signal.aborted) return verified;
    progress.noteLastMessage(end.lastMessage);
    const landed = await this.landing.landAtStop(signal);
    return landed === "superseded" ? landed : { ...verified, ...landed };
  }

  /** A subagent in a worktree of its own ends only its own turn. */
  private endTurnOf(session: WorktreeSession): void {
    if (session === this.main) this.endTurn();
    else {
      this.gates.endTurn();
      session.admission.endTurn(session.progress.pause);
    }
  }

  private doubtAbout(effect: ToolEffect): Doubt | undefined {
    const isGate = effect.kind === "shell" && this.gates.isGate(effect.command);
    return isGate || this.parts.isReplay ? undefined : whyNotRead(effect, this.parts.settings);
  }

  private dropPlans(): void {
    this.gates.endTurn();
    this.main.admission.dropPlans();
  }
}
