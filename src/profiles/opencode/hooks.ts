// Decodes the plugin's requests and OpenCode's events into the kit's events, and encodes the answers.
// `session` is tether's; a `sessionID` names a conversation or subagent of OpenCode's.
import { resolve } from "node:path";
import { MAIN_AGENT } from "../../session/checkpoints.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Session } from "../../session/session.ts";
import type { Logger } from "../../system/logger.ts";
import { Wakeup } from "../../system/wakeup.ts";
import { Dispatcher } from "../kit/dispatcher.ts";
import type { Answer } from "../kit/events.ts";
import { ReadOnlyHints } from "../kit/read-only-hints.ts";
import { waitForText } from "../kit/transcript.ts";
import { EventParser } from "./event-parser.ts";
import { listMcpTools } from "./mcp-tools.ts";
import { Notes } from "./notes.ts";
import type { PluginAnswers, PluginRequest, PluginRequestOf, Speaker } from "./protocol.ts";
import { OpenCodeRecorder } from "./recorder.ts";
import { planFolders, TOOLS } from "./tools.ts";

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
  /** Whether the prompt after a stop that resumed the agent only stands in for what it is to be told. */
  resumesByRerun: boolean;
  onPrompt(): void;
  /** Called when it is time to call `stop`: the conversation's turn is over, or the last of what ran behind it is. */
  onIdle(): void;
  tellUser(message: string): void;
}

/** One request to the model, and the calls of its reply. */
interface Step {
  runsScript: boolean;
}

export class OpenCodeHooks {
  readonly parser: EventParser;
  readonly recorder: OpenCodeRecorder;
  /** The conversation that the user last prompted. Any other that is still at work counts as its subagent. */
  conversation: Conversation | undefined;

  private readonly parts: OpenCodeHookParts;
  private readonly dispatcher: Dispatcher;
  private readonly hints: ReadOnlyHints;
  private readonly notes = new Notes();
  private readonly heard = new Wakeup();
  private readonly parents = new Map<string, string>();
  private readonly steps = new Map<string, Step>();
  private readonly firstSteps = new Map<string, Step>();
  private readonly busy = new Set<string>();
  private stoppedAtReply = 0;
  private stopping = new AbortController();

  constructor(parts: OpenCodeHookParts) {
    const dispatcher = new Dispatcher(parts, { asksSideBySide: true, endsCallsTogether: true });
    this.parts = parts;
    this.dispatcher = dispatcher;
    this.hints = new ReadOnlyHints(parts.log);
    this.recorder = new OpenCodeRecorder(parts.journal, (sessionID) => !dispatcher.isMain(sessionID));
    this.parser = new EventParser({
      log: parts.log,
      onText: (speaker, text) => dispatcher.tell({ kind: "text", speaker, text, channel: "events" }),
      onStatus: (sessionID, isBusy) => (isBusy ? this.busy.add(sessionID) : this.goIdle(sessionID)),
      onUserPrompt: (speaker, pause) =>
        dispatcher.tell(pause ? { kind: "userAsked", speaker, pause } : { kind: "userAnswered" }),
    });
  }

  get busySessions(): string[] {
    return [...this.busy];
  }

  /** The first step since a session's latest prompt. Nothing until its turn has begun. */
  firstStepOf(sessionID: string): Step | undefined {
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
  async stop(signal: AbortSignal = this.stopping.signal): Promise<Answer> {
    const sessionID = this.conversation?.sessionID ?? "";
    const reply = this.parser.latestReply(sessionID);
    const isNew = reply > this.stoppedAtReply;
    this.stoppedAtReply = Math.max(reply, this.stoppedAtReply);
    const lastMessage = (isNew && this.parser.lastWords(sessionID)) || "";
    const background = [...this.busy].some((other) => other !== sessionID) ? "subagents" : "none";
    if (isNew && this.parser.lastWords(sessionID) === undefined) {
      // Whoever interrupted it does not want it sent back to work, even to mend a plan.
      this.dispatcher.tell({ kind: "interrupted" });
      return {};
    }
    const answer = await this.dispatcher.ask(
      { kind: "stop", speaker: MAIN_AGENT, lastMessage, background },
      signal,
    );
    if (!signal.aborted) return answer;
    this.dispatcher.takeResumption();
    return {};
  }

  /** Resolves when the events of the conversation's turn have all come, or at the time limit. */
  async awaitIdle(): Promise<void> {
    const isHeard = (): boolean => !this.busy.has(this.conversation?.sessionID ?? "");
    await waitForText({ isHeard, limitMs: () => EVENT_WAIT_MS, arrived: this.heard }, this.stopping.signal);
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
    const { dispatcher, parts } = this;
    this.parser.follow(sessionID, Date.now());
    this.recorder.follow(sessionID, directory, Date.now());
    this.busy.add(sessionID);
    this.firstSteps.delete(sessionID);
    if (parentID) {
      this.parents.set(sessionID, parentID);
      return {};
    }
    const replaceWith = parts.resumesByRerun ? dispatcher.takeResumption() : undefined;
    // A resumption, or a background task's report, is the same turn going on.
    if (this.conversation && (replaceWith || isSynthetic)) return { replaceWith };

    this.cancelStop();
    this.conversation = { sessionID, directory };
    parts.onPrompt();
    const prompt = { conversation: sessionID, cwd: directory, text: text || undefined };
    this.notes.add(sessionID, (await dispatcher.ask({ kind: "prompt", ...prompt })).tellAgent);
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
    const { dispatcher } = this;
    if (this.conversation?.sessionID === sessionID) {
      this.conversation.speaker = speaker;
      dispatcher.tell({ kind: "moved", conversation: sessionID, isDrafting: speaker.agent === PLAN_AGENT });
    }
    const step = { runsScript: false };
    this.steps.set(sessionID, step);
    if (!this.firstSteps.has(sessionID)) this.firstSteps.set(sessionID, step);
    for (const folder of failedIn)
      dispatcher.tell({ kind: "commandFailed", speaker: sessionID, cwd: resolve(directory, folder) });
    await this.endCalls(sessionID);
    return { notes: this.notes.placeAfter(sessionID, lastMessageID) };
  }

  private async beforeTool(
    request: PluginRequestOf<"tool">,
    signal: AbortSignal,
  ): Promise<PluginAnswers["tool"]> {
    const { session, env, tellUser } = this.parts;
    const { sessionID, tool, args: input, server, directory, worktree } = request;
    const step = this.steps.get(sessionID);
    const catchUp = async (): Promise<void> => {
      if (!step?.runsScript) await this.catchUpWith(request, signal);
    };
    if (step && tool === SCRIPT_TOOL) {
      await catchUp();
      step.runsScript = true;
    }

    const answer = await this.dispatcher.ask(
      {
        kind: "call",
        speaker: sessionID,
        call: TOOLS.callOf(
          { tool, input, cwd: directory },
          session.drafting ? planFolders(worktree, env) : [],
        ),
        reply: step ? undefined : this.parser.latestReply(sessionID),
        isReadOnly:
          server &&
          (() => this.hints.isReadOnly(tool, server.name, () => listMcpTools(server, { directory, env }))),
        catchUp,
      },
      signal,
    );
    if (answer.action === "refuse") return { allowed: false, reason: answer.tellAgent };
    if (answer.action === "halt") {
      tellUser(answer.tellUser);
      return { allowed: false, reason: answer.tellAgent, abortSession: this.rootOf(sessionID) };
    }
    this.notes.add(sessionID, answer.tellAgent);
    return { allowed: true, printsPlan: answer.action === "approve" };
  }

  /** Resolves when the session has heard what the model said before this call, or at the time limit. */
  private async catchUpWith(
    { sessionID, callID }: PluginRequestOf<"tool">,
    signal: AbortSignal,
  ): Promise<void> {
    const isHeard = (): boolean => this.parser.hasReached(sessionID, callID);
    if (!(await waitForText({ isHeard, limitMs: () => EVENT_WAIT_MS, arrived: this.heard }, signal)))
      this.parts.log.warn({ callID }, "a call came with no events");
  }

  private async endCalls(speaker: string): Promise<void> {
    this.notes.add(speaker, (await this.dispatcher.ask({ kind: "callsEnded", speaker })).tellAgent);
  }

  private goIdle(speaker: string): void {
    if (!this.busy.delete(speaker)) return;
    // A call that the user turns down ends the turn with no further step.
    void this.endCalls(speaker);
    void this.dispatcher.ask({ kind: "subagentEnded", speaker });
    if (this.dispatcher.isMain(speaker) || this.busy.size === 0) this.parts.onIdle();
  }

  private rootOf(sessionID: string): string {
    const parent = this.parents.get(sessionID);
    return parent ? this.rootOf(parent) : sessionID;
  }
}
