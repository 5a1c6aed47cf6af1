// The keys of a pipeline's file, and what each may hold.
import * as z from "zod";
import { SANDBOX_MODES } from "../../system/sandbox/policy.ts";
import {
  countField,
  gatesField,
  listField,
  modelField,
  textField,
  toolsField,
} from "../../system/settings/yaml/fields.ts";
import { isMapping, mapping } from "../../system/settings/yaml/written.ts";
import { MOST_SUBAGENTS } from "../subagents/limits.ts";

export const TEXT_KEYS = ["name", "description", "id", "goal", "skill", "verify"];

const NO_GOAL = "every stage needs one, which says what to do";
const NO_STAGES = "expected a list of at least one stage, each starting `- id: NAME`";
const AN_ID = "expected a name with no spaces, such as draft";

const subagentsField = countField.refine(
  (count) => count <= MOST_SUBAGENTS,
  `expected at most ${MOST_SUBAGENTS}`,
);
const hostsField = listField("a host", "hosts, such as [docs.example.com]");
export const schemaField = z.union(
  [textField("a path"), z.record(z.string(), z.unknown())],
  "expected a JSON Schema, or the path of one",
);

const limits = {
  max_steps: countField.optional(),
  max_tokens: countField.optional(),
  web_allow: hostsField.optional(),
  sandbox: z.enum(SANDBOX_MODES, `expected one of ${SANDBOX_MODES.join(", ")}`).optional(),
  network: z.union([z.boolean(), z.stringbool()], "expected true or false").optional(),
};

const stageSchema = mapping({
  id: z.preprocess(
    (id) => (typeof id === "number" ? String(id) : id),
    z
      .string(AN_ID)
      .trim()
      .normalize()
      .regex(/^[^\s\p{Cc}]+$/u, AN_ID),
  ),
  goal: z
    .string({
      error: ({ input }) =>
        input === undefined ? NO_GOAL : 'expected text; put it in quotes, as in "{{goal}}"',
    })
    .trim()
    .min(1, NO_GOAL),
  model: modelField.optional(),
  tools: toolsField.optional(),
  verify: gatesField.optional(),
  skill: textField("a skill's name or path").optional(),
  subagents: subagentsField.optional(),
  output_schema: schemaField.optional(),
  ...limits,
});

export const pipelineSchema = z.preprocess(
  (written) =>
    isMapping(written)
      ? Object.fromEntries(Object.entries(written).filter(([key]) => !key.startsWith("x-")))
      : written,
  mapping({
    name: textField("a name").optional(),
    description: z.string("expected text").optional(),
    ...limits,
    stages: z.array(stageSchema, NO_STAGES).min(1, NO_STAGES),
  }),
);

export type WrittenStage = z.infer<typeof stageSchema>;
