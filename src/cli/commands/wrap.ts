import { requireGateCommands } from "../../gates/commands.ts";
import { exitLike } from "../../shim/child.ts";
import { type WrapOptions, wrap } from "../../shim/wrap.ts";
import type { Command } from "../../system/executable.ts";
import { type PlanOptions, readPlanOption } from "../plan-option.ts";

export async function wrapCommand(
  command: Command,
  options: PlanOptions & Omit<WrapOptions, "plan">,
): Promise<never> {
  const { onConflict, profile, sandbox, network } = options;
  const verify = requireGateCommands(options.verify ?? []);
  exitLike(
    await wrap(command, { plan: readPlanOption(options), onConflict, profile, verify, sandbox, network }),
  );
}
