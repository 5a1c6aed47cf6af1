// The user's own Claude Code settings. tether reads them to add to them, and never writes them.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { TetherError } from "../../core/errors.ts";
import { describeRejection, parseLenientJson } from "../../core/json.ts";
import { readTextFile } from "../../system/files.ts";
import { anchorPaths } from "./anchored-paths.ts";
import type { ClaudeArguments } from "./arguments.ts";

const settingsSchema = z.looseObject({
  hooks: z.record(z.string(), z.array(z.unknown())).optional(),
  env: z.record(z.string(), z.unknown()).optional(),
  disableAllHooks: z.boolean().optional(),
  allowedHttpHookUrls: z.array(z.string()).optional(),
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
  statusLine: z
    .looseObject({ command: z.string().optional(), refreshInterval: z.number().optional() })
    .optional(),
  sandbox: z
    .looseObject({ network: z.looseObject({ allowedDomains: z.array(z.string()).optional() }).optional() })
    .optional(),
  plansDirectory: z.string().optional(),
  autoMemoryDirectory: z.string().optional(),
});
export type ClaudeSettings = z.infer<typeof settingsSchema>;

interface Layer {
  source: string;
  settings: ClaudeSettings;
}

export const POLICY_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

export function configFolder(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
}

export class ClaudeUserSettings {
  /** The sources of settings, lowest precedence first. */
  readonly layers: Layer[];
  /** The user's `--settings`, or their launcher's. Only the last such option counts, so ours has to carry theirs. */
  readonly fromFlag: ClaudeSettings;
  readonly hasFlag: boolean;
  /** Which of `user`, `project` and `local` are read. */
  readonly sources: string[];
  /** The folders whose `.claude` may hold skills. */
  readonly projectFolders: string[];
  readonly pluginFolders: string[];

  /** Local settings are shared by a clone's worktrees and subfolders, and kept in its `mainCheckout`. */
  constructor(args: ClaudeArguments, cwd: string, mainCheckout: string, fromLauncher?: ClaudeSettings) {
    const sources = args.has("--restricted") ? "" : (args.value("--setting-sources") ?? "user,project,local");
    const files = Object.entries({
      user: [join(configFolder(), "settings.json")],
      project: [join(cwd, ".claude", "settings.json")],
      local: [cwd, mainCheckout].map((folder) => join(folder, ".claude", "settings.local.json")),
    }).filter(([name]) => sources.split(",").some((source) => source.trim() === name));
    const flag = args.has("--settings")
      ? readSettingsOption(args.value("--settings") ?? "", cwd)
      : fromLauncher;

    this.fromFlag = flag ?? {};
    this.hasFlag = flag !== undefined;
    this.sources = files.map(([name]) => name);
    this.projectFolders = [
      cwd,
      mainCheckout,
      ...args.values("--add-dir").map((folder) => resolve(cwd, folder)),
    ];
    this.pluginFolders = args.values("--plugin-dir").map((folder) => resolve(cwd, folder));
    this.layers = [
      ...files.flatMap(([, paths]) => paths.flatMap(readLayer)),
      { source: "--settings", settings: this.fromFlag },
    ];
  }

  /** The layer whose value Claude Code uses. */
  layerSetting(key: keyof ClaudeSettings): Layer | undefined {
    return this.layers.findLast(({ settings }) => settings[key] !== undefined);
  }

  get<K extends keyof ClaudeSettings>(key: K): ClaudeSettings[K] | undefined {
    return this.layerSetting(key)?.settings[key];
  }

  /** Where a variable is switched on, if it is: in the environment, or in a layer's `env`. */
  sourceOfVariable(name: string): string | undefined {
    const layer = this.layers.findLast(({ settings }) => settings.env?.[name] !== undefined);
    const value = layer ? layer.settings.env?.[name] : process.env[name];
    return /^(1|true|yes|on)$/i.test(String(value).trim()) ? (layer?.source ?? "the environment") : undefined;
  }
}

/** Reads the value of `--settings`, which is JSON or a path. */
export function readSettingsOption(value: string, cwd = process.cwd()): ClaudeSettings {
  const isInline = value.trimStart().startsWith("{");
  const source = isInline ? "--settings" : `--settings ${value}`;
  const text = isInline ? value : value && readTextFile(resolve(cwd, value));
  if (text === undefined || !value)
    throw new TetherError(`${source}: there is no such file. Check its path.`);
  const settings = parseSettings(text, source);
  return isInline ? settings : anchorPaths(settings, dirname(resolve(cwd, value)));
}

/**
 * Reads one settings file. Claude Code reports a broken one itself and does without it, so it sets nothing
 * here either.
 */
function readLayer(path: string): Layer[] {
  try {
    return [{ source: path, settings: parseSettings(readTextFile(path) ?? "", path) }];
  } catch {
    return [];
  }
}

function parseSettings(text: string, source: string): ClaudeSettings {
  const json = parseLenientJson(text.trim() ? text : "{}");
  if ("problem" in json) throw new TetherError(`invalid ${source}: ${json.problem}.`);
  const { data, error } = settingsSchema.safeParse(json.value);
  if (error) throw new TetherError(`invalid ${source}: ${describeRejection(error)}.`);
  return data;
}
