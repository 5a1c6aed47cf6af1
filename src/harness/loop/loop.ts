// The agent: ask the model, do what it says, tell it the result.

import { type Model, ModelError, type ModelReply, type ModelToolCall } from "../../model/model.ts";
import type { RecordedStep, SessionOutcome } from "../../store/record.ts";
import type { RunEvent } from "../api.d.ts";
import { type Budget, withCounts } from "../budget.ts";
import { ACT } from "./act.ts";
import type { Actor, StepResult } from "./actor.ts";
import { ContextWindow } from "./context-window.ts";
import type { SessionHistory } from "./history.ts";
import { Stalls } from "./stalls.ts";

/** Nudges and stalls in a row that end a session. */
const MOST_FRUITLESS = 4;

const NUDGE = "You took no action. Call act now. If the work is finished, call it with the cmd `done`.";
const STALL = "You have done this before, with the same result. Try something else, or use `done --ask`.";
const REST_NOT_RUN = "The calls after this one were not run.";

export interface LoopParts {
  model: Model;
  system: string;
  history: SessionHistory;
  actor: Actor;
  /** The limit on steps, counted from the user's last message. */
  maxSteps: number;
  budget: Budget | undefined;
  /** What the model has pinned, to be shown once the steps that did so may have been folded. */
  pins(): string;
  emit(event: RunEvent): void;
  signal: AbortSignal;
}

export class Loop {
  private readonly parts: LoopParts;
  private readonly window: ContextWindow;
  private readonly stalls = new Stalls();
  private fruitless = 0;

  constructor(parts: LoopParts) {
    this.parts = parts;
    this.window = new ContextWindow(parts.model.contextTokens, parts.pins);
  }

  /** Runs until the session asks, finishes or fails. Rejects if the model cannot be had, or on abort. */
  async run(): Promise<SessionOutcome> {
    const { history, maxSteps, budget, signal } = this.parts;
    for (;;) {
      if (history.takeMessages()) {
        this.stalls.forget();
        this.fruitless = 0;
      }
      if (history.stepsSinceUserSpoke >= maxSteps)
        return { state: "FAILED", cause: "steps", text: `it reached its limit of ${maxSteps} steps` };
      if (budget?.exhaustion) return budget.exhaustion;

      const reply = await this.askModel();
      const calls = reply.calls.slice(0, maxSteps - history.stepsSinceUserSpoke);
      for (const call of calls.length > 0 ? calls : [undefined]) {
        const { eventType, outcome } = await this.step(reply, call, call === calls.at(-1));
        signal.throwIfAborted();
        if (outcome) return outcome;
        // The rest of the reply was written in the belief that this would work.
        if (eventType !== "ok") break;
      }
      if (this.fruitless >= MOST_FRUITLESS)
        return {
          state: "FAILED",
          cause: "stall",
          text: `its last ${MOST_FRUITLESS} steps repeated themselves or did nothing`,
        };
    }
  }

  private async askModel(): Promise<ModelReply> {
    const { model, system, history, budget, emit, signal } = this.parts;
    const onRetry = (why: string, delayMs: number): void =>
      emit({ type: "note", text: `${why}; trying again in ${Math.ceil(delayMs / 1000)} s` });
    for (;;) {
      const request = { system, messages: this.window.fit(system, history), tools: [ACT] };
      try {
        const reply = await model.complete(request, { signal, onRetry });
        this.window.calibrate(reply.inputTokens);
        // A call that the server could not parse was paid for too, and counts against a budget that is set later.
        const counted = budget || reply.unreadableCall ? withCounts(request, reply) : reply;
        budget?.spend(counted.inputTokens + counted.outputTokens);
        return counted;
      } catch (error) {
        const canRetry =
          error instanceof ModelError && error.isOverflow && this.window.shrink(system, history);
        if (!canRetry) throw error;
      }
    }
  }

  private async step(
    reply: ModelReply,
    call: ModelToolCall | undefined,
    isLast: boolean,
  ): Promise<StepResult> {
    const { history, actor, emit, signal } = this.parts;
    const begun = history.begin(reply, call);
    emit({ type: "action", step: begun.step, cmd: begun.toolCmd, text: begun.text });

    const result = call ? await actor.perform(call, reply, begun, signal) : resultOfNoCall(reply);
    const { eventType, output, outcome } = this.withStall(begun, result);
    this.fruitless = eventType === "nudge" || eventType === "loop_stall" ? this.fruitless + 1 : 0;

    const told = [output, result.notices, eventType !== "ok" && !isLast && !outcome && REST_NOT_RUN];
    const ended = history.end(begun, eventType, told.filter(Boolean).join("\n"));
    emit({ type: "step", step: ended.step, cmd: ended.toolCmd, event: eventType, output: ended.output });
    return { eventType, output, outcome };
  }

  /** Turns a repeated step into a stall. A rejected `done` and a nudge have limits of their own. */
  private withStall(begun: RecordedStep, result: StepResult): StepResult {
    if (result.outcome || result.eventType === "nudge") return result;
    const isRepeat = this.stalls.isRepeat({ ...begun, output: result.output });
    if (!isRepeat || result.eventType === "gate_fail") return result;
    return { eventType: "loop_stall", output: `${result.output}\n${STALL}` };
  }
}

function resultOfNoCall({ unreadableCall }: ModelReply): StepResult {
  if (!unreadableCall) return { eventType: "nudge", output: NUDGE };
  const output = `Error: your call could not be parsed, and was not run: ${unreadableCall}. Call act again.`;
  return { eventType: "syntax_error", output };
}
