// Tells the shim of each prompt, reply, result and stop, and passes on what it has to say to the model.
import { Readable } from "node:stream";
import type { EventOf, PreloadEvent } from "../protocol.ts";
import {
  around,
  type Chunk,
  type CompletedCall,
  type Config,
  type Core,
  type LoopContext,
  type Part,
  type StreamEvent,
  spokenIn,
} from "./core.ts";
import type { Shim } from "./shim.ts";

/** How a shell's result says that its command failed. */
const EXIT_CODE = /^Exit Code: [1-9]\d*$/m;
const MALFORMED = ["invalid_tool_params", "tool_not_registered"];

export function followTurns(core: Core, shim: Shim): void {
  /** The signal of each conversation's latest request, which Esc aborts. */
  const signals = new WeakMap<Config, AbortSignal>();
  /** The conversations whose next prompt is only the reason for which a stop was refused. */
  const sentBack = new WeakSet<Config>();
  const endTurn = (context: LoopContext): void => {
    if (!context.parentSessionId) void shim.tell({ kind: "turnEnded", ...spokenIn(context) });
  };

  // The user's own hooks come first in both of these, and one that blocks has the last word.
  around(core.HookSystem.prototype, "fireBeforeAgentEvent", async (original, { hookRegistry }, text) => {
    const { config } = hookRegistry;
    const isUsers = !sentBack.delete(config);
    const output = (await original(text)) ?? core.createHookOutput("BeforeAgent", {});
    if (!isUsers || output.isBlockingDecision() || output.shouldStopExecution()) return output;
    const answer = await shim.ask({
      kind: "prompt",
      ...spokenIn({ config }),
      text,
      isDrafting: config.isPlanMode(),
    });
    if (answer?.action)
      return core.createHookOutput("BeforeAgent", { decision: "deny", reason: answer.tellAgent });
    // A hook's own context has its `<` escaped, which would spoil the command that states a plan.
    around(output, "getAdditionalContext", (theirs) =>
      [theirs(), answer?.tellAgent].filter(Boolean).join("\n"),
    );
    return output;
  });
  around(core.HookSystem.prototype, "fireAfterAgentEvent", async (original, { hookRegistry }, ...args) => {
    const { config } = hookRegistry;
    let output = await original(...args);
    if (output?.shouldStopExecution()) {
      endTurn({ config });
      return output;
    }
    if (!output?.isBlockingDecision()) {
      const answer = await shim.ask({ kind: "stop", ...spokenIn({ config }) }, signals.get(config));
      if (answer?.action)
        output = core.createHookOutput("AfterAgent", { decision: "block", reason: answer.tellAgent });
    }
    if (output?.isBlockingDecision()) sentBack.add(config);
    return output;
  });

  around(
    core.GeminiChat.prototype,
    "sendMessageStream",
    async (original, chat, model, message, id, signal, ...rest) => {
      const context = chat.loopContext;
      if (!context.parentSessionId && signals.get(context.config) !== signal) {
        signals.set(context.config, signal);
        signal.addEventListener("abort", () => signals.get(context.config) === signal && endTurn(context));
      }
      const parts = Array.isArray(message) ? message : [];
      const last = parts.findLast((part) => part.functionResponse);
      const answer = last && (await shim.ask({ kind: "callsEnded", ...spokenIn(context) }));
      // Under `--acp` no tool's result ends a turn. A reply with nothing in it does.
      if (answer?.action === "halt") return Readable.from([]);
      const notice = answer?.tellAgent;
      const told = notice ? parts.map((part) => (part === last ? withNotice(part, notice) : part)) : message;
      return reportedAtEnd(await original(model, told, id, signal, ...rest), context);
    },
  );
  around(
    core.GeminiChat.prototype,
    "recordCompletedToolCalls",
    (original, { loopContext }, model, completed) => {
      original(model, completed);
      const calls = completed.filter(({ request }) => !request.isClientInitiated);
      if (calls.length === 0) return;
      void shim.tell({ kind: "results", ...spokenIn(loopContext), results: calls.map(resultOf) });
      if (endsTurn(calls)) endTurn(loopContext);
    },
  );

  async function* reportedAtEnd(
    stream: AsyncIterable<StreamEvent>,
    context: LoopContext,
  ): AsyncIterable<StreamEvent> {
    let chunks: Chunk[] = [];
    try {
      for await (const event of stream) {
        if (event.type === "retry") chunks = [];
        if (event.value) chunks.push(event.value);
        yield event;
      }
    } catch (error) {
      endTurn(context);
      throw error;
    }
    await shim.tell(replyEvent(chunks, context));
  }
}

function replyEvent(chunks: Chunk[], context: LoopContext): PreloadEvent {
  const parts = chunks.flatMap(({ candidates }) => candidates?.[0]?.content?.parts ?? []);
  const textOf = (thought: boolean): string =>
    parts.map((part) => (!!part.thought === thought ? (part.text ?? "") : "")).join("");
  const { usageMetadata = {}, modelVersion: model } = chunks.findLast((chunk) => chunk.usageMetadata) ?? {};
  const { promptTokenCount = 0, candidatesTokenCount = 0, thoughtsTokenCount = 0 } = usageMetadata;
  return {
    kind: "reply",
    ...spokenIn(context),
    text: textOf(false),
    thinking: textOf(true),
    calls: parts.flatMap(({ functionCall: call }) =>
      call?.name ? { tool: call.name, input: call.args ?? {} } : [],
    ),
    usage: { model, inputTokens: promptTokenCount, outputTokens: candidatesTokenCount + thoughtsTokenCount },
  };
}

function resultOf({ status, request, response }: CompletedCall): EventOf<"results">["results"][number] {
  const output = (response.responseParts ?? []).map(outputOf).join("\n");
  const failedByExit = request.name === "run_shell_command" && EXIT_CODE.test(output);
  const failure = MALFORMED.includes(response.errorType ?? "") ? "syntax_error" : "tool_error";
  const outcome = status === "success" && !failedByExit ? "ok" : failure;
  return { id: request.callId, tool: request.name, input: request.args, outcome, output, failedByExit };
}

/** Gemini does not go back to the model after a halt, or when the user has declined every call. */
function endsTurn(calls: CompletedCall[]): boolean {
  const isDeclined = calls.every(({ status }) => status === "cancelled");
  return isDeclined || calls.some(({ response }) => response.errorType === "stop_execution");
}

/** A notice goes inside a result, as Gemini takes a message with any other part for a new prompt. */
function withNotice(part: Part, notice: string): Part {
  const { response = {} } = part.functionResponse ?? {};
  const text = { [response.error === undefined ? "output" : "error"]: `${outputOf(part)}\n\n${notice}` };
  return { ...part, functionResponse: { ...part.functionResponse, response: { ...response, ...text } } };
}

function outputOf({ functionResponse }: Part): string {
  const { error, output = "" } = functionResponse?.response ?? {};
  return String(error ?? output);
}
