// The plan: its schema and limits, and reading one as a model writes it.
import * as z from "zod";
import { describeRejection, parseLenientJson, type ValueOrProblem } from "../core/json.ts";
import { printable } from "../core/text.ts";
import { garbledProse, isRecord, mendSlips, USE_SLASHES } from "./plan-slips.ts";

export const MAX_PLAN_BYTES = 64 * 1024;
export const MAX_PLAN_STEPS = 200;

const expected = (what: string): { error: (issue: { input: unknown }) => string } => ({
  error: ({ input }) => (input === undefined ? `missing; expected ${what}` : `expected ${what}`),
});

// One line of text, normalised: an accent may be typed as a character of its own, and still names the same
// file or symbol.
const line = z.string(expected("text")).transform((text) => printable(text).trim().normalize());

/**
 * A lenient list of lines. Models write one item without its list, and items as objects with their own keys.
 */
function listOf(
  what: string,
  flatten: (item: Record<string, unknown>) => unknown,
): z.ZodType<string[], unknown> {
  const item = z.preprocess((written) => (isRecord(written) ? flatten(written) : written), line);
  return z
    .preprocess(
      (written) => (typeof written === "string" ? [written] : written),
      z.array(item, expected(what)),
    )
    .transform((items) => items.filter(Boolean));
}

const steps = listOf("a list of steps", (step) =>
  Object.values(step)
    .flat()
    .filter((value) => typeof value === "string")
    .join(": "),
);

const targets = z.preprocess(
  (written) => written ?? undefined,
  listOf('a list of "path" or "path#Symbol"', ({ path, file, symbol }) => {
    const where = path ?? file;
    return typeof where === "string" && typeof symbol === "string" ? `${where}#${symbol}` : where;
  }).optional(),
);

export const planSchema = z.object(
  {
    summary: line.refine((text) => /[\p{L}\p{N}]/u.test(text), "expected words that say what will be done"),
    steps,
    changes: targets.optional(),
    removes: targets.optional(),
    uses: targets.optional(),
  },
  expected('an object with "summary" and "steps"'),
);
export type Plan = z.infer<typeof planSchema>;

export function parsePlanJson(text: string): ValueOrProblem<Plan> {
  if (Buffer.byteLength(text) > MAX_PLAN_BYTES) return tooLarge;
  const json = parseLenientJson(text);
  if ("problem" in json)
    return /escape|unicode/.test(json.problem) ? { problem: `${json.problem}; ${USE_SLASHES}` } : json;
  const problem = isRecord(json.value) && garbledProse(json.value);
  return problem ? { problem } : validatePlan(json.value);
}

export function validatePlan(written: unknown): ValueOrProblem<Plan> {
  const mended = isRecord(written) ? mendSlips(written) : { value: written };
  if ("problem" in mended) return mended;
  // A plan that lists its changes needs no steps to find them in.
  const { value } = mended;
  const listsChanges = isRecord(value) && "changes" in value;
  const { data: plan, error } = planSchema.safeParse(listsChanges ? { steps: [], ...value } : value);
  if (error) return { problem: describeRejection(error) };
  if (plan.steps.length > MAX_PLAN_STEPS) {
    return { problem: `the plan has ${plan.steps.length} steps, and the limit is ${MAX_PLAN_STEPS}` };
  }
  return Buffer.byteLength(JSON.stringify(plan)) > MAX_PLAN_BYTES ? tooLarge : { value: plan };
}

const tooLarge = { problem: `the plan is over the limit of ${MAX_PLAN_BYTES / 1024} KB` };

/** Whether a plan has an explicit `"changes": []`, as for running the tests to answer a question. */
export function changesNothing(plan: Plan): boolean {
  return plan.changes?.length === 0 && !plan.removes?.length;
}
