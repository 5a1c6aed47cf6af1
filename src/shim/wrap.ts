import { isatty } from "node:tty";
import type { Plan } from "../intents/plan.ts";
import { classify, describeMissingGuard, unguardedAgentIn } from "../profiles/classify.ts";
import { type Command, findExecutable } from "../system/executable.ts";
import { isOneShot } from "../system/nesting.ts";
import type { SandboxMode } from "../system/sandbox/policy.ts";
import type { OnConflict } from "../system/settings/settings-keys.ts";
import { lendToken } from "../system/settings/team/token-loan.ts";
import { tellUser } from "../system/stdio.ts";
import { openWorkspace } from "../system/workspace.ts";
import { type ExitStatus, startChild } from "./child.ts";

export interface WrapOptions {
  plan?: Plan;
  onConflict?: OnConflict;
  profile?: string;
  verify?: string[];
  /** `sandbox` and `network` confine the gates, and nothing else. */
  sandbox?: SandboxMode;
  network?: boolean;
  land?: boolean;
}

/** Runs a command to its end: as if unwrapped, unless it is an agent, has a plan or gates, or is to land. */
export async function wrap(command: Command, options: WrapOptions = {}): Promise<ExitStatus> {
  // A command that cannot run is reported as a shell would, and before any wait.
  findExecutable(command.file);
  // The user's `claude` may be a script that wraps it. Capturing synthesis would make work for synthesis.
  if (isOneShot()) return startChild(command, process.env).exited;
  const found = classify(command, options.profile);
  const unguarded = !found && !options.profile && unguardedAgentIn(command);
  if (unguarded) tellUser(describeMissingGuard(unguarded, options.plan !== undefined));
  const isHousekeeping = found?.profile.isHousekeeping(found.command.args) ?? false;
  const agent = isHousekeeping ? undefined : found;
  const asksForGates = Boolean(
    options.land || options.verify?.length || options.sandbox || options.network === false,
  );
  if (!agent && !options.plan && (isHousekeeping || !asksForGates))
    return found || unguarded ? runWithoutSecrets(command) : startChild(command, process.env).exited;

  // Loaded only now, so that passthrough pays for none of it, and while git finds the workspace.
  const [workspace, { runCoordinated }] = await Promise.all([openWorkspace(), import("./coordinated.ts")]);
  const protocol = agent?.profile.editorProtocol?.(agent.command.args);
  const editor = protocol && (await import("./editor/editor.ts")).openEditor(protocol);
  const headless = agent
    ? protocol !== "acp" && agent.profile.isHeadless(agent.command.args, isatty(1))
    : !(isatty(0) && isatty(2));
  return runCoordinated({ ...options, workspace, command, agent, headless, editor, isHousekeeping });
}

/** Runs an agent that is not coordinated. It still has no use for tether's secrets, and may show them to a model. */
async function runWithoutSecrets(command: Command): Promise<ExitStatus> {
  const loan = await lendToken();
  return startChild(command, loan.environment(process.env)).exited.finally(loan.end);
}
