// Decodes Claude Code's hooks into the kit's events, and encodes the answers.
import * as z from "zod";
import { type Plan, validatePlan } from "../../intents/plan.ts";
import { findPlans } from "../../intents/sentinels.ts";
import { MAIN_AGENT, type TurnEnd } from "../../session/checkpoints.ts";
import { areOnlyServers } from "../../session/pauses/servers.ts";
import type { Session } from "../../session/session.ts";
import type { Dispatcher } from "../kit/dispatcher.ts";
import type { Answer } from "../kit/events.ts";
import { dropIfPlan, hookOutput, hookSchema, toolUseIn } from "../kit/hook-format.ts";
import { type McpServer, mcpServerSchema } from "./mcp-tools.ts";
import type { ClaudeRecorder } from "./recorder.ts";
import { SubagentEndings } from "./subagent-endings.ts";
import type { TextReader } from "./text-reader.ts";
import { TOOLS } from "./tools.ts";
import { subagentTranscriptPath } from "./transcript.ts";
import type { ClaudeUserSettings } from "./user-settings.ts";

const COMMAND_FAILED = /<status>failed<\/status>\s*<summary>Background command /;

const commonSchema = hookSchema.extend({
  hook_event_name: z.string(),
  permission_mode: z.string().optional(),
  agent_transcript_path: z.string().nullish(),
});
type Common = z.infer<typeof commonSchema>;

const promptSchema = z.object({ prompt: z.string() });
const chunkSchema = z.object({
  message_id: z.string(),
  index: z.int(),
  delta: z.string(),
  final: z.boolean(),
});
const toolUseSchema = commonSchema.extend({
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  tool_use_id: z.string(),
  mcp_server: mcpServerSchema.optional(),
});
const permissionSchema = toolUseSchema.pick({ tool_name: true, tool_input: true, cwd: true });
const toolResultSchema = toolUseSchema.extend({
  tool_response: z.object({ plan: z.string().nullish(), originalFile: z.string().nullish() }).catch({}),
  is_interrupt: z.boolean().optional(),
});
const notificationSchema = z.object({ notification_type: z.string().default("idle_prompt") });
const taskSchema = z.object({ type: z.string(), command: z.string(), description: z.string() }).partial();
const stopSchema = z.object({
  last_assistant_message: z.string().default(""),
  background_tasks: z.array(taskSchema).default([]),
});

export interface ClaudeHookParts {
  session: Session;
  dispatcher: Dispatcher;
  textReader: TextReader;
  recorder: ClaudeRecorder;
  user: ClaudeUserSettings;
  /** Whether its server marks this MCP tool as read-only. */
  isReadOnly(tool: string, server: McpServer): Promise<boolean>;
  onPrompt(): void;
}

export class ClaudeHooks {
  private readonly parts: ClaudeHookParts;
  private readonly endings = new SubagentEndings();
  /** The last stop left work running, whose end will wake the agent. */
  private awaitsTasks = false;

  constructor(parts: ClaudeHookParts) {
    this.parts = parts;
  }

  /** Answers one hook event. Throws on one that it cannot read, which blocks a prompt or a tool call. */
  async answer(event: unknown, signal: AbortSignal): Promise<object> {
    const { dispatcher, textReader } = this.parts;
    const common = commonSchema.parse(event);
    const { hook_event_name: name, agent_id: speaker = MAIN_AGENT } = common;
    if (speaker === MAIN_AGENT) this.track(common);
    else this.trackSubagent(speaker, common);
    for (const id of this.endings.in(event)) await dispatcher.ask({ kind: "subagentEnded", speaker: id });

    switch (name) {
      case "UserPromptSubmit":
        return hookOutput(name, await this.prompt(promptSchema.parse(event).prompt, common));
      case "PreToolUse":
        return hookOutput(name, await this.beforeTool(speaker, toolUseSchema.parse(event), signal));
      case "PermissionRequest":
        return dropIfPlan(TOOLS.effectOfPlanCarrier(toolUseIn(permissionSchema.parse(event)))) ?? {};
      case "PostToolUse":
      case "PostToolUseFailure":
        await this.afterTool(speaker, toolResultSchema.parse(event), signal);
        break;
      case "PostToolBatch":
        if (speaker === MAIN_AGENT) textReader.beginReply();
        return hookOutput(name, await dispatcher.ask({ kind: "callsEnded", speaker }));
      case "Stop":
        return hookOutput(name, await this.stop(stopSchema.parse(event), signal));
      case "StopFailure":
        if (speaker === MAIN_AGENT) dispatcher.tell({ kind: "interrupted" });
        break;
      case "MessageDisplay":
        textReader.display(chunkSchema.parse(event));
        break;
      case "Notification":
        this.notify(speaker, notificationSchema.parse(event).notification_type);
        break;
      case "SessionEnd":
        textReader.beginTurn();
        dispatcher.tell({ kind: "conversationLeft" });
        break;
    }
    return {};
  }

  /** Follows the conversation that an event names. `/clear`, `/resume` and forks move to another. */
  private track({ session_id: conversation, transcript_path, cwd, permission_mode: mode }: Common): void {
    const { dispatcher, textReader } = this.parts;
    if (transcript_path) textReader.transcript.follow(transcript_path);
    // The transcript lags, and must not bring back a plan of the conversation that has ended.
    if (conversation !== (dispatcher.conversation ?? conversation)) textReader.beginTurn();
    dispatcher.tell({ kind: "moved", conversation, cwd, isDrafting: mode ? mode === "plan" : undefined });
  }

  private trackSubagent(id: string, { transcript_path, agent_transcript_path }: Common): void {
    const path = agent_transcript_path ?? (transcript_path && subagentTranscriptPath(transcript_path, id));
    if (path) this.parts.recorder.readSubagent(path);
  }

  /** A prompt is notified once it has been open for some seconds, so never if a hook of the user's answers it. */
  private notify(speaker: string, type: string): void {
    const { dispatcher } = this.parts;
    if (type !== "idle_prompt") dispatcher.tell({ kind: "userAsked", speaker, pause: "permission" });
    else if (speaker === MAIN_AGENT && !this.awaitsTasks) dispatcher.tell({ kind: "interrupted" });
  }

  private async prompt(text: string, { session_id: conversation, cwd }: Common): Promise<Answer> {
    const { session, dispatcher, textReader, onPrompt } = this.parts;
    onPrompt();
    this.awaitsTasks = false;
    // A finished background task reports as a prompt, but is the same turn going on.
    if (text.trimStart().startsWith("<task-notification>")) {
      if (!COMMAND_FAILED.test(text)) return {};
      dispatcher.tell({ kind: "commandFailed", speaker: MAIN_AGENT, cwd });
      return { tellAgent: await session.explainFailures(MAIN_AGENT) };
    }
    textReader.beginTurn();
    return dispatcher.ask({ kind: "prompt", conversation, text });
  }

  private async beforeTool(
    speaker: string,
    use: z.infer<typeof toolUseSchema>,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { session, dispatcher, textReader, user, isReadOnly } = this.parts;
    const { tool_use_id: id, mcp_server: server } = use;
    if (use.agent_id) await session.placeSubagent(use.agent_id, use.cwd);
    return dispatcher.ask(
      {
        kind: "call",
        speaker,
        id,
        call: TOOLS.callOf(toolUseIn(use), user),
        isReadOnly: server && (() => isReadOnly(use.tool_name, server)),
        catchUp: () => textReader.catchUpWith(id, use.agent_id, signal),
      },
      signal,
    );
  }

  private async afterTool(
    speaker: string,
    use: z.infer<typeof toolResultSchema>,
    signal: AbortSignal,
  ): Promise<void> {
    const { session, dispatcher, user } = this.parts;
    const { plan, originalFile } = use.tool_response;
    if (use.tool_name === "ExitPlanMode") {
      const approved = readApprovedPlan(plan ?? "");
      if (approved) session.hearApproved(approved);
      return;
    }
    if (use.hook_event_name === "PostToolUseFailure" && !use.is_interrupt)
      dispatcher.tell({ kind: "commandFailed", speaker, cwd: use.cwd });
    const call = TOOLS.callOf(toolUseIn(use), user);
    const original = typeof originalFile === "string" ? Buffer.from(originalFile) : undefined;
    await dispatcher.ask({ kind: "callRan", speaker, id: use.tool_use_id, call, original }, signal);
  }

  private async stop(stop: z.infer<typeof stopSchema>, signal: AbortSignal): Promise<Answer> {
    const { dispatcher, textReader } = this.parts;
    const end = { lastMessage: stop.last_assistant_message, background: backgroundOf(stop) };
    this.awaitsTasks = end.background !== "none";
    const answer = await dispatcher.ask({ kind: "stop", speaker: MAIN_AGENT, ...end }, signal);
    textReader.beginReply();
    // Context resumes the agent just as `decision: "block"` does, without being shown as a hook's fault.
    return answer.action === "resume" ? { tellAgent: answer.tellAgent } : answer;
  }
}

function backgroundOf(stop: z.infer<typeof stopSchema>): TurnEnd["background"] {
  const { background_tasks: tasks, last_assistant_message: lastMessage } = stop;
  if (tasks.some(({ type }) => type !== "shell" && type !== "monitor")) return "subagents";
  return tasks.length === 0 || areOnlyServers(tasks, lastMessage) ? "none" : "commands";
}

/** Reads the Markdown plan that the user approved in plan mode: its title, then its other lines as steps. */
function readApprovedPlan(markdown: string): Plan | undefined {
  const block = findPlans(markdown).at(-1);
  if (block && "value" in block) return block.value;

  const prose = markdown.split(/^ *```.*$/m).filter((_, index) => index % 2 === 0);
  const [summary, ...steps] = prose
    .flatMap((part) => part.split("\n"))
    .map((line) => line.replace(/^\s*(?:#+|[-*+]|\d+[.)])\s+/, "").trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  // A plan that is too long to submit whole counts as none, and the agent is asked for a short one.
  const plan = validatePlan({ summary, steps });
  return "value" in plan ? plan.value : undefined;
}
