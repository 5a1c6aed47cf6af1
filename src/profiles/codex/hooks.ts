// Decodes Codex's hooks into the kit's events, and encodes the answers.
import * as z from "zod";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { MAIN_AGENT } from "../../session/checkpoints.ts";
import { Dispatcher } from "../kit/dispatcher.ts";
import type { Answer } from "../kit/events.ts";
import { dropIfPlan, hookOutput, hookSchema, toolUseIn } from "../kit/hook-format.ts";
import { otherRepositoryFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch } from "../kit/profile.ts";
import { AGENT } from "./off-switches.ts";
import { CodexThread, type CodexThreadParts } from "./thread.ts";
import { TOOLS } from "./tools.ts";

const commonSchema = hookSchema.extend({ turn_id: z.string() });
type Common = z.infer<typeof commonSchema>;

const promptSchema = commonSchema.extend({ prompt: z.string().default("") });
const requestSchema = commonSchema.extend({ kind: z.string() });
const toolUseSchema = commonSchema.extend({
  tool_name: z.string(),
  tool_input: z.unknown().optional(),
  tool_response: z.unknown().optional(),
  tool_use_id: z.string(),
  parent_tool_use_id: z.string().optional(),
});
const permissionSchema = toolUseSchema.pick({ tool_name: true, tool_input: true, cwd: true, agent_id: true });
const stopSchema = commonSchema.extend({ last_assistant_message: z.string().nullish() });

export interface CodexHookParts
  extends CodexThreadParts,
    Pick<AgentLaunch, "session" | "workspace" | "headless"> {
  /** Whether this is an MCP tool that its server marks as read-only. */
  isReadOnly(tool: string): Promise<boolean>;
  onPrompt(): void;
  showStall(notice: string | undefined): void;
}

export class CodexHooks {
  private readonly parts: CodexHookParts;
  private readonly dispatcher: Dispatcher;
  private readonly threads = new Map<string, CodexThread>();

  constructor(parts: CodexHookParts) {
    const { showStall } = parts;
    this.parts = parts;
    this.dispatcher = new Dispatcher(parts, { asksSideBySide: true, endsCallsTogether: false, showStall });
  }

  /** Answers one hook event. Throws on one that it knows and cannot read, which blocks a prompt or a tool call. */
  async answer(name: string, event: unknown, signal: AbortSignal): Promise<object> {
    switch (name) {
      case "UserPromptSubmit":
        return this.prompt(promptSchema.parse(event));
      case "PreModelRequest":
        return this.beforeRequest(requestSchema.parse(event));
      case "PreToolUse":
        return this.beforeTool(toolUseSchema.parse(event), signal);
      case "PermissionRequest":
        return this.beforePermissionPrompt(permissionSchema.parse(event));
      case "PostToolUse":
        return hookOutput(name, await this.afterTool(toolUseSchema.parse(event), signal));
      case "Stop":
        return hookOutput(name, await this.stop(stopSchema.parse(event), signal));
      case "SubagentStop":
      case "Interrupt":
        await this.dispatcher.ask({
          kind: "turnEnded",
          speaker: this.threadOf(commonSchema.parse(event)).id,
        });
        return {};
      default:
        this.parts.log.info({ name }, "skipped an unknown hook event");
        return {};
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.threads.values()].map(({ rollout }) => rollout.close()));
  }

  /** `/new`, `/resume` and forks have no event of their own: the next prompt names the thread. */
  private async prompt(event: z.infer<typeof promptSchema>): Promise<object> {
    const { session, workspace, headless, onPrompt } = this.parts;
    const { cwd, prompt: text } = event;
    if (event.agent_id) return {};
    const failure = await otherRepositoryFailure(AGENT, cwd, workspace);
    if (failure && headless) session.fail(failure);
    if (failure) return { decision: "block", reason: `tether: ${failure.message}` };

    onPrompt();
    const { id: conversation, isInPlanMode: isDrafting } = await this.caughtUp(event);
    const answer = await this.dispatcher.ask({ kind: "prompt", conversation, cwd, isDrafting, text });
    return hookOutput("UserPromptSubmit", answer);
  }

  private async beforeRequest(event: z.infer<typeof requestSchema>): Promise<object> {
    // Compaction is a request too, and may run beside the turn's calls.
    if (event.kind === "sampling")
      await this.dispatcher.ask({ kind: "reply", speaker: (await this.caughtUp(event)).id });
    return {};
  }

  private async beforeTool(use: z.infer<typeof toolUseSchema>, signal: AbortSignal): Promise<object> {
    const { tool_name: tool, tool_use_id: id, parent_tool_use_id: parent } = use;
    const thread = await this.caughtUp(use);
    thread.recorder.ask(use);
    const call = TOOLS.callOf(toolUseIn(use));
    const isReadOnly = (): Promise<boolean> => this.parts.isReadOnly(tool);
    const answer = await this.dispatcher.ask(
      { kind: "call", speaker: thread.id, id, parent, call, isReadOnly },
      signal,
    );

    if (answer.action !== "refuse" && answer.action !== "halt") {
      if (tool === "Bash") thread.watchCommand(id, use.cwd);
      return hookOutput("PreToolUse", { tellAgent: answer.tellAgent });
    }
    thread.recorder.refuse(use, answer.tellAgent);
    if (answer.action === "refuse") return hookOutput("PreToolUse", answer);
    // No hook can end a turn, so the model is told to.
    return {
      ...hookOutput("PreToolUse", { action: "refuse", tellAgent: CANNOT_PROCEED }),
      systemMessage: answer.tellUser,
    };
  }

  private beforePermissionPrompt(use: z.infer<typeof permissionSchema>): object {
    const dropped = dropIfPlan(TOOLS.effectOfPlanCarrier(toolUseIn(use)));
    if (!dropped)
      this.dispatcher.tell({ kind: "userAsked", speaker: use.agent_id ?? MAIN_AGENT, pause: "permission" });
    return dropped ?? {};
  }

  private async afterTool(use: z.infer<typeof toolUseSchema>, signal: AbortSignal): Promise<Answer> {
    const { id: speaker, recorder } = await this.caughtUp(use);
    recorder.finish(use, use.tool_response);
    const call = TOOLS.callOf(toolUseIn(use));
    return this.dispatcher.ask({ kind: "callRan", speaker, id: use.tool_use_id, call }, signal);
  }

  private async stop(event: z.infer<typeof stopSchema>, signal: AbortSignal): Promise<Answer> {
    const { id: speaker } = await this.caughtUp(event);
    return this.dispatcher.ask(
      { kind: "stop", speaker, lastMessage: event.last_assistant_message ?? "" },
      signal,
    );
  }

  private async caughtUp(event: Common): Promise<CodexThread> {
    const thread = this.threadOf(event);
    await thread.catchUp(event);
    return thread;
  }

  private threadOf({ session_id, agent_id }: Common): CodexThread {
    const { dispatcher, parts } = this;
    const id = agent_id ?? session_id;
    if (!agent_id && !dispatcher.conversation) dispatcher.tell({ kind: "moved", conversation: id });
    const thread = this.threads.get(id) ?? new CodexThread(id, dispatcher, parts);
    this.threads.set(id, thread);
    return thread;
  }
}
