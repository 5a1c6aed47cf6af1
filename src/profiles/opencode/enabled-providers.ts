// The guard's own `enabled_providers` hides the user's, so the plugin has to be told what that was.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import { readTextFile } from "../../system/files.ts";
import { ancestorsOf, pathWithin } from "../../system/paths.ts";
import type { Trial } from "../kit/profile.ts";
import { outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import { readInlineConfig, withVariables } from "./guard-variables.ts";
import { AGENT, cannotGuard } from "./off-switches.ts";
import { trialVariables } from "./trial-variables.ts";

const KEY = "enabled_providers";
const CONFIG_NAMES = ["opencode.json", "opencode.jsonc"];
const MANAGED_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/opencode" : "/etc/opencode";
const configSchema = z.object({ [KEY]: z.array(z.string()).optional() });

export interface Project {
  directory: string;
  /** OpenCode looks for config from `directory` up to here. */
  worktree: string;
}

/**
 * The user's `enabled_providers`, or undefined if every provider is enabled. Asking OpenCode takes a start of
 * it, so that is done only in doubt.
 */
export async function findEnabledProviders(
  project: Project,
  env: NodeJS.ProcessEnv,
  trial: Trial,
): Promise<string[] | undefined> {
  const inline = readInlineConfig(env)[KEY];
  if (inline) return inline;

  const [text, ...others] = textsWithKey(configFiles(project, env));
  const hasRemoteConfig = [env.OPENCODE_AUTH_CONTENT, readTextFile(join(dataFolder(env), "auth.json"))].some(
    (logins) => logins?.includes('"wellknown"'),
  );
  const isPlain = others.length === 0 && !hasRemoteConfig && !text?.includes("{file:");
  const found = isPlain ? readConfig(withVariables(text ?? "{}", env)) : undefined;
  if (found) return found[KEY];

  const answer = await new TrialRuns(AGENT, trial.launcher).run(["debug", "config", "--pure"], {
    cwd: project.directory,
    env: { ...env, ...trialVariables(env, trial.scratchFolder) },
  });
  const resolved = readConfig(answer.stdout);
  if (resolved) return resolved[KEY];
  throw cannotGuard(
    `\`opencode debug config\` did not give your ${KEY}${outcomeOf(answer)}. Run it to see why.`,
  );
}

/** Whether a managed config, which outranks the guard's, sets the enabled providers. */
export function isManagedByPolicy(): boolean {
  return textsWithKey(CONFIG_NAMES.map((name) => join(MANAGED_FOLDER, name))).length > 0;
}

export function dataFolder(env: NodeJS.ProcessEnv): string {
  return join(env.XDG_DATA_HOME || join(env.HOME ?? homedir(), ".local/share"), "opencode");
}

function configFiles({ directory, worktree }: Project, env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME ?? homedir();
  const global = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
  const inProject = /^(?:1|true)$/i.test(env.OPENCODE_DISABLE_PROJECT_CONFIG ?? "")
    ? []
    : ancestorsOf(directory).filter((folder) => pathWithin(worktree, folder));
  const folders = [
    global,
    ...inProject,
    ...[...inProject, home].map((folder) => join(folder, ".opencode")),
    ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : []),
  ];
  return [
    join(global, "config.json"),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...folders.flatMap((folder) => CONFIG_NAMES.map((name) => join(folder, name))),
  ].map((file) => resolve(directory, file));
}

function textsWithKey(files: string[]): string[] {
  return [...new Set(files)].map((file) => readTextFile(file) ?? "").filter((text) => text.includes(KEY));
}

function readConfig(text: string): z.infer<typeof configSchema> | undefined {
  const parsed = parseLenientJson(text);
  return "value" in parsed ? configSchema.safeParse(parsed.value).data : undefined;
}
