// The plugin that carries tether's hooks into one launch, and the proof that Copilot CLI calls them.
import { join } from "node:path";
import { writePrivateFile } from "../../system/files.ts";
import { CachedProof } from "../kit/cached-proof.ts";
import { serveHookCommands } from "../kit/hook-command.ts";
import { guardFailure } from "../kit/launch-checks.ts";
import { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { HookHandler, Trial } from "../kit/profile.ts";
import { isOlder, outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import { AGENT } from "./off-switches.ts";

const OLDEST_VERSION = "1.0.102";
const MANAGED_SETTINGS = "/etc/github-copilot/managed-settings.json";
/** A call runs when its hook's time is up, so that is ten years. */
const TIME_LIMIT_SECS = 10 * 365 * 24 * 3600;
const REPORTING = ["userPromptSubmitted", "postToolUse", "postToolUseFailure", "agentStop"];

/**
 * Writes a plugin whose hooks `handler` answers. They must be `bash` hooks: from an `exec` one, a line of progress
 * garbles the answer, and the call then runs.
 */
export async function servePlugin(
  trial: Trial,
  handler: HookHandler,
): Promise<{ folder: string; close(): void }> {
  const folder = join(trial.scratchFolder, "plugin");
  const { blocking, reporting, close } = await serveHookCommands(
    { agent: AGENT, shell: "/bin/bash" },
    trial,
    handler,
  );
  const running = (bash: string): object[] => [{ type: "command", bash, timeoutSec: TIME_LIMIT_SECS }];
  const hooks = {
    preToolUse: running(blocking("preToolUse")),
    ...Object.fromEntries(REPORTING.map((name) => [name, running(reporting(name))])),
  };
  writePrivateFile(
    join(folder, "plugin.json"),
    JSON.stringify({ name: "tether-guard", hooks: "hooks.json" }),
  );
  writePrivateFile(join(folder, "hooks.json"), JSON.stringify({ version: 1, hooks }));
  return { folder, close };
}

export function proofFor(trial: Trial): CachedProof {
  return new CachedProof("copilot", trial, { files: [MANAGED_SETTINGS], facts: [] });
}

/**
 * Has the plugin turn down a prompt, and returns the version. The trial has a home and a folder of its own, so it needs
 * no login, and runs no hook or server of the user's.
 */
export async function provePlugin(trial: Trial, timeoutMs?: number): Promise<string> {
  const home = join(trial.scratchFolder, "trial");
  const noModel = await trial.serveHooks(async () => ({}));
  const variables = {
    COPILOT_HOME: home,
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: noModel.url,
    COPILOT_MODEL: "none",
  };
  let wasAsked = false;
  const plugin = await servePlugin(trial, async (_event, _signal, name) => {
    wasAsked ||= name === "userPromptSubmitted";
    return { decision: "block", reason: "This is only a trial." };
  });
  try {
    const runs = new TrialRuns(
      AGENT,
      new LaunchEnvironment(trial.launcher).launcherKeeping(Object.keys(variables)),
    );
    if (timeoutMs) runs.transcriptTimeoutMs = timeoutMs;
    const version = await runs.version();
    if (isOlder(version, OLDEST_VERSION))
      throw guardFailure(AGENT, `${version} is older than ${OLDEST_VERSION}. Run \`copilot update\`.`);
    const args = ["-C", plugin.folder, "--plugin-dir", plugin.folder, "--prompt", "Do nothing."];
    const answer = await runs.run(args, { env: { ...process.env, ...variables } });
    if (!wasAsked)
      throw guardFailure(
        AGENT,
        `it did not call tether's hooks${outcomeOf(answer)}. If a policy has allowManagedHooksOnly, ask its owner to allow others. A script in front of it must pass its arguments on.`,
      );
    proofFor(trial).keep(version);
    return version;
  } finally {
    plugin.close();
    noModel.close();
  }
}
