// How an event reads to the provider, and how much it is likely to tell.

import { cutMiddle } from "../../core/text.ts";
import type { EventBody, StoredEvent } from "../episodes/event.ts";
import { searchTerms } from "../recall/search-terms.ts";

const FEWEST_TELLING_WORDS = 12;
const SUCCESS_OUTPUT_LENGTH = 300;

/** How much each kind of event is likely to tell, from least to most. */
const Informativeness = { read: 0, success: 1, change: 2, reply: 3, failure: 4, plan: 5, prompt: 6 } as const;

/** Whether something was planned, changed or went wrong, or more was said than a greeting. */
export function isWorthReading(events: StoredEvent[]): boolean {
  const said = events.flatMap(({ body }) => ("text" in body ? body.text : []));
  const didSomething = events.some(
    ({ body }) => !("text" in body) && informativenessOf(body) >= Informativeness.change,
  );
  return didSomething || searchTerms(said.join(" ")).length >= FEWEST_TELLING_WORDS;
}

export function informativenessOf(body: EventBody): number {
  if (body.type === "gate")
    return body.outcome === "passed" ? Informativeness.change : Informativeness.failure;
  if (body.type !== "tool") return Informativeness[body.type];
  if (body.failed) return Informativeness.failure;
  if (body.modified.length > 0) return Informativeness.change;
  return body.read.length > 0 ? Informativeness.read : Informativeness.success;
}

export function textOf(body: EventBody): string {
  switch (body.type) {
    case "prompt":
    case "reply":
      return body.text;
    case "plan":
      return [body.plan.summary, ...body.plan.steps.map((step) => `- ${step}`)].join("\n");
    case "gate":
      return `${body.command}\n${body.outcome}\n${outputOf(body)}`.trim();
    case "tool": {
      const modified = body.modified.length > 0 ? `modified ${body.modified.join(", ")}` : "";
      return [body.shell ?? body.cmd, body.failed ? "failed" : "", modified, outputOf(body)]
        .filter(Boolean)
        .join("\n");
    }
  }
}

/** The part of an output that is sent. None of a read is, as the file can be read again. */
function outputOf(body: EventBody & { output: string }): string {
  const value = informativenessOf(body);
  if (value === Informativeness.read) return "";
  return value === Informativeness.failure ? body.output : cutMiddle(body.output, SUCCESS_OUTPUT_LENGTH);
}
