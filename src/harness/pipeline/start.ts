// From a pipeline's definition to a stored session, new or resumed.
import { TetherError } from "../../core/errors.ts";
import { isUnderWay, type SessionRecord } from "../../store/record.ts";
import { ownIdentity } from "../../system/processes.ts";
import type { SandboxPolicy } from "../../system/sandbox/policy.ts";
import type { CustomTool } from "../api.d.ts";
import type { HarnessJob, RunContext } from "../job.ts";
import { landingTermsOf } from "../landing.ts";
import { type Records, rootOf } from "../records.ts";
import { nameForSession } from "../session-names.ts";
import { skillFolders } from "../skills/skill.ts";
import { type PipelineSpec, pipelineSpecSchema, policyOf, type RootSpec, resolveSpec } from "../spec.ts";
import { checkRunnable, createRoot, modelAt, openRunContext, requireWholeChecks } from "../start.ts";
import { knownToolNames } from "../tools/toolbox.ts";
import { definePipeline, readPipeline, stageGoal } from "./pipeline-file.ts";

export interface PipelineRequest extends Omit<RootSpec, "replayOf"> {
  /** A file's absolute path, or what one would hold. */
  source: string | object;
  goal: string;
  /** A model that overrides every stage's own. */
  model?: string;
  /** The widest sandbox that any stage may have. */
  policy: SandboxPolicy;
  /** All the hosts that any stage may fetch from. */
  webAllow?: string[];
  /** The schema of the last stage's result, in place of its own. */
  outputSchema?: string;
}

export interface Resumption extends Omit<PipelineRequest, "source" | "goal" | "policy" | "webAllow"> {
  /**
   * The definition to go on under. By default its file is read again, as the user may have raised a limit or
   * mended a gate.
   */
  source?: string | object;
  customTools?: readonly CustomTool[];
}

export async function startPipeline(context: RunContext, request: PipelineRequest): Promise<HarnessJob> {
  const spec = await specOf(context, request);
  return createRoot(context, { kind: "pipeline", goal: request.goal, spec, model: null, skill: null });
}

export async function resumePipeline(
  records: Records,
  id: string,
  resumption: Resumption = {},
): Promise<HarnessJob> {
  const { sessions } = records;
  const root = requireResumable(records, rootOf(records, sessions.get(id)));
  const context = await openRunContext(records, root.cwd, resumption.customTools);
  const stored = pipelineSpecSchema.parse(root.spec);
  const { source = stored.path, model = stored.model, land = stored.land } = resumption;
  const { maxTokens = stored.givenMaxTokens, resultFile = stored.resultFile } = resumption;
  const { outputSchema = stored.outputSchema } = resumption;
  const kept = { goal: root.goal, policy: policyOf(stored), webAllow: stored.webAllow };
  const spec = source
    ? await specOf(context, { ...kept, source, model, land, maxTokens, resultFile, outputSchema })
    : { ...stored, land, resultFile, maxTokens: maxTokens ?? stored.maxTokens, givenMaxTokens: maxTokens };
  const runSpecs = spec.stages.map((stage) => stage.spec);
  requireWholeChecks(runSpecs);
  await landingTermsOf(context, { ...root, spec });
  await checkRunnable(context, runSpecs);

  context.originals.remember(spec);
  return sessions.atomically(() => {
    requireResumable(records, sessions.get(root.id));
    sessions.amend(root.id, { spec: { ...spec, replayOf: stored.replayOf } });
    sessions.handTo(root.id, ownIdentity(), "PENDING");
    return { ...context, root: sessions.get(root.id) };
  });
}

async function specOf(
  context: RunContext,
  { source, goal, model, policy, maxTokens, ...given }: PipelineRequest,
): Promise<PipelineSpec> {
  const { workspace, cwd, settings, customTools } = context;
  const options = {
    policy,
    webAllow: given.webAllow,
    cwd,
    skillFolders: skillFolders(workspace, cwd),
    toolNames: knownToolNames(customTools),
    checkModel: (name: string) => void (model ?? modelAt(context, name)),
  };
  const { name, path, stages, ...file } = await (typeof source === "string"
    ? readPipeline(source, options)
    : definePipeline(source, options));

  const resolved: PipelineSpec["stages"] = [];
  for (const stage of stages) {
    const choices = {
      ...stage,
      model: model ?? stage.model,
      gates: stage.verify ?? stage.skill?.verify ?? [],
      outputSchema: (stage === stages.at(-1) && given.outputSchema) || stage.outputSchema,
    };
    const spec = resolveSpec(choices, settings, resolved.at(-1)?.spec.model);
    if (resolved.length > 0 && !spec.tools.includes("agent")) spec.tools.push("agent");
    resolved.push({ id: stage.id, goal: stageGoal(stage, goal), spec, schemaFile: stage.schemaFile });
  }
  return {
    ...given,
    name,
    path,
    model,
    maxTokens: maxTokens ?? file.maxTokens,
    givenMaxTokens: maxTokens,
    policy: { mode: policy.mode, network: policy.network },
    stages: resolved,
  };
}

function requireResumable(records: Records, session: SessionRecord): SessionRecord {
  const id = nameForSession(records, session);
  if (session.kind !== "pipeline")
    throw new TetherError(`${id} is no pipeline. Resume a run with \`tether send ${id}\`.`);
  if (isUnderWay(session))
    throw new TetherError(`${id} is still running. Follow it with \`tether wait ${id}\`.`);
  if (session.state === "WAITING_INPUT")
    throw new TetherError(`${id} is waiting for an answer. Give it with \`tether send ${id} TEXT\`.`);
  return session;
}
