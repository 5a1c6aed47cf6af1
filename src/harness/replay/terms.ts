// How a replay is run: as its original was, but for what would reach beyond its own worktree.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mapStrings } from "../../core/json.ts";
import { REDACTED } from "../../core/redaction.ts";
import type { SessionRecord } from "../../store/record.ts";
import { type PipelineSpec, pipelineSpecSchema, type RunSpec, runSpecSchema, runSpecsOf } from "../spec.ts";

export function replaySpecOf(original: SessionRecord, model: string | undefined): RunSpec | PipelineSpec {
  const apart = { replayOf: original.id, land: undefined, resultFile: undefined };
  const revised = (spec: RunSpec): RunSpec => ({
    ...spec,
    model: model ?? spec.model,
    policy: confined(spec.policy),
  });
  if (original.kind === "run") return { ...revised(runSpecSchema.parse(original.spec)), ...apart };
  const pipeline = pipelineSpecSchema.parse(original.spec);
  const stages = pipeline.stages.map((stage) => ({ ...stage, spec: revised(stage.spec) }));
  return { ...pipeline, stages, model: model ?? pipeline.model, policy: confined(pipeline.policy), ...apart };
}

/** How the replay of a session differs from it, in sentences for the user. */
export function differencesFrom(original: SessionRecord): string[] {
  const specs = runSpecsOf(original);
  return [
    specs.some(({ policy }) => policy.mode === "full-access") &&
      "the original had full access, and the replay may write only its worktree.",
    specs.some(({ subagents }) => subagents) &&
      "the original could spawn subagents, and the replay works alone.",
    original.goal.includes(REDACTED) &&
      "its goal held a secret, which was not stored, so the replay goes without it.",
  ].filter((difference) => typeof difference === "string");
}

/** The spec with its paths, such as a skill's, in another worktree that has the same files. */
export function moved<Spec>(spec: Spec, from: string, to: string): Spec {
  return mapStrings(spec, (text) => {
    const path = text.startsWith(`${from}/`) && join(to, text.slice(from.length));
    return path && existsSync(path) ? path : text;
  });
}

/** Only a sandbox keeps a replay from the original's files. */
function confined({ mode, network }: RunSpec["policy"]): RunSpec["policy"] {
  return { mode: mode === "full-access" ? "workspace-write" : mode, network };
}
