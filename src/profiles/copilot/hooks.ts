// Decodes Copilot CLI's hooks into the kit's events, and encodes the answers.
import * as z from "zod";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { Dispatcher } from "../kit/dispatcher.ts";
import type { Answer } from "../kit/events.ts";
import { otherRepositoryFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch } from "../kit/profile.ts";
import { textIn } from "../kit/tools.ts";
import { Conversation } from "./conversation.ts";
import { AGENT } from "./off-switches.ts";
import { TOOLS } from "./tools.ts";

/** Copilot ends a turn anyway once it has been sent back so many times in a row. */
const MOST_RESUMPTIONS = 8;
const NOT_RESUMED =
  "tether: Copilot CLI will not be sent back to work a ninth time in a row. It was to be told:";
/** The last line of a shell's result, which says what became of the command. */
const COMMAND_STATE = /<[^<\n]*shellId: (\S+) ([^\n]*)>\s*$/;

const commonSchema = z.object({
  sessionId: z.string(),
  agentId: z.string().optional(),
  timestamp: z.number(),
  cwd: z.string(),
});
const promptSchema = commonSchema.extend({ prompt: z.string() });
const callSchema = commonSchema.extend({
  toolName: z.string(),
  toolArgs: z.unknown().optional(),
  toolResult: z.object({ textResultForLlm: z.string() }).optional().catch(undefined),
});
const stopSchema = commonSchema.extend({ stop_hook_active: z.boolean().default(false) });

export interface CopilotHookParts
  extends Pick<AgentLaunch, "session" | "journal" | "workspace" | "headless" | "log"> {
  /** The real path of Copilot's own folder. */
  home: string;
  folderOf(conversation: string): string;
  /** Whether this is an MCP tool that its server marks as read-only. */
  isReadOnly(tool: string): Promise<boolean>;
  tellUser(message: string): void;
}

export class CopilotHooks {
  private readonly parts: CopilotHookParts;
  private readonly dispatcher: Dispatcher;
  private readonly conversations = new Map<string, Conversation>();
  private resumptions = 0;

  constructor(parts: CopilotHookParts) {
    const showStall = (notice: string | undefined): void => void (notice && parts.tellUser(notice));
    this.parts = parts;
    this.dispatcher = new Dispatcher(parts, {
      asksSideBySide: false,
      endsCallsTogether: false,
      showStall,
      interruptKey: "Ctrl-C",
    });
  }

  /** Answers one hook event. Throws on one that it cannot read, which refuses a call. */
  async answer(name: string, event: unknown, signal: AbortSignal): Promise<object> {
    if (name === "userPromptSubmitted") return this.prompt(promptSchema.parse(event), signal);
    if (name === "preToolUse") return this.outputOf(await this.beforeTool(callSchema.parse(event), signal));
    if (name === "agentStop") return this.outputOf(await this.stop(stopSchema.parse(event), signal));
    return this.outputOf(await this.afterTool(callSchema.parse(event), signal));
  }

  /** The conversation of this id, whose transcript is followed from `since` on. */
  follow(id: string, since: number): Conversation {
    const { parts, dispatcher } = this;
    const conversation =
      this.conversations.get(id) ??
      new Conversation({ id, folder: parts.folderOf(id), since }, parts, dispatcher);
    this.conversations.set(id, conversation);
    return conversation;
  }

  async close(): Promise<void> {
    await Promise.all([...this.conversations.values()].map((conversation) => conversation.close()));
  }

  private async prompt(hook: z.infer<typeof promptSchema>, signal: AbortSignal): Promise<object> {
    const { dispatcher, parts } = this;
    const { sessionId: id, cwd, prompt: text, timestamp } = hook;
    if (hook.agentId) return {};
    const conversation = this.follow(id, timestamp);
    conversation.hookedAt.prompt = Date.now();
    conversation.cwd = cwd;
    // The end of a background task and a stop's reason come as prompts, but are the same turn going on.
    if (text.startsWith("<system_notification>") || text === dispatcher.takeResumption()) return {};

    const failure = await otherRepositoryFailure(AGENT, cwd, parts.workspace);
    if (failure && parts.headless) parts.session.fail(failure);
    if (failure) return { decision: "block", reason: `tether: ${failure.message}` };
    // The last turn's end must not be read after this one has begun.
    if (dispatcher.isMain(id)) await conversation.readUntil(() => conversation.hasReached(timestamp), signal);
    return this.outputOf(await dispatcher.ask({ kind: "prompt", conversation: id, cwd, text }));
  }

  /** Every call of a reply has this hook, one after another, before any of them runs. */
  private async beforeTool(hook: z.infer<typeof callSchema>, signal: AbortSignal): Promise<Answer> {
    const { sessionId: speaker, toolName: tool, toolArgs: input, cwd } = hook;
    const conversation = await this.conversationOf(hook);
    conversation.hookedAt.call = Date.now();
    const place = (): number => conversation.replyOf(speaker).unasked.findIndex(({ name }) => name === tool);
    await conversation.readUntil(() => place() >= 0, signal);
    const { unasked, ids } = conversation.replyOf(speaker);
    const id = (place() >= 0 && unasked.splice(place(), 1)[0]?.toolCallId) || crypto.randomUUID();

    const call = TOOLS.callOf({ tool, input, cwd }, this.parts.home);
    const isReadOnly = (): Promise<boolean> => this.parts.isReadOnly(tool);
    const answer = await this.dispatcher.ask({ kind: "call", speaker, id, call, isReadOnly }, signal);
    if (answer.action !== "refuse" && answer.action !== "halt") ids.add(id, { tool, input, cwd });
    return answer;
  }

  private async afterTool(hook: z.infer<typeof callSchema>, signal: AbortSignal): Promise<Answer> {
    const { sessionId: speaker, toolName: tool, toolArgs: input, cwd } = hook;
    const conversation = await this.conversationOf(hook);
    const result = tool.endsWith("bash") ? hook.toolResult?.textResultForLlm : undefined;
    const [, shellId = "", state = ""] = COMMAND_STATE.exec(result?.slice(-1000) ?? "") ?? [];
    if (/exit code [1-9]/.test(state)) this.dispatcher.tell({ kind: "commandFailed", speaker, cwd });
    // One that was started in the background may well be a server.
    if (!state.includes("still running")) conversation.commands.delete(shellId);
    else if (tool === "bash" && textIn(input, "mode") !== "async") conversation.commands.add(shellId);

    const id = conversation.replyOf(speaker).ids.take({ tool, input, cwd });
    const call = TOOLS.callOf({ tool, input, cwd }, this.parts.home);
    return this.dispatcher.ask({ kind: "callRan", speaker, id, call }, signal);
  }

  private async stop(hook: z.infer<typeof stopSchema>, signal: AbortSignal): Promise<Answer> {
    const { dispatcher } = this;
    const { sessionId: speaker, timestamp } = hook;
    if (hook.agentId) return {};
    const conversation = await this.conversationOf(hook);
    await conversation.readUntil(() => conversation.hasReached(timestamp), signal);
    const { background } = conversation;
    const lastMessage = conversation.replyOf(speaker).text;
    const answer = await dispatcher.ask({ kind: "stop", speaker, lastMessage, background }, signal);
    this.resumptions = hook.stop_hook_active ? this.resumptions + 1 : 0;
    if (answer.action !== "resume" || this.resumptions < MOST_RESUMPTIONS) return answer;
    await dispatcher.ask({ kind: "turnEnded", speaker });
    return { tellUser: `${NOT_RESUMED}\n${dispatcher.takeResumption()}` };
  }

  /** A subagent's hook does not name its conversation, whose transcript may not show it yet. */
  private async conversationOf({
    sessionId,
    agentId,
    timestamp,
  }: z.infer<typeof commonSchema>): Promise<Conversation> {
    if (!agentId) return this.follow(sessionId, timestamp);
    const all = [...this.conversations.values()];
    await Promise.all(all.map((conversation) => conversation.catchUp()));
    return (
      all.find((each) => each.has(sessionId)) ??
      this.follow(this.dispatcher.conversation ?? sessionId, timestamp)
    );
  }

  /** An answer with no action makes no decision, as "allow" would skip the user's own prompt. */
  private outputOf(answer: Answer): object {
    if ("tellUser" in answer && answer.tellUser) this.parts.tellUser(answer.tellUser);
    switch (answer.action) {
      case "refuse":
        return { permissionDecision: "deny", permissionDecisionReason: answer.tellAgent };
      // No hook can end a turn, so the model is told to.
      case "halt":
        return { permissionDecision: "deny", permissionDecisionReason: CANNOT_PROCEED };
      case "resume":
        return { decision: "block", reason: answer.tellAgent };
      default:
        return {
          permissionDecision: answer.action && "allow",
          additionalContext: answer.tellAgent || undefined,
        };
    }
  }
}
