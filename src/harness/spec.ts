// How a session is to be run. It is fixed at launch and stored, so an agent cannot edit its own gates away.
import * as z from "zod";
import { TetherError } from "../core/errors.ts";
import { unique } from "../core/text.ts";
import { requireGateCommands } from "../gates/commands.ts";
import type { SessionRecord } from "../store/record.ts";
import { SANDBOX_MODES, SandboxPolicy } from "../system/sandbox/policy.ts";
import type { Settings } from "../system/settings/settings.ts";
import type { Skill } from "./api.d.ts";

const DEFAULT_TOOLS = ["bash", "edit", "mem"];
export const HOW_TO_SET_A_MODEL =
  "Give --model, set TETHER_MODEL, or put `model:` in tether.yaml or your config.yaml. " +
  "A model is ollama/NAME, openai/NAME, anthropic/NAME or google/NAME.";

const policySchema = z.object({ mode: z.enum(SANDBOX_MODES), network: z.boolean() });

/** What a run or a pipeline is given as a whole. */
const rootShape = {
  land: z.boolean().optional(),
  /** The budget, with that of its stages and subagents. A stage may have one of its own too. */
  maxTokens: z.int().positive().optional(),
  resultFile: z.string().optional(),
  /** The id of the session that it replays. */
  replayOf: z.string().optional(),
};
const rootSpecSchema = z.object(rootShape);
export type RootSpec = z.infer<typeof rootSpecSchema>;

export const runSpecSchema = z.object({
  ...rootShape,
  model: z.string(),
  tools: z.array(z.string()),
  gates: z.array(z.string()),
  /** The gates that came from `--verify` alone. */
  givenGates: z.array(z.string()).default([]),
  maxSteps: z.int().positive(),
  policy: policySchema,
  /** How many subagents it may spawn, theirs included. */
  subagents: z.int().positive().optional(),
  webAllow: z.array(z.string()).optional(),
  /** A JSON Schema, as text. */
  outputSchema: z.string().optional(),
  skill: z
    .object({
      name: z.string(),
      instructions: z.string(),
      path: z.string().optional(),
      bin: z.string().optional(),
    })
    .nullable(),
});
export type RunSpec = z.infer<typeof runSpecSchema>;

export const pipelineSpecSchema = z.object({
  ...rootShape,
  name: z.string(),
  /** The pipeline's file. Absent for one that a library user defined in code. */
  path: z.string().optional(),
  /** What the command line said, which holds on resuming too. */
  policy: policySchema,
  model: z.string().optional(),
  givenMaxTokens: z.int().positive().optional(),
  webAllow: z.array(z.string()).optional(),
  outputSchema: z.string().optional(),
  stages: z.array(
    z.object({ id: z.string(), goal: z.string(), spec: runSpecSchema, schemaFile: z.string().optional() }),
  ),
});
export type PipelineSpec = z.infer<typeof pipelineSpecSchema>;

export type SkillFacts = Skill & { path?: string; bin?: string };

/** What a command line, a stage or a library user has asked for. */
export interface RunChoices extends Pick<RunSpec, "maxTokens" | "subagents" | "webAllow" | "outputSchema"> {
  model?: string;
  tools?: readonly string[];
  gates: readonly string[];
  skill?: SkillFacts;
  maxSteps?: number;
  policy: SandboxPolicy;
}

export function resolveSpec(choices: RunChoices, settings: Settings, lastResortModel?: string): RunSpec {
  const { skill, policy, gates, maxSteps = settings.maxSteps } = choices;
  const { maxTokens, subagents, webAllow, outputSchema } = choices;
  const model = choices.model ?? skill?.model ?? settings.model ?? lastResortModel;
  if (model === undefined) throw new TetherError(`no model is set. ${HOW_TO_SET_A_MODEL}`);
  const tools = [...(choices.tools ?? skill?.tools ?? DEFAULT_TOOLS), ...(subagents ? ["agent"] : [])];
  return {
    ...{ model, maxTokens, subagents, webAllow, outputSchema },
    tools: unique(tools).filter((name) => name !== "done"),
    // The project's gates judge changes, and a read-only session could never mend what they find.
    gates: requireGateCommands([...gates, ...(policy.mode === "read-only" ? [] : settings.gates)]),
    givenGates: [],
    maxSteps,
    policy: { mode: policy.mode, network: policy.network },
    skill: skill
      ? { name: skill.name, instructions: skill.instructions, path: skill.path, bin: skill.bin }
      : null,
  };
}

export function policyOf({ policy }: Pick<RunSpec, "policy">): SandboxPolicy {
  return new SandboxPolicy(policy.mode, { network: policy.network });
}

/** A run's one spec, or a pipeline's for each stage. */
export function runSpecsOf({ kind, spec }: Pick<SessionRecord, "kind" | "spec">): RunSpec[] {
  return kind === "pipeline"
    ? pipelineSpecSchema.parse(spec).stages.map((stage) => stage.spec)
    : [runSpecSchema.parse(spec)];
}

export function rootSpecOf({ spec }: Pick<SessionRecord, "spec">): RootSpec {
  return rootSpecSchema.parse(spec);
}

export function landsItsWork(session: Pick<SessionRecord, "spec">): boolean {
  return rootSpecOf(session).land ?? false;
}

export function isReplay(session: Pick<SessionRecord, "spec">): boolean {
  return rootSpecOf(session).replayOf !== undefined;
}
