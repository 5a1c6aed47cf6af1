// Translates Codex's hook events to the session's checkpoints, and the answers back.
import * as z from "zod";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { MAIN_AGENT } from "../../session/checkpoints.ts";
import { AllowedCalls } from "../kit/allowed-calls.ts";
import { answerPermissionRequest, refusalOutput, withContext } from "../kit/hook-output.ts";
import type { AgentLaunch } from "../kit/profile.ts";
import { hintedEffect } from "../kit/read-only-hints.ts";
import { otherRepositoryFailure } from "./off-switches.ts";
import { CodexThread } from "./thread.ts";
import { effectOf } from "./tools.ts";

const PRESS_ESC = "tether: this turn can change nothing more. Press Esc to end it.";

const ASKING_TOOL = /(?:request_user_input|request_permissions)$/;

const nameSchema = z.object({ hook_event_name: z.string() });
const commonSchema = z.object({
  session_id: z.string(),
  turn_id: z.string(),
  transcript_path: z.string().nullish(),
  cwd: z.string(),
  /** Set for a subagent's events. */
  agent_id: z.string().optional(),
});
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
  extends Pick<AgentLaunch, "session" | "journal" | "workspace" | "headless" | "log"> {
  /** Whether this is an MCP tool that its server marks as read-only. */
  isReadOnly(tool: string): Promise<boolean>;
  onPrompt(): void;
  /** Called once there is a rollout, or there is meant to be none. */
  onRolloutSettled(): void;
  /** Called when a turn's stop hooks have all ended. */
  onHooksEnded(): void;
  showNotice(notice: string | undefined): void;
}

export class CodexHooks {
  private readonly parts: CodexHookParts;
  private readonly threads = new Map<string, CodexThread>();
  /** The conversation that was last prompted. Any other that still works is treated as a subagent. */
  private main: CodexThread | undefined;
  private readonly allowed = new AllowedCalls();
  private replies = 0;

  constructor(parts: CodexHookParts) {
    this.parts = parts;
  }

  /** Answers one hook event. Throws on one that it knows and cannot read, which blocks a prompt or a tool call. */
  async answer(event: unknown, signal: AbortSignal): Promise<object> {
    const name = nameSchema.parse(event).hook_event_name;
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
        return this.afterTool(toolUseSchema.parse(event), signal);
      case "Stop":
        return this.stop(stopSchema.parse(event), signal);
      case "SubagentStop":
      case "Interrupt":
        await this.endTurn(this.threadOf(commonSchema.parse(event)));
        return {};
      default:
        this.parts.log.info({ name }, "skipped an unknown hook event");
        return {};
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.threads.values()].map((thread) => thread.close()));
  }

  private async prompt(event: z.infer<typeof promptSchema>): Promise<object> {
    const { session, journal, workspace, headless, onPrompt } = this.parts;
    if (event.agent_id) return {};
    const failure = await otherRepositoryFailure(event.cwd, workspace);
    if (failure && headless) session.fail(failure);
    if (failure) return { decision: "block", reason: `tether: ${failure.message}` };

    onPrompt();
    const thread = await this.caughtUp(event);
    if (thread !== this.main) this.moveTo(thread);
    journal.record({ at: Date.now(), kind: "prompt", text: event.prompt });
    session.moveTo(event.cwd);
    thread.haltedIn = undefined;
    session.drafting = thread.isInPlanMode;
    return withContext("UserPromptSubmit", thread.withNotices(await session.prompt(event.prompt)));
  }

  private async beforeRequest(event: z.infer<typeof requestSchema>): Promise<object> {
    // Compaction is a request too, and may run beside the turn's calls.
    if (event.kind === "sampling") await (await this.caughtUp(event)).beforeReply(++this.replies);
    return {};
  }

  private async beforeTool(use: z.infer<typeof toolUseSchema>, signal: AbortSignal): Promise<object> {
    const { session, isReadOnly } = this.parts;
    const thread = await this.caughtUp(use);
    thread.recorder.ask(use);
    if (thread === this.main && thread.reply > (thread.haltedIn ?? thread.reply))
      return this.waitForTurnEnd(thread, signal);

    const effect = await hintedEffect(effectOf(use), session, () => isReadOnly(use.tool_name));
    const answer = await thread.ask({ id: use.tool_use_id, parent: use.parent_tool_use_id, effect }, signal);
    if (answer.allowed) this.allowed.add(use.tool_use_id, use.tool_input, effect, thread.author);
    if (ASKING_TOOL.test(use.tool_name)) session.asksUser("question", thread.author);
    if (answer.allowed) return withContext("PreToolUse", thread.withNotices(answer.tellAgent));
    thread.recorder.refuse(use, answer.tellAgent);
    if (answer.endTurn) return { ...refusalOutput(CANNOT_PROCEED), systemMessage: answer.endTurn };
    return refusalOutput(thread.withNotices(answer.tellAgent));
  }

  private beforePermissionPrompt(use: z.infer<typeof permissionSchema>): object {
    const answer = answerPermissionRequest(effectOf(use));
    if (!("hookSpecificOutput" in answer)) this.parts.session.asksUser("permission", use.agent_id);
    return answer;
  }

  /**
   * Leaves a call waiting, which costs nothing, when the model was told to stop and goes on. No hook can end
   * a turn.
   */
  private async waitForTurnEnd(thread: CodexThread, signal: AbortSignal): Promise<object> {
    this.parts.showNotice(PRESS_ESC);
    await thread.waitForTurnEnd(signal);
    this.parts.showNotice(undefined);
    return refusalOutput(CANNOT_PROCEED);
  }

  private async afterTool(use: z.infer<typeof toolUseSchema>, signal: AbortSignal): Promise<object> {
    const thread = await this.caughtUp(use);
    thread.recorder.finish(use, use.tool_response);
    if (ASKING_TOOL.test(use.tool_name)) this.parts.session.userAnswered();
    const altered = this.allowed.takeIfAltered(use.tool_use_id, use.tool_input);
    if (altered) await this.parts.session.afterAlteredCall({ ...altered, ran: effectOf(use) }, signal);
    await thread.endCall(use.tool_use_id);
    return withContext("PostToolUse", thread.withNotices());
  }

  private async stop(event: z.infer<typeof stopSchema>, signal: AbortSignal): Promise<object> {
    const thread = await this.caughtUp(event);
    if (thread !== this.main) return this.endTurn(thread).then(() => ({}));

    await thread.endCalls();
    const lastMessage = event.last_assistant_message ?? "";
    const background = this.othersAreWorking ? "subagents" : "none";
    const { resumeWith, tellUser } = await this.parts.session.stop({ lastMessage, background }, signal);
    if (resumeWith) return { decision: "block", reason: thread.withNotices(resumeWith) };
    if (background !== "none") this.parts.journal.record({ at: Date.now(), kind: "paused", lastMessage });
    thread.isWorking = false;
    return { systemMessage: tellUser };
  }

  /**
   * Ends a thread's turn. The session's ends with the last thread's, as a subagent that finishes does not
   * wake its parent.
   */
  private async endTurn(thread: CodexThread): Promise<void> {
    const { session } = this.parts;
    await thread.endTurn();
    await session.endSubagent(thread.author);
    if (this.main?.isWorking || this.othersAreWorking) return;
    session.endBackground();
    session.endTurn();
  }

  private get othersAreWorking(): boolean {
    return [...this.threads.values()].some((thread) => thread !== this.main && thread.isWorking);
  }

  /**
   * Makes this thread the main one. `/new`, `/resume` and forks have no event of their own: the next prompt
   * names the thread.
   */
  private moveTo(thread: CodexThread): void {
    for (const [id, other] of this.threads) other.author = other === thread ? MAIN_AGENT : id;
    this.main = thread;
    this.parts.session.leaveConversation();
    this.parts.journal.record({ at: Date.now(), kind: "conversationLeft" });
  }

  private async caughtUp(event: Common): Promise<CodexThread> {
    const thread = this.threadOf(event);
    if (!event.transcript_path) this.parts.onRolloutSettled();
    thread.recorder.follow(event.turn_id, event.cwd);
    await thread.catchUp(event.turn_id, event.transcript_path);
    return thread;
  }

  private threadOf({ session_id, agent_id }: Common): CodexThread {
    const { session, journal, log, onRolloutSettled: onRolloutPresent, onHooksEnded } = this.parts;
    const id = agent_id ?? session_id;
    const isFirst = !agent_id && !this.main;
    const onSilentEnd = (ended: CodexThread): void => void this.endTurn(ended);
    const thread =
      this.threads.get(id) ??
      new CodexThread(isFirst ? MAIN_AGENT : id, {
        session,
        journal,
        log,
        onRolloutPresent,
        onSilentEnd,
        onHooksEnded,
      });
    this.threads.set(id, thread);
    if (isFirst) this.main = thread;
    return thread;
  }
}
