// Runs inside pi, and relays its events to the shim. pi loads a copy of this one file, so it imports nothing of
// tether's but types.
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import {
  type ExtensionAPI,
  type ExtensionContext,
  ExtensionRunner,
  type ToolCallEvent,
  type ToolCallResult,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import type { Answer } from "../kit/events.ts";
import type { ExtensionLink } from "./extension-host.ts";

const link: ExtensionLink = JSON.parse(readFileSync(new URL("link.json", import.meta.url), "utf8"));
const NO_VERDICT = { block: true, reason: link.cannotProceed, terminate: true } as const;
/** The events that need no answer. They are sent after an interrupt too. */
const REPORTS = [
  "session_start",
  "session_shutdown",
  "tool_execution_end",
  "ui_prompt_start",
  "ui_prompt_end",
  "agent_settled",
];

/** For each call, what has the last word on it. It is given what the handlers of every extension have decided. */
const lastWords = new WeakMap<ToolCallEvent, (decided: ToolCallResult) => Promise<ToolCallResult>>();

// pi calls the user's extensions after this one, and has no event between their changes to a call and its run.
const { emitToolCall } = ExtensionRunner.prototype;
ExtensionRunner.prototype.emitToolCall = async function (event) {
  const decided = await emitToolCall.call(this, event);
  const lastWord = lastWords.get(event);
  return lastWord ? lastWord(decided) : decided;
};

export default async function guard(pi: ExtensionAPI): Promise<void> {
  pi.on("tool_call", async (event: ToolCallEvent, context) => {
    // The input that will run is this very object, whatever a later handler assigns to the event.
    const call = { ...event };
    const judgedInput = JSON.stringify(call.input);
    const verdict = await judge(call, context);
    if (verdict === "prints a plan") {
      // A block keeps the call from any extension that would ask the user about it.
      lastWords.set(event, async () => undefined);
      return NO_VERDICT;
    }
    lastWords.set(event, async (decided) => {
      if (decided?.block || JSON.stringify(call.input) === judgedInput) return decided;
      const second = await judge(call, context);
      return second === "prints a plan" ? undefined : second;
    });
    return verdict;
  });

  async function judge(
    event: ToolCallEvent,
    context: ExtensionContext,
  ): Promise<ToolCallResult | "prints a plan"> {
    const tool = pi.getAllTools().find(({ name }) => name === event.toolName);
    const facts = { source: tool?.sourceInfo.path, isReadOnly: tool?.annotations?.readOnlyHint };
    const answer = await relay({ ...event, ...facts }, context);
    if (!answer) return NO_VERDICT;
    if (answer.action === "approve") return "prints a plan";
    return answer.action && { block: true, reason: answer.tellAgent, terminate: answer.action === "halt" };
  }

  pi.on("before_agent_start", async (event: { type: string; prompt?: string }, context) => {
    const answer = await relay({ type: event.type, prompt: event.prompt }, context);
    if (!answer) context.abort();
    return answer?.tellAgent ? { message: note(answer.tellAgent) } : undefined;
  });

  pi.on("message_end", async (event: { message: { role: string; content: object[] } }, context) => {
    const { message } = event;
    if (message.role !== "user" && message.role !== "assistant") return undefined;
    const text = (await relay(event, context))?.tellAgent;
    return text && { message: { ...message, content: [...message.content, { type: "text", text }] } };
  });

  for (const type of ["turn_end", "agent_before_settle"]) {
    pi.on(type, async ({ entries, outcome }: { entries: object[]; outcome: string }, context) => {
      const answer = await relay(
        { type, outcome, hasPendingMessages: context.hasPendingMessages() },
        context,
      );
      if (answer?.action === "halt") context.abort();
      if (!answer?.tellAgent) return undefined;
      const entry = { type: "custom_message", ...note(answer.tellAgent) };
      return { entries: [...entries, entry], ...(answer.action === "resume" && { continue: true }) };
    });
  }

  for (const type of REPORTS) {
    pi.on(type, async (event, context) => {
      await ask({ ...event, ...whereabouts(context) }).catch(() => {});
    });
  }

  const shutdown = new AbortController();
  pi.on("session_shutdown", () => shutdown.abort());
  pi.on("session_start", (_, context) => {
    if (context.mode === "tui") showStatus(context, shutdown.signal).catch(() => {});
  });

  // A throw would make pi go on without this extension after a reload. The shim ends a pi that it refuses.
  await ask({ type: "hello", version: VERSION }).catch(() => {});
}

/** The shim's answer, or nothing if it gave none or the run was interrupted. */
async function relay(event: object, context: ExtensionContext): Promise<Answer | undefined> {
  const answer = await ask<Answer>({ ...event, ...whereabouts(context) }, context.signal).catch(
    () => undefined,
  );
  if (answer && "tellUser" in answer && answer.tellUser) context.ui.notify(answer.tellUser, "warning");
  return answer;
}

function whereabouts(context: ExtensionContext): object {
  return { conversation: context.sessionManager.getSessionId(), cwd: context.cwd };
}

function note(content: string): object {
  return { customType: "note", content, display: false };
}

/** Keeps the shim's status lines above the editor. It answers when they differ from those that are shown. */
async function showStatus(context: ExtensionContext, signal: AbortSignal): Promise<never> {
  for (let lines: string[] = []; ; ) {
    lines = await ask<string[]>({ type: "status", lines }, signal);
    context.ui.setWidget("tether", lines.length > 0 ? lines : undefined);
  }
}

/** Asks over a plain socket: pi's `fetch` gives up on a long hold, and would send the token to the user's proxy. */
async function ask<T>(event: object, signal?: AbortSignal): Promise<T> {
  const body = JSON.stringify(event);
  const socket = connect({ host: "127.0.0.1", port: link.port, signal });
  socket.write(
    `POST / HTTP/1.0\r\n${link.headers}\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
  );
  const response = Buffer.concat(await socket.toArray()).toString();
  return JSON.parse(/^HTTP\/1\.\d 200 .*?\r\n\r\n(.*)$/s.exec(response)?.[1] ?? "");
}
