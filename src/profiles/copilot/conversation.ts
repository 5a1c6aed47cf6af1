// Follows the transcript of one conversation, in which its subagents write too. It has what no hook tells: the
// model's words, the ids of its calls, and the end of a turn that had no stop.
import { join } from "node:path";
import type { TurnEnd } from "../../session/checkpoints.ts";
import { CallIds } from "../kit/call-ids.ts";
import type { Dispatcher } from "../kit/dispatcher.ts";
import type { Question } from "../kit/events.ts";
import { JsonlTail } from "../kit/jsonl-tail.ts";
import { guardFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch } from "../kit/profile.ts";
import { waitForText } from "../kit/transcript.ts";
import { type Line, lineSchema, recordedEventsIn, type ToolRequest } from "./lines.ts";
import { AGENT } from "./off-switches.ts";
import { TOOLS } from "./tools.ts";

/** How long a hook waits for the lines before it, which come within a tenth of a second. */
const TEXT_LIMIT_MS = 2000;
const CHANGING = [...TOOLS.namesOf("editing"), ...TOOLS.namesOf("shell")];
/** The errors after which a turn goes on. */
const PASSING_ERRORS = ["model_call", "hook"];
const HOOKS_OFF =
  "it stopped calling tether's hooks, so it was ended. Check `git status`. Look for disableAllHooks in the project, a hook or plugin that was switched off, or a policy with allowManagedHooksOnly.";

/** A speaker's latest reply. */
interface Reply {
  at: number;
  text: string;
  /** Its calls that have had no hook, and have not ended. */
  unasked: ToolRequest[];
  ids: CallIds;
}

export class Conversation {
  cwd = process.cwd();
  /** When the latest hooks of these two kinds came. */
  readonly hookedAt = { prompt: 0, call: 0 };
  /** The commands that were meant to end, and have been left running. */
  readonly commands = new Set<string>();
  private readonly id: string;
  private readonly launch: Pick<AgentLaunch, "session" | "journal" | "log">;
  private readonly dispatcher: Dispatcher;
  private readonly tail: JsonlTail;
  private readonly replies = new Map<string, Reply>();
  private readonly subagents = new Set<string>();
  private told: Promise<unknown> = Promise.resolve();
  private lastLineAt = 0;
  private lastPromptAt: number;
  /** The time of the latest prompt that had no hook. */
  private unhookedAt = 0;

  /** Lines from before `since` are history, as in a resumed or forked conversation. */
  constructor(
    { id, folder, since }: { id: string; folder: string; since: number },
    launch: Pick<AgentLaunch, "session" | "journal" | "log">,
    dispatcher: Dispatcher,
  ) {
    this.id = id;
    this.launch = launch;
    this.dispatcher = dispatcher;
    this.lastPromptAt = since;
    const onRecord = (record: unknown): void => {
      const line = lineSchema.safeParse(record).data;
      if (line && line.timestamp >= since) this.read(line);
    };
    this.tail = new JsonlTail({
      path: join(folder, "events.jsonl"),
      offset: 0,
      onRecord,
      log: launch.log,
    }).follow();
  }

  get background(): TurnEnd["background"] {
    return this.subagents.size > 0 ? "subagents" : this.commands.size > 0 ? "commands" : "none";
  }

  has(speaker: string): boolean {
    return speaker === this.id || this.replies.has(speaker);
  }

  replyOf(speaker: string): Reply {
    return this.replies.get(speaker) ?? { at: 0, text: "", unasked: [], ids: new CallIds() };
  }

  /** Reads until `isHeard`, and waits for the session to have been told all that was read. */
  async readUntil(isHeard: () => boolean, signal: AbortSignal): Promise<void> {
    await waitForText({ isHeard, limitMs: () => TEXT_LIMIT_MS, reread: () => this.tail.catchUp() }, signal);
    await this.told;
  }

  hasReached(time: number): boolean {
    return this.lastLineAt >= time;
  }

  catchUp(): Promise<void> {
    return this.tail.catchUp();
  }

  async close(): Promise<void> {
    await this.tail.catchUp();
    await this.tail.close();
  }

  private read(line: Line): void {
    const { dispatcher, launch } = this;
    const { type, data, timestamp: at, agentId } = line;
    const speaker = agentId ?? this.id;
    this.lastLineAt = at;
    if (this.showsHooksAreOff(line)) launch.session.fail(guardFailure(AGENT, HOOKS_OFF));
    for (const event of recordedEventsIn(line, this.cwd)) launch.journal.record(event);

    switch (type) {
      case "user.message":
      case "session.mode_changed": {
        if (!dispatcher.isMain(speaker)) break;
        const mode = type === "user.message" ? data.agentMode : data.newMode;
        if (mode) dispatcher.tell({ kind: "moved", conversation: speaker, isDrafting: mode === "plan" });
        break;
      }
      case "subagent.started":
      case "assistant.turn_start":
        if (agentId) this.subagents.add(agentId);
        this.replies.set(speaker, { at, text: "", unasked: [], ids: new CallIds() });
        this.ask({ kind: "reply", speaker });
        break;
      case "assistant.message": {
        const reply = this.replyOf(speaker);
        reply.text = data.content || reply.text;
        reply.unasked.push(...data.toolRequests);
        if (data.content)
          dispatcher.tell({ kind: "text", speaker, text: data.content, channel: "transcript" });
        break;
      }
      case "tool.execution_complete": {
        const reply = this.replyOf(speaker);
        reply.unasked = reply.unasked.filter(({ toolCallId }) => toolCallId !== data.toolCallId);
        dispatcher.tell({ kind: "callEnded", speaker, id: data.toolCallId });
        break;
      }
      case "system.notification":
        this.commands.delete(data.kind.shellId ?? "");
        break;
      case "permission.requested":
        if (!data.resolvedByHook) dispatcher.tell({ kind: "userAsked", speaker, pause: "permission" });
        break;
      case "permission.completed":
        dispatcher.tell({ kind: "userAnswered" });
        break;
      case "subagent.completed":
      case "subagent.failed":
        if (this.subagents.delete(speaker))
          this.ask({ kind: data.cancelled ? "turnEnded" : "subagentEnded", speaker });
        break;
      case "abort":
      case "session.error":
        if (type === "abort" || !PASSING_ERRORS.includes(data.errorType ?? ""))
          this.ask({ kind: "turnEnded", speaker });
        break;
    }
  }

  /** Whether the model has been prompted, or a change has been made, with no hook before it. */
  private showsHooksAreOff({ type, data, timestamp, agentId }: Line): boolean {
    if (type === "tool.execution_complete") {
      const { at, unasked } = this.replyOf(agentId ?? this.id);
      const tool = unasked.find(({ toolCallId }) => toolCallId === data.toolCallId)?.name ?? "";
      return data.success && CHANGING.includes(tool) && this.hookedAt.call < at;
    }
    if (agentId) return false;
    if (type === "user.message" && !data.source && !data.isAutopilotContinuation) {
      if (data.delivery === "idle" && this.hookedAt.prompt < this.lastPromptAt) this.unhookedAt = timestamp;
      this.lastPromptAt = timestamp;
    }
    // A message that no model is asked about may have no hook.
    return type === "assistant.turn_start" && this.unhookedAt > this.hookedAt.prompt;
  }

  private ask(question: Question): void {
    const asked = this.dispatcher
      .ask(question)
      .catch((error) => this.launch.log.warn({ err: error }, "a line was not handled"));
    this.told = Promise.all([this.told, asked]);
  }
}
