// Reads a pipeline and checks all of it, so that no fault waits for a later stage to find.
import { dirname, join, parse, resolve } from "node:path";
import { TetherError } from "../../core/errors.ts";
import { choices, nearMiss } from "../../core/spelling.ts";
import { unique } from "../../core/text.ts";
import { readTextFile } from "../../system/files.ts";
import { SandboxPolicy } from "../../system/sandbox/policy.ts";
import {
  checkWritten,
  type KeyPath,
  quotable,
  type WrittenValue,
  writtenInCode,
} from "../../system/settings/yaml/written.ts";
import { compileOutputSchema, readOutputSchema } from "../output-schema.ts";
import { findSkill, type Skill } from "../skills/skill.ts";
import { allowsHost, parseHosts } from "../tools/web/hosts.ts";
import { WEB } from "../tools/web.ts";
import { pipelineSchema, TEXT_KEYS, type WrittenStage } from "./pipeline-schema.ts";

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;

export interface PipelineCheckOptions {
  /** What the command line allows. */
  policy: SandboxPolicy;
  webAllow?: string[];
  /** Where the paths in a pipeline that has no file start from. */
  cwd?: string;
  skillFolders: string[];
  toolNames: string[];
  /** Throws if a stage could not use the model that it names. */
  checkModel?(name: string): void;
}

export interface CheckedPipeline {
  name: string;
  /** The absolute path of its file, if it has one. */
  path?: string;
  maxTokens?: number;
  stages: Stage[];
}

/** `model`, `tools` and `verify` are the stage's own. Where one is absent, its skill's applies. */
export interface Stage {
  id: string;
  goal: string;
  model?: string;
  tools?: string[];
  verify?: string[];
  skill?: Skill;
  /** The stage's own limit, or else the file's. */
  maxSteps?: number;
  maxTokens?: number;
  subagents?: number;
  outputSchema?: string;
  /** The absolute path of that schema, if it is in a file. */
  schemaFile?: string;
  webAllow: string[];
  policy: SandboxPolicy;
}

/** The error for a fault under a key of the file, or of one stage. */
type Fault = (cause: string, ...place: KeyPath) => TetherError;

export async function readPipeline(path: string, options: PipelineCheckOptions): Promise<CheckedPipeline> {
  const text = readTextFile(path);
  if (text === undefined) throw new TetherError(`invalid pipeline ${path}: there is no such file.`);
  const { parseYaml } = await import("../../system/settings/yaml/parse.ts");
  const written = parseYaml(text, { subject: `pipeline ${path}`, textKeys: TEXT_KEYS });
  const file = resolve(path);
  const skillFolders = unique([join(dirname(file), "skills"), ...options.skillFolders]);
  return checkPipeline(written, { ...options, skillFolders }, file);
}

export function definePipeline(written: unknown, options: PipelineCheckOptions): Promise<CheckedPipeline> {
  return checkPipeline(writtenInCode(written, "pipeline"), options);
}

/** A stage's goal, with `{{goal}}` filled in. The user's goal stays plain text: nothing in it is replaced in turn. */
export function stageGoal(stage: Pick<Stage, "goal">, goal: string): string {
  return stage.goal.replace(PLACEHOLDER, (whole, name: string) => (name.trim() === "goal" ? goal : whole));
}

async function checkPipeline(
  written: WrittenValue,
  options: PipelineCheckOptions,
  path?: string,
): Promise<CheckedPipeline> {
  const file = checkWritten(written, pipelineSchema, ([key, index, stageKey]) =>
    typeof index === "number" ? [`stage ${index + 1}`, ...(stageKey ? [stageKey] : [])] : key ? [key] : [],
  );
  const fileFault: Fault = (cause, ...place) => written.invalid(cause, place);
  const filePolicy = narrow(options.policy, file, fileFault);
  const fileHosts = await narrowHosts(options.webAllow ?? [], file, fileFault);
  const stages: Stage[] = [];
  for (const [index, stage] of file.stages.entries()) {
    const { id, goal, model, tools, verify } = stage;
    const fault: Fault = (cause, ...place) =>
      written.invalid(`stage "${quotable(id)}": ${cause}`, ["stages", index, ...place]);
    if (stages.some((earlier) => earlier.id === id))
      throw fault("the id is repeated; give each stage its own", "id");
    checkPlaceholders(goal, fault);
    if (verify?.some((gate) => /\{\{\s*goal\s*\}\}/.test(gate)))
      throw fault(
        "{{goal}} is not replaced in a gate, where a shell would run it; use it in the goal",
        "verify",
      );
    const skill = await reportingAtKey(fault, "skill", () =>
      stage.skill === undefined
        ? undefined
        : findSkill(stage.skill, options.skillFolders, path && dirname(path)),
    );
    const webAllow = await narrowHosts(fileHosts, stage, fault);
    checkTools(stage, skill, [...options.toolNames, ...(webAllow.length > 0 ? [WEB] : [])], fault);
    const schema = await reportingAtKey(fault, "output_schema", () =>
      checkedSchema(stage, path ? dirname(path) : (options.cwd ?? ".")),
    );
    if (model) await reportingAtKey(fault, "model", () => options.checkModel?.(model));
    const policy = narrow(filePolicy, stage, fault);
    stages.push({
      id,
      goal,
      model,
      tools,
      verify,
      skill,
      maxSteps: stage.max_steps ?? file.max_steps,
      maxTokens: stage.max_tokens,
      subagents: stage.subagents,
      ...schema,
      webAllow,
      policy,
    });
  }
  return {
    name: file.name ?? (path ? parse(path).name : "pipeline"),
    path,
    maxTokens: file.max_tokens,
    stages,
  };
}

function narrow(
  outer: SandboxPolicy,
  { sandbox, network }: Pick<WrittenStage, "sandbox" | "network">,
  fault: Fault,
): SandboxPolicy {
  const policy = new SandboxPolicy(sandbox ?? outer.mode, { network: network ?? outer.network });
  if (outer.allows(policy)) return policy;
  if (policy.network && !outer.network)
    throw fault(
      "network: true is wider than the pipeline's sandbox, which has none; it can only be narrowed",
      "network",
    );
  throw fault(
    `sandbox ${policy.mode} is wider than the pipeline's ${outer.mode}; it can only be narrowed, from what --sandbox allows`,
    "sandbox",
  );
}

/** The hosts that are listed, or else the outer ones, unless the network is turned off here. */
async function narrowHosts(
  outer: string[],
  { web_allow: listed, network }: Pick<WrittenStage, "web_allow" | "network">,
  fault: Fault,
): Promise<string[]> {
  if (!listed) return network === false ? [] : outer;
  const hosts = await reportingAtKey(fault, "web_allow", () => parseHosts(listed));
  const wider = hosts.find((host) => !allowsHost(outer, host));
  if (!wider) return hosts;
  throw fault(
    `${wider} is not among the pipeline's hosts; they can only be narrowed, from what --web-allow gives`,
    "web_allow",
  );
}

async function checkedSchema(
  { output_schema: source }: WrittenStage,
  folder: string,
): Promise<Pick<Stage, "outputSchema" | "schemaFile">> {
  if (!source) return {};
  const outputSchema = readOutputSchema(source, folder);
  await compileOutputSchema(outputSchema);
  return { outputSchema, schemaFile: typeof source === "string" ? resolve(folder, source) : undefined };
}

/** Throws on a misspelt `{{goal}}`. Other words in braces may belong to a template that the goal is about. */
function checkPlaceholders(goal: string, fault: Fault): void {
  for (const [whole, name = ""] of goal.matchAll(PLACEHOLDER)) {
    if (name.trim() !== "goal" && nearMiss(name, ["goal"]))
      throw fault(`unknown placeholder ${quotable(whole)}; write {{goal}}`, "goal");
  }
}

/** Gives an error from elsewhere the line of the key that led to it. */
async function reportingAtKey<T>(fault: Fault, key: string, look: () => T | Promise<T>): Promise<T> {
  try {
    return await look();
  } catch (error) {
    throw error instanceof TetherError ? fault(error.message.replace(/\.$/, ""), key) : error;
  }
}

function checkTools(
  { tools }: WrittenStage,
  skill: Skill | undefined,
  toolNames: string[],
  fault: Fault,
): void {
  for (const [index, name] of (tools ?? skill?.tools ?? []).entries()) {
    if (name === "done" || toolNames.includes(name)) continue;
    const cause = `unknown tool "${quotable(name)}"${tools ? "" : ` in ${skill?.path}`}${choices(name, toolNames, "tools")}`;
    throw tools ? fault(cause, "tools", index) : fault(cause, "skill");
  }
}
