// What the lines of a rollout, Codex's transcript of one thread, mean.
import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import { PLAN_OPENS } from "../../intents/sentinels.ts";
import type { Logger } from "../../system/logger.ts";
import { JsonlTail } from "../kit/jsonl-tail.ts";
import { endOf } from "../kit/transcript.ts";

/**
 * How far before its end a rollout is first read. A turn has begun by its first hook, but has written far
 * less than this.
 */
const LOOK_BACK_BYTES = 2 * 1024 * 1024;
const STILL_RUNNING = /^Process running with session ID/m;
/** The string that a script's first call runs as a command. No quote comes before, so it is in no other string. */
const FIRST_COMMAND =
  /^[^"'`]*\btools\.exec_command\(\{\s*"?cmd"?\s*:\s*(?:("(?:\\.|[^"\\])*")|`([^`\\$]*)`)\s*[,}]/;

const lineSchema = z.object({ type: z.string(), timestamp: z.string().optional(), payload: z.unknown() });
const eventSchema = z.object({
  type: z.string(),
  turn_id: z.string().nullish(),
  collaboration_mode_kind: z.string().nullish(),
  item: z.object({ type: z.string(), id: z.string(), status: z.unknown().optional() }).optional(),
});
const itemSchema = z.object({
  type: z.string(),
  role: z.string().optional(),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })).nullish(),
  call_id: z.string().nullish(),
  output: z.unknown().optional(),
  name: z.string().nullish(),
  /** A function's input, as JSON. */
  arguments: z.unknown().optional(),
  /** A script. */
  input: z.unknown().optional(),
});
type Item = z.infer<typeof itemSchema>;
const commandSchema = z.object({ cmd: z.string() });

export type RolloutEvent =
  | { kind: "turnStarted"; turn: string; isPlanMode: boolean }
  | { kind: "turnEnded"; turn: string }
  | { kind: "prompt"; at: number }
  | { kind: "text"; text: string }
  /** The model has asked for a command that quotes a plan. Its hook may come after that of a later call. */
  | { kind: "planCommand"; command: string }
  | { kind: "callEnded"; id: string; hasFailed?: true };

export interface RolloutOptions {
  onEvent(event: RolloutEvent): void;
  /** Called with every line, after its event. */
  onLine?(record: unknown): void;
  onPresent(): void;
  log: Logger;
}

/** Opens a rollout from far enough back to see the present turn begin, so the first events may be history. */
export function openRollout(path: string, { onEvent, onLine, onPresent, log }: RolloutOptions): JsonlTail {
  const offset = Math.max(0, endOf(path) - LOOK_BACK_BYTES);
  const onRecord = (record: unknown): void => {
    const event = eventIn(record);
    if (event) onEvent(event);
    onLine?.(record);
  };
  return new JsonlTail({ path, offset, onRecord, onPresent, log });
}

/**
 * The event in one line. Only the model's own messages count as text: prompts, context, results and reasoning
 * can all quote a plan.
 */
function eventIn(record: unknown): RolloutEvent | undefined {
  const { type: lineType, timestamp = "", payload } = lineSchema.parse(record);
  if (lineType === "response_item") return eventInItem(itemSchema.parse(payload));
  if (lineType !== "event_msg") return undefined;

  const { type, turn_id: turn, collaboration_mode_kind: mode, item } = eventSchema.parse(payload);
  if (turn && type === "task_started") return { kind: "turnStarted", turn, isPlanMode: mode === "plan" };
  if (turn && (type === "task_complete" || type === "turn_aborted")) return { kind: "turnEnded", turn };
  if (type === "user_message" || item?.type === "UserMessage")
    return { kind: "prompt", at: Date.parse(timestamp) };
  if (type !== "item_completed" || !item) return undefined;
  return { kind: "callEnded", id: item.id, ...(item.status === "failed" && { hasFailed: true }) };
}

function eventInItem(item: Item): RolloutEvent | undefined {
  const { type, role, content, call_id: id, output } = item;
  const command = planCommandIn(item);
  if (command) return { kind: "planCommand", command };
  if (type === "message" && role === "assistant") {
    const parts = content?.filter((part) => part.type === "output_text") ?? [];
    return { kind: "text", text: parts.map(({ text }) => text).join("") };
  }
  const hasEnded =
    type.endsWith("_call_output") && !(typeof output === "string" && STILL_RUNNING.test(output));
  return id && hasEnded ? { kind: "callEnded", id } : undefined;
}

function planCommandIn({ name, arguments: json, input: script }: Item): string | undefined {
  const written = name === "exec" ? script : name === "exec_command" && json;
  if (typeof written !== "string" || !written.includes(PLAN_OPENS)) return undefined;
  const [, quoted, template] = FIRST_COMMAND.exec(written) ?? [];
  const parsed = parseLenientJson(
    name === "exec" ? `{"cmd": ${quoted ?? JSON.stringify(template)}}` : written,
  );
  return "value" in parsed ? commandSchema.safeParse(parsed.value).data?.cmd : undefined;
}
