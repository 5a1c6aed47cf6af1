// Where Claude Code keeps a conversation, and what its lines mean.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { reportedTime } from "../../core/reported-numbers.ts";
import { configFolder } from "./user-settings.ts";

const LONGEST_PLAIN_SLUG = 200;
const INTERRUPTED = "[Request interrupted by user";
const PROMPT_BLOCKED = "UserPromptSubmit operation blocked by hook";

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional().catch(undefined),
});
const kindSchema = z.object({ type: z.string(), content: z.unknown().optional() });
const stopHooksSchema = z.object({ subtype: z.literal("stop_hook_summary"), hookCount: z.number().min(2) });
const messageLineSchema = z.object({
  type: z.enum(["assistant", "user"]),
  timestamp: z.string().optional(),
  message: z.object({ model: z.string().optional(), content: z.union([z.string(), z.array(blockSchema)]) }),
});

export type TranscriptEvent = { at: number } & (
  | { kind: "text"; text: string }
  | { kind: "toolCall"; id: string; tool: string; input: Record<string, unknown> }
  | { kind: "interrupted" }
  /** Every hook of a stop has ended, and not all were tether's. */
  | { kind: "stopHooksEnded" }
  | { kind: "promptBlocked"; reason: string }
);

/**
 * The events in one line. Only the model's own text blocks count as text: prompts, results and reasoning can
 * all quote a plan.
 */
export function eventsIn(record: unknown): TranscriptEvent[] {
  const { type: kind, content } = kindSchema.parse(record);
  if (kind === "system" && typeof content === "string" && content.startsWith(PROMPT_BLOCKED)) {
    return [{ at: Date.now(), kind: "promptBlocked", reason: content.split("\n").at(-1) ?? "" }];
  }
  if (kind === "system" && stopHooksSchema.safeParse(record).success)
    return [{ at: Date.now(), kind: "stopHooksEnded" }];
  if (kind !== "assistant" && kind !== "user") return [];
  const { timestamp, message } = messageLineSchema.parse(record);
  // Claude Code writes errors and the output of local commands in the assistant's name.
  if (message.model === "<synthetic>") return [];

  const at = reportedTime(timestamp);
  const blocks =
    typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
  return blocks.flatMap((block: z.infer<typeof blockSchema>): TranscriptEvent[] => {
    const { type, text = "", id = "", name: tool = "", input = {} } = block;
    if (kind === "user")
      return type === "text" && text.startsWith(INTERRUPTED) ? [{ at, kind: "interrupted" }] : [];
    if (type === "tool_use") return [{ at, kind: "toolCall", id, tool, input }];
    return type === "text" ? [{ at, kind: "text", text }] : [];
  });
}

/**
 * The transcript's likely path, until a hook reports it. Undefined for a folder with a long name, which gets
 * a private hash.
 */
export function expectedTranscriptPath(cwd: string, conversationId: string): string | undefined {
  const slug = realpathSync(cwd).replace(/[^a-zA-Z0-9]/g, "-");
  return slug.length > LONGEST_PLAIN_SLUG
    ? undefined
    : join(configFolder(), "projects", slug, `${conversationId}.jsonl`);
}

export function subagentTranscriptPath(transcriptPath: string, agentId: string): string {
  return join(transcriptPath.replace(/\.jsonl$/, ""), "subagents", `agent-${agentId}.jsonl`);
}
