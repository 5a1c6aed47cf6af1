// Takes the preload's events to the dispatcher and the journal.
import { randomUUID } from "node:crypto";
import { planPrintedBy } from "../../session/admission/plan-sightings.ts";
import { PLAN_NEED_NOT_RUN } from "../../session/agent-messages.ts";
import type { RecordedReply } from "../../session/journal/events.ts";
import { Dispatcher } from "../kit/dispatcher.ts";
import type { Answer } from "../kit/events.ts";
import { otherRepositoryFailure } from "../kit/launch-checks.ts";
import type { AgentLaunch } from "../kit/profile.ts";
import type { EventOf, PreloadEvent } from "./protocol.ts";
import { TOOLS } from "./tools.ts";

export const AGENT = "Gemini CLI";

/** A speaker's latest reply. */
interface Reply extends RecordedReply {
  text: string;
  parent: string | undefined;
  /** Whether Gemini has refused the command that printed its plan. */
  isPlanUnrun?: boolean;
  halt?: Answer;
}

export class GeminiEvents {
  private readonly launch: AgentLaunch;
  private readonly dispatcher: Dispatcher;
  private readonly replies = new Map<string, Reply>();

  constructor(launch: AgentLaunch) {
    this.launch = launch;
    this.dispatcher = new Dispatcher(launch, {
      asksSideBySide: false,
      endsCallsTogether: true,
      hearsOnlyAfterCalls: true,
    });
  }

  async answer(event: Exclude<PreloadEvent, { kind: "listening" }>, signal: AbortSignal): Promise<Answer> {
    const { dispatcher } = this;
    const { speaker } = event;
    switch (event.kind) {
      case "prompt":
        return this.prompt(event);
      case "call":
        return this.beforeCall(event, signal);
      case "callsEnded":
        return this.afterCalls(speaker);
      case "stop":
        return dispatcher.ask(
          { kind: "stop", speaker, lastMessage: this.replies.get(speaker)?.text ?? "" },
          signal,
        );
      case "turnEnded":
        await this.endSubagentsOf(speaker);
        return dispatcher.ask({ kind: "turnEnded", speaker });
      case "reply":
        this.hearReply(event);
        return {};
      case "results":
        this.hearResults(event);
        return {};
      case "userAsked":
        dispatcher.tell({ kind: "userAsked", speaker, pause: "permission" });
        return {};
      case "userAnswered":
        dispatcher.tell({ kind: "userAnswered" });
        return {};
    }
  }

  private async prompt({ speaker, cwd, text, isDrafting }: EventOf<"prompt">): Promise<Answer> {
    const failure = await otherRepositoryFailure(AGENT, cwd, this.launch.workspace);
    if (failure) return { action: "refuse", tellAgent: `tether: ${failure.message}` };
    return this.dispatcher.ask({ kind: "prompt", conversation: speaker, cwd, text, isDrafting });
  }

  /** A reply is heard whole before any of its calls asks, and so is a plan in any of them. */
  private hearReply({ speaker, parent, cwd, text, thinking, calls, usage }: EventOf<"reply">): void {
    const { dispatcher, launch } = this;
    const [at, reply] = [Date.now(), { id: randomUUID(), fromSubagent: !dispatcher.isMain(speaker) }];
    this.replies.set(speaker, { ...reply, text, parent });
    if (thinking) launch.journal.record({ at, kind: "thinking", reply, text: thinking });
    if (text) launch.journal.record({ at, kind: "text", reply, text });
    launch.journal.record({ at, kind: "usage", reply, ...usage });

    if (text) dispatcher.tell({ kind: "text", speaker, text, channel: "reply" });
    for (const effect of calls.flatMap((call) => TOOLS.effectOfPlanCarrier({ ...call, cwd }) ?? []))
      dispatcher.tell({ kind: "callSeen", speaker, effect, channel: "reply" });
  }

  private async beforeCall(event: EventOf<"call">, signal: AbortSignal): Promise<Answer> {
    const { dispatcher } = this;
    const { speaker, isDrafting } = event;
    // Plan mode begins and ends within a turn too.
    if (dispatcher.isMain(speaker)) dispatcher.tell({ kind: "moved", conversation: speaker, isDrafting });
    const call = TOOLS.callOf(event, event.notes);
    const isReadOnly = async (): Promise<boolean> => event.isReadOnly;
    const answer = await dispatcher.ask({ kind: "call", speaker, call, isReadOnly }, signal);
    const reply = this.replies.get(speaker);
    if (reply && answer.action === "halt") reply.halt = { ...answer, tellUser: "" };
    return answer;
  }

  private hearResults({ speaker, cwd, results }: EventOf<"results">): void {
    const { journal } = this.launch;
    const latest = this.replies.get(speaker);
    if (!latest) return;
    const [at, reply] = [Date.now(), { id: latest.id, fromSubagent: latest.fromSubagent }];
    for (const { id, tool, input, outcome, output, failedByExit } of results) {
      const [callId, use] = [`${reply.id} ${id}`, { tool, input, cwd }];
      journal.record({ at, kind: "call", reply, callId, action: TOOLS.actionOf(use) });
      journal.record({ at, kind: "result", callId, outcome, output, ...(failedByExit && { failedByExit }) });

      const effect = TOOLS.effectOfPlanCarrier(use);
      if (effect?.kind !== "shell") continue;
      if (failedByExit) this.dispatcher.tell({ kind: "commandFailed", speaker, cwd: effect.cwd });
      // A headless Gemini refuses every command that it would have asked about.
      if (outcome !== "ok" && planPrintedBy(effect)) latest.isPlanUnrun = true;
    }
  }

  private async afterCalls(speaker: string): Promise<Answer> {
    await this.endSubagentsOf(speaker);
    const { tellAgent } = await this.dispatcher.ask({ kind: "callsEnded", speaker });
    const { isPlanUnrun, halt } = this.replies.get(speaker) ?? {};
    return halt ?? { tellAgent: [isPlanUnrun ? PLAN_NEED_NOT_RUN : "", tellAgent].join("\n").trim() };
  }

  /** A subagent lasts only as long as the call that started it. */
  private async endSubagentsOf(conversation: string): Promise<void> {
    for (const [speaker, { parent }] of this.replies) {
      if (parent !== conversation) continue;
      this.replies.delete(speaker);
      await this.dispatcher.ask({ kind: "callsEnded", speaker });
      await this.dispatcher.ask({ kind: "subagentEnded", speaker });
    }
  }
}
