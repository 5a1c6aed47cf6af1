// Turns the events of one of pi's sessions into the dispatcher's. pi waits for each answer, so they come in order.
import type { Journal } from "../../session/journal/journal.ts";
import { textOf } from "../kit/content.ts";
import type { Dispatcher } from "../kit/dispatcher.ts";
import type { Answer } from "../kit/events.ts";
import type { EventOf, Reply, SessionEvent } from "./events.ts";
import { PiRecorder } from "./recorder.ts";
import { callOf, hasFailedByExit, TOOLS } from "./tools.ts";

const CHANNEL = "message";

export class PiHooks {
  private readonly dispatcher: Dispatcher;
  private readonly speaker: string;
  private readonly isSubagent: boolean;
  private readonly recorder: PiRecorder;
  /** The prompt that starts a run comes a second time, as a message. One that is queued comes only so. */
  private expectsPromptAgain = false;
  /** The model's latest reply in a turn that no stop has ended. */
  private turn: { words: string; isFinal: boolean; isHalted?: boolean } | undefined;

  constructor(dispatcher: Dispatcher, journal: Journal, speaker: string) {
    this.dispatcher = dispatcher;
    this.speaker = speaker;
    this.isSubagent = !dispatcher.isMain(speaker);
    this.recorder = new PiRecorder(journal, this.isSubagent);
  }

  async answer(event: SessionEvent, signal: AbortSignal): Promise<Answer> {
    const { dispatcher, speaker } = this;
    switch (event.type) {
      case "before_agent_start":
        this.expectsPromptAgain = event.prompt !== undefined;
        return this.prompt(event.prompt);
      case "message_end":
        if (event.message.role === "assistant") this.hearReply(event.message, event.cwd);
        else if (this.expectsPromptAgain) this.expectsPromptAgain = false;
        else return this.prompt(textOf(event.message.content));
        return {};
      case "tool_call":
        return this.beforeCall(event, signal);
      case "tool_execution_end":
        this.recorder.takeResult(event);
        if (hasFailedByExit(event)) dispatcher.tell({ kind: "commandFailed", speaker, cwd: event.cwd });
        return {};
      case "turn_end":
        if (event.outcome !== "completed") return {};
        return this.turn?.isFinal && !event.hasPendingMessages ? this.stop(signal) : this.afterCalls();
      // Esc cannot cancel a wait here, so this stop is only for a run that has ended with no final reply.
      case "agent_before_settle":
        return event.outcome === "completed" ? this.stop(signal) : {};
      case "agent_settled":
        if (this.isSubagent) return dispatcher.ask({ kind: "subagentEnded", speaker });
        if (this.turn) dispatcher.tell({ kind: "interrupted" });
        this.turn = undefined;
        return {};
      case "ui_prompt_start": {
        const pause = event.kind === "confirm" ? "permission" : "question";
        if (this.turn) dispatcher.tell({ kind: "userAsked", speaker, pause });
        return {};
      }
      case "ui_prompt_end":
        dispatcher.tell({ kind: "userAnswered" });
        return {};
    }
  }

  private async prompt(text: string | undefined): Promise<Answer> {
    this.turn = { words: "", isFinal: false };
    return this.isSubagent ? {} : this.dispatcher.ask({ kind: "prompt", conversation: this.speaker, text });
  }

  private hearReply(reply: Reply, cwd: string): void {
    const { dispatcher, speaker } = this;
    const { content, stopReason } = reply;
    const words = content.flatMap((part) => (part?.type === "text" ? part.text : [])).join("\n");
    const calls = content.filter((part) => part?.type === "toolCall");
    this.recorder.takeReply(reply, cwd);
    this.turn = { words, isFinal: stopReason === "stop" && calls.length === 0 };
    // pi runs no call of a reply that was cut short.
    if (stopReason !== "stop" && stopReason !== "toolUse") return;
    dispatcher.tell({ kind: "text", speaker, text: words, channel: CHANNEL });
    for (const { name, arguments: input } of calls) {
      const effect = TOOLS.effectOfPlanCarrier({ tool: name, input, cwd });
      if (effect) dispatcher.tell({ kind: "callSeen", speaker, effect, channel: CHANNEL });
    }
  }

  private async beforeCall(event: EventOf<"tool_call">, signal: AbortSignal): Promise<Answer> {
    const { dispatcher, speaker, turn } = this;
    const use = { tool: event.toolName, input: event.input, cwd: event.cwd };
    if (event.parentToolCallId) this.recorder.takeCall(event.toolCallId, use);
    const call = callOf(use, event.source);
    const isReadOnly = async (): Promise<boolean> => event.isReadOnly === true;
    const answer = await dispatcher.ask({ kind: "call", speaker, call, isReadOnly }, signal);
    if (answer.action === "halt" && turn) turn.isHalted = true;
    return answer;
  }

  private async afterCalls(): Promise<Answer> {
    const { tellAgent = "" } = await this.dispatcher.ask({ kind: "callsEnded", speaker: this.speaker });
    // By itself, pi ends a run only if every call of the reply was halted.
    return this.turn?.isHalted ? { action: "halt", tellAgent, tellUser: "" } : { tellAgent };
  }

  private async stop(signal: AbortSignal): Promise<Answer> {
    const { dispatcher, speaker, turn } = this;
    if (!turn || this.isSubagent) return {};
    const answer = await dispatcher.ask({ kind: "stop", speaker, lastMessage: turn.words }, signal);
    if (answer.action !== "resume" && !signal.aborted) this.turn = undefined;
    return answer;
  }
}
