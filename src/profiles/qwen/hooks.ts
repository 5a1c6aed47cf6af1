// Decodes Qwen Code's hooks into the kit's events, and encodes the answers.
import * as z from "zod";
import { reportedTime } from "../../core/reported-numbers.ts";
import { planPrintedBy } from "../../session/admission/plan-sightings.ts";
import { MUST_WAIT } from "../../session/agent-messages.ts";
import { Dispatcher } from "../kit/dispatcher.ts";
import { hookOutput, hookSchema, toolUseIn } from "../kit/hook-format.ts";
import { otherRepositoryFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch } from "../kit/profile.ts";
import { OverdueQuestions } from "./overdue-questions.ts";
import { Refusals } from "./refusals.ts";
import { AGENT } from "./settings.ts";
import { TOOLS } from "./tools.ts";
import { QwenTranscripts } from "./transcripts.ts";

/** The prompt that resumes the agent. The real message goes in through its hook, and so onto no command line. */
export const CARRY_ON = "Carry on.";

const WAITING = "tether: this turn has to wait, and will go on by itself. A new prompt cancels the wait.";

const commonSchema = hookSchema.extend({
  timestamp: z.string().transform(reportedTime),
  permission_mode: z.string().optional(),
  prompt_id: z.string().optional(),
  notification_type: z.string().optional(),
});
type Hook<Schema = typeof commonSchema> = z.infer<Schema> & { speaker: string };

const promptSchema = commonSchema.extend({ prompt: z.string(), submitted_prompt: z.string().optional() });
const callSchema = z.object({
  tool_name: z.string(),
  tool_input: z.unknown().optional(),
  tool_call_id: z.string().default(""),
});
const toolUseSchema = commonSchema.extend(callSchema.shape);
const outcomeSchema = z.object({ error_type: z.string().nullish() });
const batchSchema = commonSchema.extend({
  tool_calls: z.array(callSchema.extend({ status: z.string(), tool_response: outcomeSchema.optional() })),
});
const stopSchema = commonSchema.extend({
  last_assistant_message: z.string().default(""),
  background_tasks: z.array(z.object({ status: z.string() })).default([]),
});

export interface QwenHookParts
  extends Pick<AgentLaunch, "session" | "journal" | "workspace" | "headless" | "log"> {
  /** The real path of Qwen Code's own folder. */
  home: string;
  /** How long a hook may wait for its answer. */
  patienceMs: number;
  /** Whether this is an MCP tool that its server marks as read-only. */
  isReadOnly(tool: string): Promise<boolean>;
  /** A turn has ended, and `awaitResumption` may have more for it. */
  onTurnEnded(): void;
  /** What the shim shows of the present wait. */
  statusLines(): string[];
}

export class QwenHooks {
  private readonly parts: QwenHookParts;
  private readonly dispatcher: Dispatcher;
  private readonly questions: OverdueQuestions;
  private readonly transcripts: QwenTranscripts;
  private readonly refusals: Refusals;
  /** The main agent's latest turn, and the time of its latest hook. */
  private turn: { id?: string | undefined; at: number; stage: "replying" | "calling" | "over" } = {
    at: 0,
    stage: "over",
  };
  /** Whether its last calls have results that the model would miss if the turn ended now. */
  private hasResults = false;
  /** What the user is to be shown in place of the next model call, and what the model is to hear with it. */
  private halt: string | undefined;
  private resumption: string | undefined;

  constructor(parts: QwenHookParts) {
    this.parts = parts;
    this.dispatcher = new Dispatcher(parts, {
      asksSideBySide: false,
      endsCallsTogether: true,
      hearsOnlyAfterCalls: true,
    });
    this.questions = new OverdueQuestions(this.dispatcher);
    this.refusals = new Refusals((failure) => parts.session.fail(failure));
    this.transcripts = new QwenTranscripts(parts, this.dispatcher);
  }

  /** Answers one hook event. Throws on one that it cannot read, which blocks a prompt or a tool call. */
  async answer(name: string, event: unknown, signal: AbortSignal): Promise<object> {
    const read = <T extends typeof commonSchema>(schema: T): Hook<T> => {
      const hook = schema.parse(event);
      return { ...hook, speaker: hook.agent_id ?? hook.session_id };
    };
    const hook = read(commonSchema);
    if (hook.notification_type === "permission_prompt") {
      this.refusals.userAsked(hook);
      return {};
    }
    this.refusals.movedOn(hook);
    switch (name) {
      case "UserPromptSubmit":
        return this.beforeRequest(read(promptSchema));
      case "PermissionRequest":
        return this.beforePermissionPrompt(read(toolUseSchema));
      case "PreToolUse":
        return this.beforeTool(read(toolUseSchema), signal);
      case "PostToolBatch":
        return this.afterTools(read(batchSchema));
      case "Stop":
      case "SubagentStop":
        return this.stop(read(stopSchema), signal);
      case "Notification":
        return this.idle(hook);
      default:
        this.parts.log.info({ name }, "skipped an unknown hook event");
        return {};
    }
  }

  /** Waits out what is overdue. Resolves to the conversation to give `CARRY_ON`, if there is more to do or show. */
  async awaitResumption(): Promise<string | undefined> {
    // Qwen Code overrides a stop hook after so many refusals in a row, and the last is then never heard.
    const unheard = this.dispatcher.takeResumption();
    const { tellAgent = unheard, tellUser } = await this.questions.takeSequel();
    // An idle TUI shows nothing of ours but the reason for which a prompt is turned down.
    if (tellUser && !this.parts.headless) this.halt = tellUser;
    else if (tellAgent && !tellUser) this.resumption = tellAgent;
    else return undefined;
    return this.dispatcher.conversation;
  }

  async close(): Promise<void> {
    this.refusals.close();
    await this.questions.cancel("call", "stop");
    await this.transcripts.flush();
  }

  /** This hook comes before each of the main agent's model calls, and is the only one that can end a turn. */
  private async beforeRequest(hook: Hook<typeof promptSchema>): Promise<object> {
    const { dispatcher, turn, halt, resumption } = this;
    // Another Qwen Code that this one runs has its hooks too, and counts as a subagent.
    if (hook.agent_id || (!dispatcher.isMain(hook.speaker) && turn.stage === "calling")) return {};
    const text = hook.submitted_prompt ?? hook.prompt;
    const isOurs = Boolean(resumption ?? halt) && text.endsWith(CARRY_ON);
    const isPrompt =
      !isOurs && (hook.submitted_prompt !== undefined || (text !== "" && hook.prompt_id !== turn.id));
    dispatcher.takeResumption();
    this.noteStage(hook, "replying");
    this.halt = undefined;
    if (!isPrompt && halt) return this.endTurn(halt);
    if (!isPrompt && this.questions.hasCall() && !this.hasResults)
      return this.endTurn([WAITING, ...this.parts.statusLines()].join("\n"));

    const failure = isPrompt && (await otherRepositoryFailure(AGENT, hook.cwd, this.parts.workspace));
    if (failure && this.parts.headless) this.parts.session.fail(failure);
    if (failure) return this.endTurn(`tether: ${failure.message}`);
    this.resumption = undefined;
    const context = isPrompt ? await this.prompt(hook, text) : undefined;
    const tellAgent = withoutHeredoc([resumption, context].filter(Boolean).join("\n\n"));
    return hookOutput("UserPromptSubmit", { tellAgent });
  }

  private async prompt(
    { speaker: conversation, cwd, permission_mode }: Hook,
    text: string,
  ): Promise<string | undefined> {
    await this.questions.cancel("stop");
    if (this.questions.hasCall()) await this.questions.cancel("call");
    await this.transcripts.flush();
    const isDrafting = permission_mode === "plan";
    return (await this.dispatcher.ask({ kind: "prompt", conversation, cwd, isDrafting, text })).tellAgent;
  }

  private endTurn(reason: string): object {
    this.turn.stage = "over";
    this.parts.onTurnEnded();
    return { decision: "block", reason };
  }

  /** The user is asked before the call's own hook comes. */
  private beforePermissionPrompt(hook: Hook<typeof toolUseSchema>): object {
    const effect = TOOLS.effectOfPlanCarrier(toolUseIn(hook));
    if (effect && planPrintedBy(effect))
      return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
    const pause = hook.tool_name === "ask_user_question" ? "question" : "permission";
    this.dispatcher.tell({ kind: "userAsked", speaker: hook.speaker, pause });
    return {};
  }

  private async beforeTool(hook: Hook<typeof toolUseSchema>, signal: AbortSignal): Promise<object> {
    const { dispatcher, questions, refusals, transcripts, parts } = this;
    const { speaker, tool_name: tool, tool_call_id: id } = hook;
    refusals.watch(hook, () => transcripts.hasSubagentEnded(hook));
    const isMain = this.enter(hook, "calling");
    dispatcher.tell({ kind: "userAnswered" });
    const question = {
      kind: "call",
      speaker,
      call: TOOLS.callOf(toolUseIn(hook), parts.home),
      isReadOnly: () => parts.isReadOnly(tool),
      catchUp: () => transcripts.readUpTo(id, hook, signal),
    } as const;
    const mustWait = isMain && questions.hasCall();
    const answer = mustWait
      ? undefined
      : await questions.ask(question, hook.timestamp + parts.patienceMs, signal);

    if (answer && answer.action !== "refuse" && answer.action !== "halt") {
      refusals.allowed(hook);
      return {};
    }
    if (answer?.action === "halt" && isMain) this.halt = answer.tellUser;
    refusals.refused(hook, id);
    return refusal(answer?.tellAgent ?? MUST_WAIT);
  }

  private async afterTools(hook: Hook<typeof batchSchema>): Promise<object> {
    const { dispatcher } = this;
    const { speaker, cwd } = hook;
    await this.transcripts.catchUp(hook);
    let hasResults = false;
    for (const call of hook.tool_calls) {
      const effect = TOOLS.effectOfPlanCarrier(toolUseIn({ ...call, cwd }));
      const hasFailed = call.tool_response?.error_type === "shell_execute_error";
      const hasRun = call.status === "success" || hasFailed;
      if (hasFailed && effect?.kind === "shell")
        dispatcher.tell({ kind: "commandFailed", speaker, cwd: effect.cwd });
      this.refusals.callEnded(call.tool_call_id, hasRun);
      hasResults ||= hasRun && !(effect && planPrintedBy(effect));
    }
    if (dispatcher.isMain(speaker)) this.hasResults = hasResults;

    if (this.questions.hasCall(speaker)) return {};
    return hookOutput("PostToolBatch", await dispatcher.ask({ kind: "callsEnded", speaker }));
  }

  private async stop(hook: Hook<typeof stopSchema>, signal: AbortSignal): Promise<object> {
    const { dispatcher, questions, parts } = this;
    const { speaker, last_assistant_message: lastMessage } = hook;
    const isMain = this.enter(hook, "replying");
    await this.transcripts.catchUp(hook);
    if (!isMain) return questions.hasCall(speaker) ? {} : dispatcher.ask({ kind: "subagentEnded", speaker });

    await questions.cancel("stop");
    const background = hook.background_tasks.some(({ status }) => status === "running")
      ? "subagents"
      : "none";
    const question = { kind: "stop", speaker, lastMessage, background } as const;
    const answer = questions.hasCall()
      ? undefined
      : await questions.ask(question, hook.timestamp + parts.patienceMs, signal);
    if (answer?.action !== "resume") this.turn.stage = "over";
    if (!answer) parts.onTurnEnded();
    return hookOutput("Stop", answer ?? (parts.headless ? {} : { tellUser: WAITING }));
  }

  /** The TUI waits for input. That is the only sign of Esc, which leaves a call's hook running. */
  private async idle({ timestamp }: Hook): Promise<object> {
    if (this.turn.stage === "over" || timestamp < this.turn.at) return {};
    this.turn.stage = "over";
    await this.questions.cancel("call", "stop");
    this.dispatcher.tell({ kind: "interrupted" });
    this.parts.onTurnEnded();
    return {};
  }

  /** Notes where the main agent is, if the hook is its own. Returns whether it is. */
  private enter(hook: Hook, stage: "replying" | "calling"): boolean {
    const { dispatcher } = this;
    const { speaker: conversation, cwd, permission_mode } = hook;
    if (hook.agent_id || conversation !== (dispatcher.conversation ?? conversation)) return false;
    dispatcher.tell({ kind: "moved", conversation, cwd, isDrafting: permission_mode === "plan" });
    this.noteStage(hook, stage);
    return true;
  }

  private noteStage({ prompt_id: id, timestamp: at }: Hook, stage: "replying" | "calling"): void {
    this.turn = { id, at, stage };
  }
}

/** Qwen Code escapes `<` in a hook's context, which would spoil the command that states a plan. */
function withoutHeredoc(context: string): string {
  return context.replace(/^cat <<'EOF'\n([^']*?)\nEOF$/gm, "echo '$1'");
}

/** The output that refuses a call. A later hook's "allow" would replace the decision, but cannot undo `continue`. */
export function refusal(reason: string): object {
  return {
    ...hookOutput("PreToolUse", { action: "refuse", tellAgent: reason }),
    continue: false,
    stopReason: reason,
  };
}
