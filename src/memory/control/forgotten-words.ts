// Takes forgotten sessions' prompts and plans out of a thread that stays. Its objective, requirements and steps do
// not say who gave them, so they are known by their words.
import type { StoredEvent } from "../episodes/event.ts";
import { lineOf } from "../threads/text.ts";
import { QUOTED_PLAN_LENGTH } from "../threads/thread.ts";
import type { Thread } from "../threads/thread-schema.ts";

const FORGOTTEN = "(forgotten)";

/** `forgotten` are those sessions' events, and `kept` the other sessions'. What one of those said too stays. */
export function withoutForgottenWords(thread: Thread, forgotten: StoredEvent[], kept: StoredEvent[]): Thread {
  const gone = new Set(forgotten.flatMap(linesOf));
  for (const line of kept.flatMap(linesOf)) gone.delete(line);
  const quotes = [...gone].map((line) => `"${lineOf(line, QUOTED_PLAN_LENGTH)}"`);
  const approach = thread.approach !== null && gone.has(thread.approach) ? null : thread.approach;
  return {
    ...thread,
    objective: gone.has(thread.objective) ? (approach ?? FORGOTTEN) : thread.objective,
    approach,
    requirements: thread.requirements.filter((text) => !gone.has(text)),
    // A step's number is never reused, so it keeps its place.
    steps: thread.steps.map((step) =>
      step.origin === "plan" && gone.has(step.text)
        ? { ...step, text: FORGOTTEN, state: "superseded" }
        : step,
    ),
    decisions: thread.decisions.filter(
      ({ text, sessionId }) => sessionId === null || !quotes.some((quote) => text.includes(quote)),
    ),
  };
}

function linesOf({ body }: StoredEvent): string[] {
  if (body.type === "prompt") return [lineOf(body.text)];
  return body.type === "plan" ? [body.plan.summary, ...body.plan.steps].map((text) => lineOf(text)) : [];
}
