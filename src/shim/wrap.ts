import { isatty } from "node:tty";
import type { Plan } from "../core/plan.ts";
import { classify } from "../profiles/classify.ts";
import { type Command, findExecutable } from "../system/executable.ts";
import type { OnConflict } from "../system/settings-file.ts";
import { type ExitStatus, startChild } from "./child.ts";

export interface WrapOptions {
  plan?: Plan;
  onConflict?: OnConflict;
  profile?: string;
}

/** Runs a command to its end: coordinated if it is an agent or has a plan, and otherwise as if unwrapped. */
export async function wrap(command: Command, options: WrapOptions = {}): Promise<ExitStatus> {
  // A command that cannot run is reported as a shell would, and before any wait.
  findExecutable(command.file);
  const found = classify(command, options.profile);
  const agent = found?.profile.isHousekeeping(found.command.args) ? undefined : found;
  if (!agent && !options.plan) return startChild(command, process.env).exited;

  // Loaded only now, so that passthrough pays for none of it.
  const { runCoordinated } = await import("./coordinated.ts");
  const headless = agent
    ? agent.profile.isHeadless(agent.command.args, isatty(1))
    : !(isatty(0) && isatty(2));
  return runCoordinated({ ...options, command, agent, headless });
}
