import { type Plan, validatePlan } from "../../intents/plan.ts";
import { findPlans } from "../../intents/sentinels.ts";

/** Reads the Markdown plan that the user approved in plan mode: its title, then its other lines as steps. */
export function readApprovedPlan(markdown: string): Plan | undefined {
  const block = findPlans(markdown).at(-1);
  if (block && "value" in block) return block.value;

  const prose = markdown.split(/^ *```.*$/m).filter((_, index) => index % 2 === 0);
  const [summary, ...steps] = prose
    .flatMap((part) => part.split("\n"))
    .map((line) => line.replace(/^\s*(?:#+|[-*+]|\d+[.)])\s+/, "").trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  // One that is too long to submit whole is no plan, and the agent is asked for a short one.
  const plan = validatePlan({ summary, steps });
  return "value" in plan ? plan.value : undefined;
}
