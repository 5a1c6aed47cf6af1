import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { requireGateCommands } from "../../gates/commands.ts";
import { PROFILE_NAMES } from "../../profiles/classify.ts";
import type { WrapOptions } from "../../shim/wrap.ts";
import { findExecutable } from "../../system/executable.ts";
import { SANDBOX_MODES } from "../../system/sandbox/policy.ts";
import { addCommand, collect } from "../declarations.ts";
import { type PlanOptions, readPlanOption, withPlanOptions } from "../plan-option.ts";
import { inWorktree, type WorktreeOptions, worktreeOption } from "../worktree-option.ts";

export function declare(program: Command): void {
  const profile = new Option("--profile <name>", "treat the command as this agent, or as none");
  // The choices are only for the help and completion: `classify` has its own message for a wrong one.
  profile.argChoices = [...PROFILE_NAMES];

  withPlanOptions(
    addCommand(program, "wrap", "run a command, coordinated if it is an agent or has a plan", "wrap claude"),
  )
    .argument("<command>")
    .argument("[args...]")
    .passThroughOptions()
    .addOption(worktreeOption())
    .addOption(
      new Option("--on-conflict <action>", "what to do on a collision (default: wait)").choices([
        "wait",
        "replan",
        "fail",
      ]),
    )
    .option("--verify <command>", "a gate: it must exit 0 before the work is done (repeatable)", collect)
    .addOption(
      new Option("--sandbox <mode>", "confine the gates (default: your own environment)").choices(
        SANDBOX_MODES,
      ),
    )
    .option("--no-network", "give the gates no network")
    .option("--land", "put its work on the base branch whenever it has succeeded")
    .addOption(profile)
    .action(wrapCommand);
}

async function wrapCommand(
  file: string,
  args: string[],
  options: PlanOptions & WorktreeOptions & Omit<WrapOptions, "plan">,
): Promise<never> {
  const { exitLike } = await import("../../shim/child.ts");
  const { wrap } = await import("../../shim/wrap.ts");
  const { onConflict, profile, sandbox, network, land } = options;
  const verify = requireGateCommands(options.verify ?? []);
  const settled = { plan: readPlanOption(options), onConflict, profile, verify, sandbox, network, land };
  const program = options.worktree === undefined ? () => file : programInWorktree(file);
  return exitLike(await inWorktree(options, () => wrap({ file: program(), args }, settled)));
}

/**
 * What to run once in the worktree. A relative path means that worktree's own file if it has one, and else the
 * file here. Any other command that cannot run is reported now, before anything is made.
 */
function programInWorktree(file: string): () => string {
  const isRelativePath = /^[^/]+\//.test(file);
  if (!isRelativePath) findExecutable(file);
  const here = resolve(file);
  return () => (isRelativePath && !existsSync(file) && existsSync(here) ? here : file);
}
