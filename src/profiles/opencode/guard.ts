// Checks a launch of OpenCode, and installs the guard for `opencode run`, `opencode acp` or the TUI.
import { resolve } from "node:path";
import { type Command, interpreterOf, realPathOf } from "../../system/executable.ts";
import { CachedProof } from "../kit/cached-proof.ts";
import { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { AgentLaunch, Guard } from "../kit/profile.ts";
import { OpenCodeArguments } from "./arguments.ts";
import { isManagedByPolicy } from "./enabled-providers.ts";
import { rejectOffSwitches, rejectOtherRepository } from "./off-switches.ts";
import { tryGuard } from "./probe.ts";

export interface CheckedLaunch {
  launch: AgentLaunch;
  args: OpenCodeArguments;
  environment: LaunchEnvironment;
  /** Where OpenCode will start work. */
  folder: string;
}

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const args = new OpenCodeArguments(launch.args);
  const environment = new LaunchEnvironment(launch.launcher);
  rejectOffSwitches(args, environment);
  const folder = resolve(environment.cwd, args.folder ?? "");
  await rejectOtherRepository(folder, launch.workspace);
  if (isBehindScript(launch.launcher) || isManagedByPolicy()) await proveByTrial(launch);

  const checked = { launch, args, environment, folder };
  if (args.isAcp) return (await import("./acp-guard.ts")).guardAcp(checked);
  // Only the TUI's guard needs undici, which is slow to load.
  return args.isRun
    ? (await import("./run-guard.ts")).guardRun(checked)
    : (await import("./tui-guard.ts")).guardTui(checked);
}

function isBehindScript({ file, args }: Command): boolean {
  return [file, ...args.slice(-1)].flatMap(realPathOf).some(interpreterOf);
}

/**
 * Proves that the plugin loads. A script or a policy can enable the providers, and then a missing plugin
 * would not keep the model out.
 */
async function proveByTrial(launch: AgentLaunch): Promise<void> {
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith("OPENCODE_"));
  const proof = new CachedProof("opencode", launch, { files: [], facts: variables.sort() });
  if (!proof.isValid) proof.keep(await tryGuard(launch, launch.transcriptTimeoutMs));
}
