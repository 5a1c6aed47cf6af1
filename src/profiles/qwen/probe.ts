// Proves that this Qwen Code takes hooks from a file of system settings, by having one turn down a prompt.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../../system/files.ts";
import { CachedProof } from "../kit/cached-proof.ts";
import { serveHookCommands } from "../kit/hook-command.ts";
import { guardFailure } from "../kit/launch-checks.ts";
import { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { Trial } from "../kit/profile.ts";
import { isOlder, outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import { AGENT, type QwenSettings } from "./settings.ts";
import { writeSystemSettings } from "./system-settings.ts";

/** The shell in which Qwen Code runs a hook. */
export const HOOK_SHELL = { agent: AGENT, shell: "/bin/bash" };

const OLDEST_VERSION = "0.24.4";
/** With folder trust on and no folder trusted, the project's settings are left out too. */
const TRIAL_SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
  security: { folderTrust: { enabled: true } },
};
const TRIAL_VARIABLES = ["QWEN_HOME", "QWEN_CODE_SYSTEM_SETTINGS_PATH", "QWEN_CODE_SYSTEM_DEFAULTS_PATH"];

export function proofFor(trial: Trial, qwen: QwenSettings): CachedProof {
  const updates = join(qwen.home, "updates/npm");
  return new CachedProof("qwen", trial, { files: existsSync(updates) ? [updates] : [], facts: [] });
}

/** Returns the version. The trial has a home of its own, so it needs no login, and runs no hook or server of the user's. */
export async function probe(trial: Trial, qwen: QwenSettings, timeoutMs?: number): Promise<string> {
  const launcher = new LaunchEnvironment(trial.launcher).launcherKeeping(TRIAL_VARIABLES);
  const runs = new TrialRuns(AGENT, launcher, timeoutMs);
  const version = await runs.version();
  if (isOlder(version, OLDEST_VERSION))
    throw guardFailure(
      AGENT,
      `${version} lacks hooks that tether needs. Install ${OLDEST_VERSION} or later, on Node 22.`,
    );

  const home = join(trial.scratchFolder, "trial");
  writePrivateFile(join(home, "settings.json"), JSON.stringify(TRIAL_SETTINGS));
  // It may have updated itself, and then runs the copy in there.
  symlinkSync(join(qwen.home, "updates"), join(home, "updates"));
  let wasAsked = false;
  const commands = await serveHookCommands(HOOK_SHELL, trial, async (_event, _signal, name) => {
    wasAsked ||= name === "UserPromptSubmit";
    return { decision: "block", reason: "This is only a trial." };
  });
  const noModel = await trial.serveHooks(async () => ({}));
  const none = { path: join(home, "none.json"), settings: {} };
  const variables = writeSystemSettings(home, { system: none, defaults: none }, { commands });
  const env = { ...process.env, ...variables, QWEN_HOME: home };
  const login = [
    "--auth-type=openai",
    "--openai-api-key=none",
    `--openai-base-url=${noModel.url}`,
    "--model=none",
  ];
  const answer = await runs.run([...login, "--prompt=Do nothing."], { env }).finally(() => {
    commands.close();
    noModel.close();
  });
  if (!wasAsked)
    throw guardFailure(
      AGENT,
      `${version} did not call tether's hooks${outcomeOf(answer)}. Try ${OLDEST_VERSION}.`,
    );
  proofFor(trial, qwen).keep(version);
  return version;
}
