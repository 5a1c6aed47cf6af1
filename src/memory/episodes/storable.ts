// What may be kept of an event: no secret, nothing remembered, and only so much.

import { excerpt } from "../../core/excerpt.ts";
import { keepFailingLines } from "../../core/failing-lines.ts";
import { redact, redactJson } from "../../core/redaction.ts";
import { LEFT_OUT, printsMemory, withoutNotes, withoutRepeats } from "../../core/remembered-text.ts";
import { unique } from "../../core/text.ts";
import type { EventBody } from "./event.ts";

const WORDS_LENGTH = 16_000;
const OUTPUT_LENGTH = 4000;
const COMMAND_LENGTH = 2000;
const PATH_LENGTH = 500;
const MOST_PATHS = 100;

export function storable(body: EventBody): EventBody {
  switch (body.type) {
    case "prompt":
      return { type: "prompt", text: excerpt(body.text, WORDS_LENGTH), conversation: body.conversation };
    case "reply":
      return { type: "reply", text: excerpt(body.text, WORDS_LENGTH) };
    case "plan": {
      // A plan has a limit of its own.
      const { summary, steps } = body.plan;
      const plan = { ...body.plan, summary: withoutNotes(summary), steps: steps.map(withoutNotes) };
      return { type: "plan", plan: redactJson(plan) };
    }
    case "tool":
      return {
        type: "tool",
        cmd: excerpt(body.cmd, COMMAND_LENGTH),
        ...(body.shell !== undefined && { shell: excerpt(body.shell, COMMAND_LENGTH) }),
        read: storablePaths(body.read),
        modified: storablePaths(body.modified),
        failed: body.failed,
        output: printsMemory(body.cmd, body.shell) ? LEFT_OUT : excerpt(body.output, OUTPUT_LENGTH),
      };
    case "gate":
      return {
        type: "gate",
        command: excerpt(body.command, COMMAND_LENGTH),
        outcome: body.outcome,
        exitCode: body.exitCode,
        output: excerpt(body.output, OUTPUT_LENGTH, body.outcome === "passed" ? undefined : keepFailingLines),
        tree: body.tree,
      };
  }
}

/**
 * The event without the notes that were shown, or nothing if no words are left. A gate that fails as before is kept
 * whole, and so is a plan to carry on.
 */
export function withoutShownText(body: EventBody, shown: string[]): EventBody | undefined {
  if (body.type === "gate" || body.type === "plan") return body;
  if (body.type === "tool") return { ...body, output: withoutRepeats(body.output, shown) };
  const text = withoutRepeats(body.text, shown);
  return text.replaceAll(LEFT_OUT, "").trim() === "" ? undefined : { ...body, text };
}

function storablePaths(paths: string[]): string[] {
  const short = unique(paths).filter((path) => path.length <= PATH_LENGTH);
  return unique(short.slice(0, MOST_PATHS).map(redact));
}
