// Finds the plans in an agent's text, each between an opening and a closing sentinel.
import { leadingObject, type ValueOrProblem } from "../core/json.ts";
import { type Plan, parsePlanJson } from "./plan.ts";

export const PLAN_OPENS = "::tether-plan-ready::";
export const PLAN_ENDS = "::tether-plan-end::";

// The opening sentinel, at the start of a line. Only a newline starts one: the `m` flag would also accept
// U+2028 inside a JSON string. Words after the sentinel make the line a sentence about it.
const OPENING = new RegExp(`(?<=^|\\n)${PLAN_OPENS}(?=[ \\t]*(?:$|[\\r\\n{]|\`\`\`))`);

/** Every plan block in one complete message of the assistant's, in order. */
export function findPlans(text: string): ValueOrProblem<Plan>[] {
  return text.includes(PLAN_OPENS) ? text.split(OPENING).slice(1).map(readBlock) : [];
}

function readBlock(afterOpening: string): ValueOrProblem<Plan> {
  const start = afterOpening.indexOf("{");
  if (start === -1 || afterOpening.slice(0, start).includes(PLAN_ENDS)) {
    return { problem: "there is no JSON object between the markers" };
  }
  // The object's own closing brace ends the plan: its strings may quote the closing sentinel.
  return parsePlanJson(leadingObject(afterOpening.slice(start)));
}
