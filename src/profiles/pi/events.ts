// What the extension sends: pi's own events, with a few facts added, and two requests of its own.
import * as z from "zod";
import { tokenCount } from "../../core/reported-numbers.ts";

const inSession = z.object({ conversation: z.string(), cwd: z.string() });

const partSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("thinking"), thinking: z.string() }),
  z.object({ type: z.literal("toolCall"), id: z.string(), name: z.string(), arguments: z.unknown() }),
]);

const replySchema = z.object({
  role: z.literal("assistant"),
  content: z.array(partSchema.optional().catch(undefined)),
  provider: z.string(),
  model: z.string(),
  stopReason: z.string(),
  usage: z
    .object({
      input: tokenCount,
      output: tokenCount,
      cacheRead: tokenCount,
      cacheWrite: tokenCount,
    })
    .optional()
    .catch(undefined),
});

export const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("hello"), version: z.string() }),
  z.object({ type: z.literal("status"), lines: z.array(z.string()) }),
  inSession.extend({ type: z.literal("session_start") }),
  inSession.extend({ type: z.literal("session_shutdown") }),
  inSession.extend({ type: z.enum(["ui_prompt_end", "agent_settled"]) }),
  inSession.extend({ type: z.literal("ui_prompt_start"), kind: z.string() }),
  // A run that an extension starts has no prompt.
  inSession.extend({ type: z.literal("before_agent_start"), prompt: z.string().optional() }),
  inSession.extend({
    type: z.literal("message_end"),
    message: z.discriminatedUnion("role", [
      replySchema,
      z.object({ role: z.literal("user"), content: z.unknown() }),
    ]),
  }),
  inSession.extend({
    type: z.literal("tool_call"),
    toolName: z.string(),
    toolCallId: z.string(),
    parentToolCallId: z.string().optional(),
    input: z.unknown(),
    /** Where the tool is defined: `builtin:NAME`, or an extension's path. */
    source: z.string().optional(),
    isReadOnly: z.boolean().optional(),
  }),
  inSession.extend({
    type: z.literal("tool_execution_end"),
    toolName: z.string(),
    toolCallId: z.string(),
    isError: z.boolean(),
    result: z.object({ content: z.unknown().optional() }),
  }),
  inSession.extend({
    type: z.enum(["turn_end", "agent_before_settle"]),
    outcome: z.string(),
    hasPendingMessages: z.boolean(),
  }),
]);

export type PiEvent = z.infer<typeof eventSchema>;
/** An event between the start of a session and its end. */
export type SessionEvent = Exclude<
  PiEvent,
  { type: "hello" | "status" | "session_start" | "session_shutdown" }
>;
export type EventOf<Type extends PiEvent["type"]> = PiEvent & { type: Type };
export type Reply = z.infer<typeof replySchema>;
