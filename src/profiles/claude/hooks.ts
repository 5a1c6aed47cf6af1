// Translates Claude Code's hook events to the session's checkpoints, and the answers back.
import * as z from "zod";
import { type Plan, validatePlan } from "../../intents/plan.ts";
import { findPlans } from "../../intents/sentinels.ts";
import { MAIN_AGENT, type ToolAnswer, type TurnEnd } from "../../session/checkpoints.ts";
import { areOnlyServers } from "../../session/pauses/servers.ts";
import type { Session } from "../../session/session.ts";
import { AllowedCalls } from "../kit/allowed-calls.ts";
import { answerPermissionRequest, refusalOutput, withContext } from "../kit/hook-output.ts";
import { hintedEffect } from "../kit/read-only-hints.ts";
import { type McpServer, mcpServerSchema } from "./mcp-tools.ts";
import type { ClaudeRecorder } from "./recorder.ts";
import { SubagentEndings } from "./subagent-endings.ts";
import type { TextReader } from "./text-reader.ts";
import { effectOf, effectOfPlanCarrier } from "./tools.ts";
import { subagentTranscriptPath } from "./transcript.ts";
import type { ClaudeUserSettings } from "./user-settings.ts";

const COMMAND_FAILED = /<status>failed<\/status>\s*<summary>Background command /;

const commonSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: z.string().nullish(),
  cwd: z.string(),
  permission_mode: z.string().optional(),
  /** Set for a subagent's events. */
  agent_id: z.string().optional(),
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

const ASKING_TOOLS = new Set(["AskUserQuestion", "ExitPlanMode"]);

export interface ClaudeHookParts {
  session: Session;
  textReader: TextReader;
  recorder: ClaudeRecorder;
  user: ClaudeUserSettings;
  /** Whether its server marks this MCP tool as read-only. */
  isReadOnly(tool: string, server: McpServer): Promise<boolean>;
  onPrompt(): void;
}

export class ClaudeHooks {
  private readonly parts: ClaudeHookParts;
  private readonly allowed = new AllowedCalls();
  private readonly endings = new SubagentEndings();
  private conversation: string | undefined;
  /** The last stop left work running, whose end will wake the agent. */
  private awaitsTasks = false;
  /** How many replies the main agent and each subagent have finished. */
  private readonly replies = new Map<string, number>();

  constructor(parts: ClaudeHookParts) {
    this.parts = parts;
  }

  /** Answers one hook event. Throws on one that it cannot read, which blocks a prompt or a tool call. */
  async answer(event: unknown, signal: AbortSignal): Promise<object> {
    const { session, textReader } = this.parts;
    const common = commonSchema.parse(event);
    if (common.agent_id) this.trackSubagent(common.agent_id, common);
    else this.track(common);
    for (const id of this.endings.in(event)) await session.endSubagent(id);

    switch (common.hook_event_name) {
      case "UserPromptSubmit":
        return this.prompt(promptSchema.parse(event).prompt, common.cwd);
      case "PreToolUse":
        return this.beforeTool(toolUseSchema.parse(event), signal);
      case "PermissionRequest":
        return answerPermissionRequest(effectOfPlanCarrier(permissionSchema.parse(event)));
      case "Stop":
        return this.stop(stopSchema.parse(event), signal);
      case "MessageDisplay":
        textReader.display(chunkSchema.parse(event));
        break;
      case "PostToolUse":
      case "PostToolUseFailure":
        await this.afterCall(toolResultSchema.parse(event), signal);
        break;
      case "PostToolBatch":
        this.finishReply(common.agent_id ?? MAIN_AGENT);
        return withContext("PostToolBatch", await session.afterTool(common.agent_id ?? MAIN_AGENT));
      case "StopFailure":
        if (!common.agent_id) session.endTurn();
        break;
      case "Notification":
        this.notify(notificationSchema.parse(event).notification_type, common.agent_id);
        break;
      case "SessionEnd":
        this.leaveConversation();
        break;
    }
    return {};
  }

  /** Follows the conversation that an event names. `/clear`, `/resume` and forks move to another. */
  private track({ session_id, transcript_path, cwd, permission_mode }: Common): void {
    const { session, textReader } = this.parts;
    const moved = this.conversation !== undefined && this.conversation !== session_id;
    this.conversation = session_id;
    session.moveTo(cwd);
    if (permission_mode) session.drafting = permission_mode === "plan";
    if (transcript_path) textReader.follow(transcript_path);
    if (moved) this.leaveConversation();
  }

  private trackSubagent(id: string, { transcript_path, agent_transcript_path }: Common): void {
    const path = agent_transcript_path ?? (transcript_path && subagentTranscriptPath(transcript_path, id));
    if (path) this.parts.recorder.readSubagent(path);
  }

  /** A prompt is notified once it has been open for some seconds, so never if a hook of the user's answers it. */
  private notify(type: string, subagent: string | undefined): void {
    const { session } = this.parts;
    if (type !== "idle_prompt") session.asksUser("permission", subagent);
    else if (!subagent && !this.awaitsTasks) session.endTurn();
  }

  private leaveConversation(): void {
    this.parts.recorder.leaveConversation();
    // The transcript lags, and must not bring back a plan of the conversation that has ended.
    this.parts.textReader.beginTurn();
    this.parts.session.leaveConversation();
  }

  private async prompt(text: string, cwd: string): Promise<object> {
    const { session, textReader, recorder, onPrompt } = this.parts;
    onPrompt();
    this.awaitsTasks = false;
    // A finished background task reports as a prompt, but is the same turn going on.
    if (text.trimStart().startsWith("<task-notification>")) {
      if (!COMMAND_FAILED.test(text)) return {};
      session.commandFailed(MAIN_AGENT, cwd);
      return withContext("UserPromptSubmit", await session.explainFailures(MAIN_AGENT));
    }
    recorder.prompt(text);
    textReader.beginTurn();
    return withContext("UserPromptSubmit", await session.prompt(text));
  }

  private async beforeTool(use: z.infer<typeof toolUseSchema>, signal: AbortSignal): Promise<object> {
    const { session, textReader, user, isReadOnly } = this.parts;
    const { tool_name: tool, mcp_server: server } = use;
    if (use.agent_id) await session.placeSubagent(use.agent_id, use.cwd);
    let effect = effectOf(use, user);
    if (server) effect = await hintedEffect(effect, session, () => isReadOnly(tool, server));
    if (!session.runsFreely(effect)) await textReader.catchUpWith(use.tool_use_id, use.agent_id, signal);
    const author = use.agent_id ?? MAIN_AGENT;
    const reply = this.replies.get(author) ?? 0;
    const answer = await session.beforeTool({ effect, author, reply }, signal);
    if (answer.allowed) this.allowed.add(use.tool_use_id, use.tool_input, effect, author);
    if (ASKING_TOOLS.has(tool)) session.asksUser("question", author);
    return toolOutput(answer);
  }

  private async afterCall(use: z.infer<typeof toolResultSchema>, signal: AbortSignal): Promise<void> {
    const { session, user } = this.parts;
    const { plan, originalFile } = use.tool_response;
    if (use.tool_name === "ExitPlanMode") return this.approvePlan(plan ?? "");
    if (use.hook_event_name === "PostToolUseFailure" && !use.is_interrupt)
      session.commandFailed(use.agent_id ?? MAIN_AGENT, use.cwd);
    const altered = this.allowed.takeIfAltered(use.tool_use_id, use.tool_input);
    if (!altered) return;
    const original = typeof originalFile === "string" ? Buffer.from(originalFile) : undefined;
    await session.afterAlteredCall({ ...altered, ran: effectOf(use, user), original }, signal);
  }

  private async stop(stop: z.infer<typeof stopSchema>, signal: AbortSignal): Promise<object> {
    const end = {
      lastMessage: stop.last_assistant_message,
      background: backgroundOf(stop),
    };
    this.awaitsTasks = end.background !== "none";
    const { resumeWith, tellUser } = await this.parts.session.stop(end, signal);
    this.finishReply(MAIN_AGENT);
    if (!resumeWith && end.background !== "none") this.parts.recorder.pause(end.lastMessage);
    // Context resumes the agent just as `decision: "block"` does, without being shown as a hook's fault.
    return resumeWith ? withContext("Stop", resumeWith) : { systemMessage: tellUser };
  }

  private approvePlan(markdown: string): void {
    const plan = readApprovedPlan(markdown);
    if (plan) this.parts.session.hearApproved(plan);
  }

  private finishReply(author: string): void {
    this.replies.set(author, (this.replies.get(author) ?? 0) + 1);
    if (author === MAIN_AGENT) this.parts.textReader.beginReply();
  }
}

function backgroundOf(stop: z.infer<typeof stopSchema>): TurnEnd["background"] {
  const { background_tasks: tasks, last_assistant_message: lastMessage } = stop;
  if (tasks.some(({ type }) => type !== "shell" && type !== "monitor")) return "subagents";
  return tasks.length === 0 || areOnlyServers(tasks, lastMessage) ? "none" : "commands";
}

function toolOutput(answer: ToolAnswer): object {
  if (answer.allowed && answer.printsPlan)
    return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } };
  if (answer.allowed) return withContext("PreToolUse", answer.tellAgent);
  return {
    ...refusalOutput(answer.tellAgent),
    ...(answer.endTurn && { continue: false, systemMessage: answer.endTurn }),
  };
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
