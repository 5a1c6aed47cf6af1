// Checks a library user's options. In plain JavaScript, a mistyped `verify` would otherwise mean no gates and no
// complaint.
import * as z from "zod";
import { gatesField, modelField, textField } from "../../system/settings/yaml/fields.ts";
import { checkWritten, mapping, writtenInCode } from "../../system/settings/yaml/written.ts";
import { schemaField } from "../pipeline/pipeline-schema.ts";
import { MOST_SUBAGENTS } from "../subagents/limits.ts";

const A_COUNT = "expected a whole number above 0";

const count = z.int(A_COUNT).min(1, A_COUNT);

const COMMON = {
  maxTokens: count,
  outputSchema: schemaField,
  webAllow: z.array(textField("a host"), 'expected a list, such as ["docs.example.com"]'),
  model: modelField,
  tools: z.array(z.unknown(), 'expected a list, such as ["bash", "edit"]'),
  sandbox: z.unknown(),
  cwd: textField("a folder"),
  onEvent: z.custom((value) => typeof value === "function", "expected a function"),
};

const HARNESS = {
  ...COMMON,
  verify: gatesField,
  skill: z.union([textField("a name"), z.object({ instructions: z.string() })], "expected a name or a Skill"),
  maxSteps: count,
  subagents: count.max(MOST_SUBAGENTS, `expected at most ${MOST_SUBAGENTS}`),
};

export function checkBudget(maxTokens: number | undefined): void {
  checkWritten(writtenInCode({ maxTokens }, "options"), mapping({ maxTokens: count.optional() }));
}

export function checkOptions(options: object, owner: "Harness" | "Pipeline"): void {
  const { shape } = z.object(owner === "Harness" ? HARNESS : COMMON).partial();
  checkWritten(writtenInCode(options, `options for ${owner}`), mapping(shape));
}
