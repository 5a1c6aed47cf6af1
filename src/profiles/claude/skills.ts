// What starting a skill does. Most only load text, but the shell commands inside one run with no hook of their own.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import { nameSet, unique } from "../../core/text.ts";
import { PLAN_OPENS } from "../../intents/sentinels.ts";
import type { ToolEffect } from "../../session/checkpoints.ts";
import { namesIn } from "../../system/folders.ts";
import { ancestorsOf } from "../../system/paths.ts";
import { type ClaudeUserSettings, configFolder, POLICY_FOLDER } from "./user-settings.ts";

/** The skills that come with Claude Code, and only load text or query git. A file of the same name replaces one. */
const BUNDLED = nameSet(`claude-api code-review dataviz fewer-permission-prompts init keybindings-help loop
  run security-review simplify update-config workflow-authoring`);
const INLINE_COMMAND = /```!\s*([\s\S]*?)```|(?<=^|\s)!`([^`]+)`/gm;
const FRONT_MATTER = /^\s*---[^\n]*\n([\s\S]*?)^---/m;

const manifestSchema = z.object({ name: z.string() });
const installedSchema = z.object({
  plugins: z.record(z.string(), z.array(z.object({ installPath: z.string() }))),
});

export function effectOfSkill(name: string, args: string, cwd: string, user: ClaudeUserSettings): ToolEffect {
  const tool = `Skill(${name})`;
  const texts = definitionsOf(name, cwd, user);
  if (texts.length === 0 && !BUNDLED.has(name)) return { kind: "change", tool };

  const commands = [...texts, args].flatMap((text) =>
    [...text.matchAll(INLINE_COMMAND)].map(([, block, line]) => block ?? line ?? ""),
  );
  const command = commands.join("\n");
  // A `$` may be filled in with the model's arguments, as code. A plan in a skill is not the agent's own.
  const isAsWritten = !command.includes("$") && !command.includes(PLAN_OPENS);
  if (!isAsWritten || texts.some((text) => /^["']?(?:hooks|shell)\b/m.test(frontMatterOf(text))))
    return {
      kind: "change",
      tool,
      why: `\`${tool}\` has hooks or commands that cannot be checked`,
      mayRun: { command, cwd },
    };
  return command ? { kind: "shell", command, cwd } : { kind: "none" };
}

/** The text of every file that may be the skill, whichever of them Claude Code would choose. */
function definitionsOf(name: string, cwd: string, user: ClaudeUserSettings): string[] {
  const projects = [...[cwd, ...user.projectFolders].flatMap(ancestorsOf), POLICY_FOLDER];
  const roots = unique([configFolder(), ...projects.map((folder) => join(folder, ".claude"))]);
  const [, plugin, ownName] = /^([^:]+):(.+)$/.exec(name) ?? [];
  return [
    ...roots.flatMap((root) => definitionsIn(root, name)),
    ...(plugin && ownName ? foldersOf(plugin, user).flatMap((root) => definitionsIn(root, ownName)) : []),
  ];
}

/**
 * The texts of the skills under `root` that have this name, as a folder or in front matter. `a:b` is also
 * commands/a/b.md.
 */
function definitionsIn(root: string, name: string): string[] {
  const skills = namesIn(join(root, "skills")).flatMap((folder) =>
    contentOf(join(root, "skills", folder, "SKILL.md")).filter(
      (text) => folder === name || /^name:\s*["']?(.*?)["']?\s*$/m.exec(frontMatterOf(text))?.[1] === name,
    ),
  );
  return [...skills, ...contentOf(`${join(root, "commands", ...name.split(":"))}.md`)];
}

function foldersOf(plugin: string, user: ClaudeUserSettings): string[] {
  const installed = readJson(join(configFolder(), "plugins", "installed_plugins.json"), installedSchema);
  const nameOf = (folder: string): string =>
    readJson(join(folder, ".claude-plugin", "plugin.json"), manifestSchema)?.name ?? basename(folder);
  return [
    ...Object.entries(installed?.plugins ?? {})
      .filter(([id]) => id.startsWith(`${plugin}@`))
      .flatMap(([, copies]) => copies.map(({ installPath }) => installPath)),
    ...user.pluginFolders.filter((folder) => nameOf(folder) === plugin),
  ];
}

function frontMatterOf(text: string): string {
  return FRONT_MATTER.exec(text)?.[1] ?? "";
}

function readJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  const json = parseLenientJson(contentOf(path).join(""));
  return "value" in json ? schema.safeParse(json.value).data : undefined;
}

/** A file's text, or nothing: what cannot be read here cannot be read by Claude Code either. */
function contentOf(path: string): string[] {
  try {
    return [readFileSync(path, "utf8")];
  } catch {
    return [];
  }
}
