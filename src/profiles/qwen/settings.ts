// The settings and variables that Qwen Code would start with.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import * as z from "zod";
import { codeOf, messageOf } from "../../core/errors.ts";
import { describeRejection, parseLenientJson } from "../../core/json.ts";
import { guardFailure } from "../kit/launch-checks.ts";

export const AGENT = "Qwen Code";

const SYSTEM_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/QwenCode" : "/etc/qwen-code";

const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.looseObject(shape).nullish();
const anything = z.unknown().optional();
const settingsSchema = z.looseObject({
  disableAllHooks: anything,
  /** The older spelling of `tools.sandbox`. */
  sandbox: anything,
  tools: section({ sandbox: anything, executionSandbox: anything }),
  env: section({}),
  hooks: section({}),
  mcpServers: section({}),
  ui: section({ statusLine: anything, enableSpeculation: anything }),
  dualOutput: section({ inputFile: z.string().optional() }),
});
export type Settings = z.infer<typeof settingsSchema>;

export interface SettingsFile {
  path: string;
  settings: Settings;
}

export class QwenSettings {
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string;
  /** Its own folder, which is usually ~/.qwen. */
  readonly home: string;
  /** The administrator's two files. `system` overrides every other, and `defaults` none. */
  readonly system: SettingsFile;
  readonly defaults: SettingsFile;
  readonly user: SettingsFile;
  readonly project: SettingsFile;

  /** Throws if a file cannot be read, as it might then hold anything. */
  constructor({ env, cwd }: { env: NodeJS.ProcessEnv; cwd: string }) {
    const userHome = env.HOME || homedir();
    const chosenHome = [env, ...envFilesIn(userHome).map(variablesIn)].find(
      (each) => each.QWEN_HOME,
    )?.QWEN_HOME;
    const systemPath = env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(SYSTEM_FOLDER, "settings.json");
    const defaultsPath =
      env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(systemPath), "system-defaults.json");
    this.env = env;
    this.cwd = cwd;
    this.home = resolve(cwd, (chosenHome ?? "~/.qwen").replace(/^~(?=\/|$)/, userHome));
    this.system = readSettings(resolve(cwd, systemPath));
    this.defaults = readSettings(resolve(cwd, defaultsPath));
    this.user = readSettings(join(this.home, "settings.json"));
    this.project = readSettings(join(cwd, ".qwen/settings.json"));
  }

  /** The files, each overriding those before it. */
  get files(): SettingsFile[] {
    return [this.defaults, this.user, this.project, this.system];
  }

  /** The file whose setting is on, if one is. The project's counts only in a trusted folder, so both cases are tried. */
  fileThatTurnsOn(setting: (settings: Settings) => unknown): string | undefined {
    const ifTrusted = this.files.filter(({ settings }) => setting(settings) !== undefined);
    const ifNot = ifTrusted.filter((file) => file !== this.project);
    return [ifTrusted.at(-1), ifNot.at(-1)].find((file) => file && setting(file.settings))?.path;
  }

  /** Where a variable has such a value. If the environment lacks it, it may come from a `.env` file or from settings. */
  placeThatSets(name: string, value: RegExp): string | undefined {
    if (this.env[name]) return value.test(this.env[name].trim()) ? "the environment" : undefined;
    const folders = [...withAncestors(this.cwd), this.home, this.env.HOME || homedir()];
    const places = [
      ...folders.flatMap(envFilesIn).map((path) => ({ path, given: variablesIn(path)[name] })),
      ...this.files.map(({ path, settings }) => ({ path, given: settings.env?.[name] })),
    ];
    return places.find(({ given }) => typeof given === "string" && value.test(given.trim()))?.path;
  }
}

function readSettings(path: string): SettingsFile {
  const unreadable = (why: string): Error => guardFailure(AGENT, `${path} cannot be read (${why}). Mend it.`);
  let text = "{}";
  try {
    text = readFileSync(path, "utf8").replace(/^\ufeff/, "");
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") throw unreadable(messageOf(error));
  }
  const json = parseLenientJson(text);
  if ("problem" in json) throw unreadable(json.problem);
  const { data, error } = settingsSchema.safeParse(json.value);
  if (error) throw unreadable(describeRejection(error));
  return { path, settings: data };
}

function envFilesIn(folder: string): string[] {
  return [join(folder, ".qwen/.env"), join(folder, ".env")];
}

/** The variables of a `.env` file, where `NAME: value` is allowed too. Qwen Code skips one that it cannot read. */
function variablesIn(path: string): NodeJS.ProcessEnv {
  try {
    const text = readFileSync(path, "utf8").replace(/^\ufeff/, "");
    return parseEnv(text.replace(/^(\s*(?:export\s+)?\w+):[ \t]+/gm, "$1=")) as NodeJS.ProcessEnv;
  } catch {
    return {};
  }
}

function withAncestors(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...withAncestors(dirname(folder))];
}
