// The options with which a user gives a plan of their own.
import { type Command, Option } from "commander";
import { TetherError } from "../core/errors.ts";
import type { ValueOrProblem } from "../core/json.ts";
import { type Plan, parsePlanJson, validatePlan } from "../intents/plan.ts";
import { findPlans } from "../intents/sentinels.ts";
import { readTextFile } from "../system/files.ts";

export interface PlanOptions {
  plan?: string;
  planFile?: string;
}

export function withPlanOptions(command: Command): Command {
  return command
    .addOption(new Option("--plan <text>", "your own plan, in a sentence").conflicts("planFile"))
    .option("--plan-file <file>", 'your own plan, as JSON with "summary" and "steps"');
}

/** The user's own plan, if they gave one. */
export function readPlanOption({ plan, planFile }: PlanOptions): Plan | undefined {
  if (plan !== undefined) {
    return requireValid(
      validatePlan({ summary: plan, steps: [] }),
      "--plan",
      'Say what will change: --plan "Rewrite src/auth.ts".',
    );
  }
  if (planFile === undefined) return undefined;

  const text = readTextFile(planFile);
  if (text === undefined) throw new TetherError(`the plan file ${planFile} does not exist. Check its path.`);
  // A block copied from an agent's reply, with its sentinels or its fence, is as good as the bare JSON.
  const json = text.replace(/^```\w*[ \t]*$/gm, "");
  const parsed = findPlans(text).at(-1) ?? (json.trim() ? parsePlanJson(json) : { problem: "it is empty" });
  return requireValid(parsed, `plan file ${planFile}`, 'A plan looks like {"summary": "…", "steps": ["…"]}.');
}

function requireValid(parsed: ValueOrProblem<Plan>, source: string, advice: string): Plan {
  if ("value" in parsed) return parsed.value;
  throw new TetherError(`invalid ${source}: ${parsed.problem}.\n${advice}`);
}
