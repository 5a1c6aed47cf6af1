// What one session adds to the project's memory, and what it is told of it. Nothing here fails its agent.

import { changesNothing, type Plan } from "../intents/plan.ts";
import { JobStore } from "../store/job-store.ts";
import type { FailureCause, GateResult, SessionOutcome } from "../store/record.ts";
import type { WrittenFile } from "../system/fingerprint.ts";
import type { Logger } from "../system/logger.ts";
import type { Settings } from "../system/settings/settings.ts";
import { Wakeup } from "../system/wakeup.ts";
import type { Workspace } from "../system/workspace.ts";
import { ActiveEpisode } from "./episodes/active-episode.ts";
import { Capture, type FinishedCall } from "./episodes/capture.ts";
import { checkIn } from "./episodes/checks.ts";
import { ConversationNotes } from "./episodes/conversation-notes.ts";
import type { EpisodeEnding } from "./episodes/episode.ts";
import type { MemoryWriter } from "./episodes/memory-writer.ts";
import { questionIn, startsNewTask } from "./episodes/prompts.ts";
import type { EarlierWork } from "./episodes/resumption.ts";
import { type Acceptance, Task } from "./episodes/task.ts";
import { withFailingCheck, withPassingCheck } from "./threads/checks.ts";
import { withNewRound, withOriginals, withResults } from "./threads/rounds.ts";
import { dormantIfEmpty, withDecision, withEvidence, withFiles, withHandoff } from "./threads/thread.ts";
import { readerOf } from "./threads/thread-workspace.ts";

const RESULT_PATIENCE_MS = 1500;
const LONGEST_ANSWER = 300;
const OWN_FAILURES: FailureCause[] = ["gates", "steps", "stall"];

export interface MemoryParts {
  writer: MemoryWriter;
  sessionId: string;
  /** The pipeline's session, if this one is a stage. */
  rootId?: string;
  workspace: Workspace;
  settings: Pick<Settings, "contextTokens" | "synthesis">;
  /** Whether the command is an agent, and not a plain command. */
  takesPrompts: boolean;
  log: Logger;
}

export class SessionMemory {
  private readonly parts: MemoryParts;
  private readonly capture: Capture;
  private readonly resultHeard = new Wakeup();
  private readonly byIntent = new Map<string, Task>();
  /** The tasks that the user has moved on from. */
  private readonly passedOver: Task[] = [];
  private notes: ConversationNotes;
  private task: Task;
  private episode: ActiveEpisode | undefined;
  private turn: "none yet" | "under way" | "over" = "none yet";
  private isOnUserPlan = false;
  /** Whether a resumed run's plan is stored already. A run has one plan, however often it is resumed. */
  private isPlanCaptured = false;
  private hasLeftConversation = false;
  private question: string | undefined;
  private standingPlans: string[] = [];
  /**
   * Accepts the user's plan late. It comes before the first prompt, but may belong to the thread that is offered
   * with that.
   */
  private earlyPlan: (() => void) | undefined;

  constructor(parts: MemoryParts) {
    this.parts = parts;
    this.capture = new Capture(parts.writer, parts.sessionId);
    this.notes = new ConversationNotes(parts.writer, parts.log);
    this.task = new Task(parts.writer, parts.sessionId);
  }

  /** Starts the session's memory, or takes it up from `earlier`. Call once the session is on record. */
  begin(earlier?: EarlierWork): void {
    const { writer, sessionId, settings } = this.parts;
    writer.add((database) => new JobStore(database).expect(sessionId, settings.synthesis.mode));
    if (!earlier) return;
    const { threadId, offered, openEpisode, question } = earlier;
    Object.assign(this.task, { threadId, offered, hasPlan: threadId !== undefined });
    this.episode = openEpisode === undefined ? undefined : new ActiveEpisode(writer, openEpisode);
    this.question = question;
    this.isPlanCaptured = this.task.hasPlan;
  }

  /** If the prompt clearly starts a new task, leaves the old one and returns true. Call before `hear`. */
  movesOn(prompt: string): boolean {
    const { task } = this;
    const soFar = { terms: task.terms, isTurnOver: this.turn === "over" && !this.question };
    if (this.turn === "none yet" || !startsNewTask(prompt, soFar)) return false;
    this.passedOver.push(task);
    this.leaveTask("new task");
    return true;
  }

  /** Takes a prompt of the user's into the current episode and task. `conversation` is the agent's id for its own. */
  hear(prompt: string, conversation?: string): void {
    if (this.hasLeftConversation) {
      const { writer, log } = this.parts;
      this.leaveTask("conversation left");
      this.notes = new ConversationNotes(writer, log);
      this.standingPlans = [];
    }
    const { task, question } = this;
    this.turn = "under way";
    this.question = undefined;
    const episode = this.episodeFor(prompt);
    episode.checks.beginTurn();
    this.notes.include(episode.id, conversation);
    if (prompt.trim() === "") return;
    this.capture.add({ type: "prompt", text: prompt, conversation });
    task.mention(prompt);
    task.change(withNewRound);
    if (!question || !task.hasPlan || prompt.length > LONGEST_ANSWER) task.require(prompt);
    else task.change(this.withAuthorship(withDecision, `${question} The user: ${prompt}`));
  }

  /** Returns the notes that go with the prompt just heard. */
  async recall(
    prompt: string,
    { withThread = true, worktree = this.parts.workspace.worktree } = {},
  ): Promise<string> {
    const { sessionId, rootId, workspace, settings } = this.parts;
    const { task, episode } = this;
    const request = { sessionId, rootId, prompt, withThread, budgetTokens: settings.contextTokens };
    const context =
      settings.contextTokens === 0
        ? undefined
        : await this.notes.fetch(() => ({
            ...request,
            workspace: { ...workspace, worktree },
            ownThread: task.threadId,
            passOver: this.passedOver.flatMap(({ threadId, offered }) => threadId ?? offered ?? []),
          }));
    task.offered =
      context?.items.find(({ kind }) => kind === "thread")?.ref ?? task.offered ?? this.notes.ownThread;
    if (context?.items.length) episode?.show(context.items);
    this.earlyPlan?.();
    return context?.text ?? "";
  }

  /** Takes the plans for which the master has said continue, as it does for every change under them. */
  accept(plans: readonly Plan[], acceptance: Acceptance): void {
    const isEarly = this.turn === "none yet" && this.parts.takesPrompts && !this.task.hasPlan;
    this.earlyPlan = isEarly ? () => this.accept(plans, acceptance) : undefined;
    this.isOnUserPlan ||= isEarly;
    this.task.location = acceptance;
    if (isEarly) return;
    const keyOf = (plan: Plan): string => JSON.stringify([acceptance.intentId, plan]);
    const fresh = plans.filter((plan) => !changesNothing(plan) && !this.standingPlans.includes(keyOf(plan)));
    this.standingPlans = plans.map(keyOf);
    this.byIntent.set(acceptance.intentId, this.task);
    for (const plan of fresh) {
      const episode = this.episodeFor(plan.summary);
      // The rest are subagents' shares of the work, which must not replace its steps.
      const leads = plans.indexOf(plan) <= (this.isOnUserPlan ? 1 : 0);
      if (leads || !this.task.hasPlan) this.task.takePlan(plan, acceptance, episode.id);
      if (!this.isPlanCaptured) this.capture.add({ type: "plan", plan });
    }
  }

  commandBegins(command: string): void {
    this.episode?.checks.begin(command, Date.now());
  }

  toolEnded(use: FinishedCall): void {
    const { shell: command, at, output, failed, failedByExit } = use;
    this.capture.addTool(use);
    this.task.mention([...use.read, ...use.modified].join("\n"));
    if (command === undefined) return;
    const status = failedByExit ? "failed" : failed ? "not run" : "passed";
    this.episode?.checks.end({ command, at, output, status });
    if (!failed && checkIn(command) === "plain")
      this.task.change(this.withAuthorship(withPassingCheck, command));
    this.closeIfFailing();
    this.resultHeard.notify();
  }

  /** Notes the files that an intent has changed. `command` is given if it alone can have written them. */
  wrote(intentId: string, written: Omit<WrittenFile, "worktree">[], command?: string): void {
    const files = written.map(({ path }) => path);
    const task = this.byIntent.get(intentId) ?? this.task;
    if (command !== undefined) this.capture.foundAfter(command, files);
    this.episode?.checks.noteChange(Date.now());
    task.mention(files.join("\n"));
    task.change((thread) => withOriginals(withFiles(thread, files), written));
  }

  gatesRan(results: GateResult[], tree: string | null): void {
    for (const { durationMs, ...result } of results) {
      this.capture.add({ ...result, type: "gate", tree });
      this.task.change(this.withAuthorship(withEvidence, { ...result, durationMs, tree }));
      if (result.outcome === "passed") this.task.gatePassed(result.command);
    }
    const outcome = results.at(-1)?.outcome;
    if (outcome !== "broken") this.episode?.checks.gatesRan(outcome === "passed", Date.now());
  }

  turnEnded(reply: string, { gatesExhausted = false, waitsForAnswer = false } = {}): void {
    this.turn = "over";
    this.question = questionIn(reply);
    if (reply.trim() !== "") {
      this.capture.add({ type: "reply", text: reply });
      this.task.mention(reply);
      this.task.change(this.withAuthorship(withHandoff, reply));
    }
    const { location } = this.task;
    if (location) this.task.change((thread) => withResults(thread, readerOf(location.worktree)));
    if (gatesExhausted) this.closeEpisode({ outcome: "failed", reason: "gates exhausted" });
    else if (!waitsForAnswer) this.closeIfFailing();
  }

  /**
   * Notes that the conversation was left. The next prompt acts on that, as an agent that exits says so too, and its
   * gates may be still to run.
   */
  leaveConversation(): void {
    this.hasLeftConversation = true;
  }

  /** Resolves when the thread is as those who wait for this work should read it. */
  async caughtUp(): Promise<void> {
    if (this.turn === "over" && this.episode?.checks.isAwaitingResult)
      await this.resultHeard.next(RESULT_PATIENCE_MS);
    await this.parts.writer.caughtUp();
  }

  /** Closes the episode, unless the session waits for an answer. */
  end(outcome: SessionOutcome): void {
    if (outcome.state === "WAITING_INPUT") return;
    const cause = outcome.state === "FAILED" ? outcome.cause : undefined;
    const failure = cause && (OWN_FAILURES.includes(cause) ? "failed" : "interrupted");
    this.closeEpisode({ outcome: failure ?? this.outcomeSoFar, reason: "session ended" });
  }

  /** Makes the task's thread dormant if it is empty. Call when no more work on it is to come. */
  rest(): void {
    const now = Date.now();
    this.task.change((thread) => dormantIfEmpty(thread, now));
  }

  private get outcomeSoFar(): EpisodeEnding["outcome"] {
    return this.turn === "under way" ? "interrupted" : "completed";
  }

  private episodeFor(prompt: string): ActiveEpisode {
    const { writer, sessionId } = this.parts;
    this.episode ??= new ActiveEpisode(writer).open(sessionId, prompt, this.task);
    return this.episode;
  }

  private leaveTask(reason: EpisodeEnding["reason"]): void {
    this.closeEpisode({ outcome: this.outcomeSoFar, reason });
    this.rest();
    this.task = new Task(this.parts.writer, this.parts.sessionId);
    this.question = undefined;
    if (reason === "conversation left") this.hasLeftConversation = false;
  }

  private closeIfFailing(): void {
    const failing = this.turn === "over" && this.episode?.checks.failing;
    if (!failing) return;
    this.task.change(this.withAuthorship(withFailingCheck, failing));
    this.closeEpisode({ outcome: "failed", reason: "check failing" });
  }

  private closeEpisode(ending: EpisodeEnding): void {
    this.episode?.close(ending);
    this.episode = undefined;
  }

  private withAuthorship<T, Value>(
    add: (thread: T, value: Value, by: { sessionId: string; now: number }) => T,
    value: Value,
  ): (thread: T) => T {
    const by = { sessionId: this.parts.sessionId, now: Date.now() };
    return (thread) => add(thread, value, by);
  }
}
