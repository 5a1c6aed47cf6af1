// Carries out one call of `act`, through the same checkpoints as a wrapped agent's.

import { messageOf } from "../../core/errors.ts";
import { keepFailingLines } from "../../core/failing-lines.ts";
import type { ValueOrProblem } from "../../core/json.ts";
import { cutMiddle, truncate } from "../../core/text.ts";
import type { ModelReply, ModelToolCall } from "../../model/model.ts";
import { MAIN_AGENT } from "../../session/checkpoints.ts";
import type { Session } from "../../session/session.ts";
import type { EventType, RecordedStep, SessionOutcome } from "../../store/record.ts";
import type { ResultCheck } from "../output-schema.ts";
import {
  type CommandInput,
  type PreparedCall,
  type Tool,
  type ToolResult,
  UsageError,
} from "../tools/tool.ts";
import { DONE_USAGE, explainBadCall, readAction, readCall, usageOf } from "./act.ts";
import { INTERRUPTED } from "./history.ts";
import { unquoted } from "./words.ts";

const NEW_MESSAGE = "Not yet: the user has sent a message. Read it first.";

export interface StepResult {
  eventType: EventType;
  output: string;
  /** Notices of others' work. They are told with the output, but are no part of the action's result. */
  notices?: string;
  /** The session's outcome, if it ends with this step. */
  outcome?: SessionOutcome;
}

export interface ActorParts {
  session: Session;
  /** What every call waits for. */
  mayBegin?: Promise<void> | undefined;
  tools: readonly Tool[];
  longestOutput: number;
  hasUnreadMessages(): boolean;
  /** Set if the result has to fit a schema. */
  checkResult: ResultCheck | undefined;
  /** Why the session may not finish yet, whatever its gates would say. */
  objectionToDone(): Promise<string | undefined>;
  /** Called with what a tool has found out about the project, or done to it. */
  onResult(turn: RecordedStep, call: PreparedCall, result: ToolResult): void;
}

export class Actor {
  private readonly parts: ActorParts;
  /** The model's latest reply, numbered by its first step. */
  private latest: { reply: ModelReply; number: number } | undefined;

  constructor(parts: ActorParts) {
    this.parts = parts;
  }

  /** Carries out the call. Whatever goes wrong becomes its result, for the model to read. */
  async perform(
    call: ModelToolCall,
    reply: ModelReply,
    turn: RecordedStep,
    signal: AbortSignal,
  ): Promise<StepResult> {
    const { tools, mayBegin } = this.parts;
    await mayBegin;
    signal.throwIfAborted();
    if (this.latest?.reply !== reply) this.latest = { reply, number: turn.step };
    let usage = usageOf(tools);
    try {
      const written = readCall(call);
      if (!written) throw explainBadCall(call, reply.isCutOff);
      const { name, action } = readAction(written);
      if (name === "done") {
        usage = DONE_USAGE;
        return await this.finish(action, reply.text.trim(), signal);
      }
      const tool = tools.find((each) => each.name === name);
      if (!tool) throw new UsageError(`there is no command "${truncate(name, 40)}"`);
      usage = tool.help ?? tool.usage;
      return await this.use(tool, action, turn, signal);
    } catch (error) {
      const output = cutMiddle(describeError(error, signal), this.parts.longestOutput);
      return error instanceof UsageError
        ? { eventType: "syntax_error", output: `${output.replace(/\.?$/, ".")} Usage:\n${usage}` }
        : { eventType: "tool_error", output };
    }
  }

  private async use(
    tool: Tool,
    action: CommandInput,
    turn: RecordedStep,
    signal: AbortSignal,
  ): Promise<StepResult> {
    const { session, longestOutput, onResult } = this.parts;
    await tool.awaitReady?.(action, signal);
    const call = tool.prepare(action);
    const { effect, run } = call;
    const reply = this.latest?.number ?? turn.step;
    const answer = await session.beforeTool({ effect, author: MAIN_AGENT, reply }, signal);
    if (!answer.allowed) return { eventType: "tool_error", output: answer.tellAgent };

    const result = await run(signal).catch((error) => ({
      output: describeError(error, signal),
      failed: true,
    }));
    const cut = result.failed ? keepFailingLines : cutMiddle;
    const output = cut(result.output, longestOutput) || "(no output)";
    if (result.failed && effect.kind === "shell") session.commandFailed(MAIN_AGENT, effect.cwd);
    const notices = [answer.tellAgent, await session.afterTool(MAIN_AGENT)].filter(Boolean).join("\n");
    if (!tool.isRecall) onResult(turn, call, { ...result, output });
    return { eventType: result.failed ? "tool_error" : "ok", output, notices };
  }

  private async finish(
    { rest, stdin }: CommandInput,
    said: string,
    signal: AbortSignal,
  ): Promise<StepResult> {
    const { session, hasUnreadMessages, checkResult, objectionToDone } = this.parts;
    const withoutFlag = rest.replace(/^--ask(?:[\s=]+|$)|\s--ask$/, "");
    const text = [unquoted(withoutFlag.trim()), stdin?.trim()].filter(Boolean).join("\n") || said;
    const asks = withoutFlag !== rest;
    if (/^--?[a-z-]+$/.test(withoutFlag)) throw new UsageError(`done has no option ${withoutFlag}`);
    if (asks && !text) throw new UsageError("there is no question");
    if (hasUnreadMessages()) return { eventType: "ok", output: NEW_MESSAGE };
    if (asks)
      return {
        eventType: "ok",
        output: "The user has been asked.",
        outcome: { state: "WAITING_INPUT", text },
      };

    const result = checkResult ? fitted(checkResult, stdin?.trim() || rest || said) : { value: text };
    if ("problem" in result) return notYet(result.problem);
    const objection = await objectionToDone();
    if (objection) return notYet(objection);

    // The goal is the plan, so nothing that the model says is read as one.
    const answer = await session.stop({ lastMessage: "", background: "none", alwaysVerify: true }, signal);
    signal.throwIfAborted();
    if (answer.resumeWith) return { eventType: "gate_fail", output: answer.resumeWith };
    if (answer.gates === "exhausted") {
      const outcome = { state: "FAILED", cause: "gates", text: answer.rejection ?? "" } as const;
      return { eventType: "gate_fail", output: outcome.text, outcome };
    }
    if (session.failure) throw session.failure;
    if (session.verification && answer.gates !== "passed") throw new Error("the gates were not run");
    return {
      eventType: "completed",
      output: "Finished.",
      outcome: { state: "COMPLETED", text: result.value },
    };
  }
}

/** What is thrown once the session has been stopped says nothing of the action. */
function describeError(error: unknown, signal: AbortSignal): string {
  return signal.aborted ? INTERRUPTED : `Error: ${messageOf(error)}`;
}

/** Quotes around the whole may be those of a JSON string, or a shell's. */
function fitted(check: ResultCheck, written: string): ValueOrProblem<string> {
  const asWritten = check(written);
  return "value" in asWritten ? asWritten : check(unquoted(written));
}

function notYet(reason: string): StepResult {
  return { eventType: "tool_error", output: `Not yet: ${reason.replace(/\.?$/, ".")}` };
}
