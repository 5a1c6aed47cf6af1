// Translates the plugin's requests and OpenCode's events to the session's checkpoints, and the answers back.
// `session` is tether's; a `sessionID` names a conversation or subagent of OpenCode's.
import { resolve } from "node:path";
import { MAIN_AGENT, type StopAnswer, type ToolEffect } from "../../session/checkpoints.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Session } from "../../session/session.ts";
import type { Logger } from "../../system/logger.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { hintedEffect, type McpTool, ReadOnlyHints } from "../kit/read-only-hints.ts";
import { EventParser } from "./event-parser.ts";
import { listMcpTools } from "./mcp-tools.ts";
import { Notes } from "./notes.ts";
import type { PluginAnswers, PluginRequest, PluginRequestOf, Speaker } from "./protocol.ts";
import { OpenCodeRecorder } from "./recorder.ts";
import { effectOf, planFolders } from "./tools.ts";

/**
 * How long a call waits for its own message's events. It overtakes them while OpenCode takes a snapshot,
 * which is slow in a large tree.
 */
const EVENT_WAIT_MS = 20_000;
const PLAN_AGENT = "plan";
/** Code mode's tool. The calls that its script makes are in no message. */
const SCRIPT_TOOL = "execute";

export interface Conversation {
  sessionID: string;
  directory: string;
  speaker?: Speaker;
}

export interface OpenCodeHookParts {
  session: Session;
  journal: Journal;
  env: NodeJS.ProcessEnv;
  log: Logger;
  onPrompt(): void;
  /** Called when it is time to call `stop`: the conversation's turn is over, or the last of what ran behind it is. */
  onIdle(): void;
  tellUser(message: string): void;
}

interface Step {
  /** Counts every request to the model. */
  number: number;
  runsScript: boolean;
}

export class OpenCodeHooks {
  readonly parser: EventParser;
  readonly recorder: OpenCodeRecorder;
  /** The conversation that the user last prompted. Any other that is still at work counts as its subagent. */
  conversation: Conversation | undefined;
  /** The text to put in place of the next prompt's, which is not the user's. */
  resumption: string | undefined;

  private readonly parts: OpenCodeHookParts;
  private readonly hints: ReadOnlyHints;
  private readonly notes = new Notes();
  private readonly heard = new Wakeup();
  private readonly parents = new Map<string, string>();
  private readonly steps = new Map<string, Step>();
  private readonly firstSteps = new Map<string, number>();
  private readonly busy = new Set<string>();
  private stepCount = 0;
  private stoppedAtReply = 0;
  private stopping = new AbortController();

  constructor(parts: OpenCodeHookParts) {
    this.parts = parts;
    this.hints = new ReadOnlyHints(parts.log);
    this.recorder = new OpenCodeRecorder(
      parts.journal,
      (sessionID) => this.authorOf(sessionID) !== MAIN_AGENT,
    );
    this.parser = new EventParser({
      log: parts.log,
      onText: (sessionID, text) =>
        parts.session.hear({
          text,
          channel: "events",
          author: this.authorOf(sessionID),
        }),
      onStatus: (sessionID, isBusy) => (isBusy ? this.busy.add(sessionID) : this.goIdle(sessionID)),
      onUserPrompt: (sessionID, kind) =>
        kind ? parts.session.asksUser(kind, this.authorOf(sessionID)) : parts.session.userAnswered(),
    });
  }

  get busySessions(): string[] {
    return [...this.busy];
  }

  /** The number of the first step since a session's latest prompt. Nothing until its turn has begun. */
  firstStepOf(sessionID: string): number | undefined {
    return this.firstSteps.get(sessionID);
  }

  async answer(request: Exclude<PluginRequest, { kind: "hello" }>, signal: AbortSignal): Promise<object> {
    switch (request.kind) {
      case "prompt":
        return this.prompt(request);
      case "step":
        return this.step(request);
      case "tool":
        return this.beforeTool(request, signal);
      case "events":
        this.takeEvents(request.events);
        return {};
    }
  }

  takeEvents(events: unknown[]): void {
    for (const event of events) {
      this.recorder.take(event);
      this.parser.take(event);
    }
    this.heard.notify();
  }

  /**
   * Tells the session that the turn is over. That may wait out a hold, and gives no answer if the user
   * prompts again meanwhile.
   */
  async stop(): Promise<StopAnswer> {
    const sessionID = this.conversation?.sessionID ?? "";
    const reply = this.parser.latestReply(sessionID);
    const isNew = reply > this.stoppedAtReply;
    this.stoppedAtReply = Math.max(reply, this.stoppedAtReply);
    const lastMessage = (isNew && this.parser.lastWords(sessionID)) || "";
    const background = [...this.busy].some((other) => other !== sessionID) ? "subagents" : "none";
    const { signal } = this.stopping;
    const { session, journal } = this.parts;
    if (isNew && this.parser.lastWords(sessionID) === undefined) {
      // Whoever interrupted it does not want it sent back to work, even to mend a plan.
      session.endTurn();
      return {};
    }
    const answer = await session.stop({ lastMessage, background }, signal);
    if (!answer.resumeWith && background !== "none")
      journal.record({ at: Date.now(), kind: "paused", lastMessage });
    return signal.aborted ? {} : answer;
  }

  cancelStop(): void {
    this.stopping.abort();
    this.stopping = new AbortController();
  }

  private async prompt({
    sessionID,
    directory,
    parentID,
    isSynthetic,
    text,
  }: PluginRequestOf<"prompt">): Promise<PluginAnswers["prompt"]> {
    const { session, journal, onPrompt } = this.parts;
    this.parser.follow(sessionID, Date.now());
    this.recorder.follow(sessionID, directory, Date.now());
    this.busy.add(sessionID);
    this.firstSteps.delete(sessionID);
    if (parentID) {
      this.parents.set(sessionID, parentID);
      return {};
    }
    const replaceWith = this.resumption;
    this.resumption = undefined;
    // A resumption, or a background task's report, is the same turn going on.
    if (this.conversation && (replaceWith || isSynthetic)) return { replaceWith };

    this.cancelStop();
    if (this.conversation && this.conversation.sessionID !== sessionID) {
      session.leaveConversation();
      journal.record({ at: Date.now(), kind: "conversationLeft" });
    }
    if (text) journal.record({ at: Date.now(), kind: "prompt", text });
    this.conversation = { sessionID, directory };
    session.moveTo(directory);
    onPrompt();
    this.notes.add(sessionID, await session.prompt(text));
    return {};
  }

  /**
   * Runs before each request to the model. Only now is every call of the last reply known to be over: one
   * that fails gets no hook of its own.
   */
  private async step({
    sessionID,
    directory,
    lastMessageID,
    speaker,
    failedIn,
  }: PluginRequestOf<"step">): Promise<PluginAnswers["step"]> {
    const { session } = this.parts;
    if (this.conversation?.sessionID === sessionID) {
      this.conversation.speaker = speaker;
      session.drafting = speaker.agent === PLAN_AGENT;
    }
    this.steps.set(sessionID, { number: ++this.stepCount, runsScript: false });
    if (!this.firstSteps.has(sessionID)) this.firstSteps.set(sessionID, this.stepCount);
    for (const folder of failedIn)
      session.commandFailed(this.authorOf(sessionID), resolve(directory, folder));
    this.notes.add(sessionID, await session.afterTool(this.authorOf(sessionID)));
    return { notes: this.notes.placeAfter(sessionID, lastMessageID) };
  }

  private async beforeTool(
    call: PluginRequestOf<"tool">,
    signal: AbortSignal,
  ): Promise<PluginAnswers["tool"]> {
    const { session, tellUser } = this.parts;
    const { sessionID } = call;
    const step = this.steps.get(sessionID);
    const effect = await this.effectOf(call);
    if (!session.runsFreely(effect)) {
      if (!step?.runsScript) await this.catchUpWith(call, signal);
      await session.of(this.authorOf(sessionID)).awaitPlan(signal);
    }
    if (step && call.tool === SCRIPT_TOOL && !step.runsScript) {
      await this.catchUpWith(call, signal);
      step.runsScript = true;
    }

    const reply = step?.number ?? this.parser.latestReply(sessionID);
    const answer = await session.beforeTool({ effect, author: this.authorOf(sessionID), reply }, signal);
    if (answer.allowed) {
      this.notes.add(sessionID, answer.tellAgent);
      return { allowed: true, printsPlan: answer.printsPlan };
    }
    if (answer.endTurn) tellUser(answer.endTurn);
    return {
      allowed: false,
      reason: answer.tellAgent,
      abortSession: answer.endTurn && this.rootOf(sessionID),
    };
  }

  private async effectOf(call: PluginRequestOf<"tool">): Promise<ToolEffect> {
    const { session, env } = this.parts;
    const { tool, server, directory, worktree } = call;
    const effect = effectOf(call, session.drafting ? planFolders(worktree, env) : []);
    if (!server) return effect;
    const listTools = (): Promise<McpTool[]> => listMcpTools(server, { directory, env });
    return hintedEffect(effect, session, () => this.hints.isReadOnly(tool, server.name, listTools));
  }

  /** Resolves when the session has heard what the model said before this call, or at the time limit. */
  private async catchUpWith(
    { sessionID, callID }: PluginRequestOf<"tool">,
    signal: AbortSignal,
  ): Promise<void> {
    const deadline = performance.now() + EVENT_WAIT_MS;
    while (!this.parser.hasReached(sessionID, callID) && !signal.aborted) {
      if (performance.now() >= deadline) return this.parts.log.warn({ callID }, "a call came with no events");
      await this.heard.next(deadline - performance.now(), signal);
    }
  }

  private goIdle(sessionID: string): void {
    const { session, onIdle } = this.parts;
    if (!this.busy.delete(sessionID)) return;
    // A call that the user turns down ends the turn with no further step.
    void session.afterTool(this.authorOf(sessionID)).then((notice) => this.notes.add(sessionID, notice));
    void session.endSubagent(this.authorOf(sessionID));
    if (this.authorOf(sessionID) === MAIN_AGENT || this.busy.size === 0) onIdle();
  }

  private authorOf(sessionID: string): string {
    return sessionID === this.conversation?.sessionID ? MAIN_AGENT : sessionID;
  }

  private rootOf(sessionID: string): string {
    const parent = this.parents.get(sessionID);
    return parent ? this.rootOf(parent) : sessionID;
  }
}
