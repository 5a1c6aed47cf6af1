// What a user may change as they resume a run: a model that does not answer, or a gate that is wrong.
import { TetherError } from "../core/errors.ts";
import { unique } from "../core/text.ts";
import { requireGateCommands } from "../gates/commands.ts";
import type { Job } from "./job.ts";
import { pipelineSpecSchema, type RunSpec, runSpecSchema, runSpecsOf } from "./spec.ts";

export interface Revision {
  model?: string;
  /** In place of those that `--verify` gave. A pipeline's gates stay: these only supply their secrets. */
  gates?: readonly string[];
}

/** The specs that the session would go on under, with their secrets where this process knows them. */
export function revisedSpecs({ root, originals }: Job, { model, gates }: Revision): RunSpec[] {
  const given = gates && requireGateCommands(gates);
  originals.remember(given);
  if (root.kind === "pipeline") {
    const specs = originals.restore(runSpecsOf(root));
    const isOwn = (gate: string): boolean => specs.some((spec) => spec.gates.includes(gate));
    if (model === undefined && (given ?? []).every(isOwn)) return specs;
    const { path = "its definition" } = pipelineSpecSchema.parse(root.spec);
    throw new TetherError(
      `a pipeline's models and gates are in ${path}. Change them there, and use \`tether pipeline --resume\`.`,
    );
  }
  const spec = originals.restore(runSpecSchema.parse(root.spec));
  const { givenGates } = spec;
  const revisedGates = given && {
    gates: unique([...given, ...spec.gates.filter((gate) => !givenGates.includes(gate))]),
    givenGates: given,
  };
  return [{ ...spec, ...revisedGates, model: model ?? spec.model }];
}
