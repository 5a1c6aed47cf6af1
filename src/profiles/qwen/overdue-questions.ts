// Qwen Code gives an event's hooks 60 s, and then runs the tool or fails the turn. So a question that is not
// answered in time stays open here, with no hook waiting for it, and its answer resumes the agent.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import { CANNOT_PROCEED, WAIT_IS_OVER } from "../../session/agent-messages.ts";
import type { Dispatcher } from "../kit/dispatcher.ts";
import type { Answer, Question } from "../kit/events.ts";

type SlowQuestion = Extract<Question, { kind: "call" | "stop" }>;

/** What is to be said once a turn that was ended for a wait can go on. */
export interface Sequel {
  tellAgent?: string | undefined;
  tellUser?: string | undefined;
}

interface OverdueQuestion extends Pick<SlowQuestion, "kind" | "speaker"> {
  sequel: Promise<Sequel>;
}

export class OverdueQuestions {
  private readonly dispatcher: Dispatcher;
  private readonly overdue = new Set<OverdueQuestion>();
  /** Cancels the questions of a kind, overdue or not. */
  private readonly cancellers = { call: new AbortController(), stop: new AbortController() };

  constructor(dispatcher: Dispatcher) {
    this.dispatcher = dispatcher;
  }

  /** Whether a call is overdue: one of this speaker's, or else of anyone's. */
  hasCall(speaker?: string): boolean {
    return this.calls(speaker).length > 0;
  }

  /** Asks the dispatcher. Resolves to nothing if the answer has not come by `deadline`. */
  async ask(question: SlowQuestion, deadline: number, signal: AbortSignal): Promise<Answer | undefined> {
    const { kind, speaker } = question;
    // A subagent cannot be stopped, so one that tries again waits for the same answer.
    const [earlier] = kind === "call" ? this.calls(speaker) : [];
    if (earlier) {
      const sequel = await byDeadline(earlier.sequel, deadline);
      if (sequel) this.overdue.delete(earlier);
      return sequel && { action: "refuse", tellAgent: sequel.tellAgent ?? CANNOT_PROCEED };
    }
    const cancelled = AbortSignal.any([signal, this.cancellers[kind].signal]);
    const asked = this.dispatcher.ask(question, cancelled);
    const answer = await byDeadline(asked, deadline);
    if (!answer) this.overdue.add({ kind, speaker, sequel: this.sequelOf(question, asked, cancelled) });
    return answer;
  }

  /** Resolves when every overdue question has its answer. Each answer is given out once. */
  async takeSequel(): Promise<Sequel> {
    for (const { sequel } of this.overdue) await sequel;
    const taken = [...this.overdue];
    this.overdue.clear();
    const sequels = await Promise.all(taken.map(({ sequel }) => sequel));
    const tellUser = sequels.find((sequel) => sequel.tellUser)?.tellUser;
    const messages = new Set(sequels.flatMap(({ tellAgent }) => tellAgent ?? []));
    return tellUser ? { tellUser } : { tellAgent: [...messages].join("\n") || undefined };
  }

  /** Resolves once the overdue ones among them have ended. */
  async cancel(...kinds: SlowQuestion["kind"][]): Promise<void> {
    for (const kind of kinds) {
      this.cancellers[kind].abort();
      this.cancellers[kind] = new AbortController();
    }
    for (const question of [...this.overdue].filter(({ kind }) => kinds.includes(kind))) {
      this.overdue.delete(question);
      await question.sequel;
    }
  }

  private calls(of: string | undefined): OverdueQuestion[] {
    return [...this.overdue].filter(({ kind, speaker }) => kind === "call" && speaker === (of ?? speaker));
  }

  private async sequelOf(
    question: SlowQuestion,
    asked: Promise<Answer>,
    cancelled: AbortSignal,
  ): Promise<Sequel> {
    const { dispatcher } = this;
    try {
      const answer = await asked;
      // Whatever its answer, the call has not run.
      const ended = question.kind === "call" ? await dispatcher.ask({ ...question, kind: "callsEnded" }) : {};
      const resumption = question.kind === "stop" ? dispatcher.takeResumption() : undefined;
      if (cancelled.aborted) return {};
      if ("tellUser" in answer && answer.tellUser) return { tellUser: answer.tellUser };
      if (question.kind === "stop") return { tellAgent: resumption };
      const goAhead = answer.action === "refuse" ? undefined : WAIT_IS_OVER;
      return { tellAgent: [ended.tellAgent, answer.tellAgent, goAhead].filter(Boolean).join("\n") };
    } catch (error) {
      return { tellUser: `tether: the agent was not resumed (${messageOf(error)}). Prompt it again.` };
    }
  }
}

function byDeadline<T>(promise: Promise<T>, deadline: number): Promise<T | undefined> {
  return Promise.race([promise, sleep(Math.max(0, deadline - Date.now()), undefined, { ref: false })]);
}
