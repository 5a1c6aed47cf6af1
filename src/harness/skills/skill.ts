// Instructions for a session, with the model, tools and gates that suit them.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { TetherError } from "../../core/errors.ts";
import { nearMiss } from "../../core/spelling.ts";
import { listSome, unique } from "../../core/text.ts";
import { readTextFile } from "../../system/files.ts";
import { isFolder } from "../../system/folders.ts";
import { userConfigFolder } from "../../system/paths.ts";
import { textField } from "../../system/settings/yaml/fields.ts";
import { checkWritten, mapping, quotable, writtenInCode } from "../../system/settings/yaml/written.ts";
import { findWorkspace, type Workspace } from "../../system/workspace.ts";
import { FRONT_MATTER, parseSkillFile } from "./skill-file.ts";

export const SKILL_FILE = "SKILL.md";

export interface SkillOptions {
  name: string;
  instructions: string;
  description?: string;
  model?: string;
  tools?: string[];
  verify?: string | string[];
  /** The skill's Markdown file. */
  path?: string;
  /** A folder of executables for the session's PATH. */
  bin?: string;
}

const optionsSchema = mapping({
  ...FRONT_MATTER,
  name: textField("a name"),
  instructions: z.string("expected text"),
  path: z.string("expected a path").optional(),
  bin: z.string("expected a path").optional(),
});

export class Skill {
  readonly name: string;
  readonly description: string;
  readonly instructions: string;
  readonly model?: string;
  readonly tools?: string[];
  readonly verify: string[];
  readonly path?: string;
  readonly bin?: string;

  constructor(options: SkillOptions) {
    const checked = checkWritten(writtenInCode(options, "skill"), optionsSchema);
    this.name = checked.name;
    this.description = checked.description ?? "";
    this.instructions = checked.instructions;
    this.model = checked.model;
    this.tools = checked.tools;
    this.verify = checked.verify ?? [];
    this.path = checked.path;
    this.bin = checked.bin;
  }

  /** Finds a skill as `tether run --skill` would in `cwd`. */
  static async load(nameOrPath: string, { cwd = process.cwd() }: { cwd?: string } = {}): Promise<Skill> {
    return findSkill(nameOrPath, skillFolders(await findWorkspace(cwd), cwd), cwd);
  }
}

/** The `skills` folders, nearest first. */
export function skillFolders({ worktree }: Pick<Workspace, "worktree">, cwd: string): string[] {
  return unique([cwd, worktree, userConfigFolder()].map((folder) => resolve(folder, "skills")));
}

/** Loads a skill. A name is looked for in `folders`. A path, to the file or its folder, starts at `cwd`. */
export async function findSkill(
  nameOrPath: string,
  folders: string[],
  cwd: string = process.cwd(),
): Promise<Skill> {
  const isPath = /\/|\.md$/i.test(nameOrPath);
  const given = resolve(cwd, nameOrPath);
  const paths = isPath
    ? [isFolder(given) ? join(given, SKILL_FILE) : given]
    : folders.flatMap((folder) => [join(folder, nameOrPath, SKILL_FILE), join(folder, `${nameOrPath}.md`)]);
  for (const path of paths) {
    const text = readTextFile(path);
    if (text === undefined) continue;
    const home = basename(path) === SKILL_FILE ? dirname(path) : path.replace(/\.md$/i, "");
    const bin = isFolder(join(home, "bin")) ? join(home, "bin") : undefined;
    return new Skill({ name: basename(home), ...(await parseSkillFile(text, path)), path, bin });
  }
  throw new TetherError(
    isPath ? `unknown skill: there is no file ${paths[0]}.` : unknownSkill(nameOrPath, folders),
  );
}

function unknownSkill(name: string, folders: string[]): string {
  const existing = unique(folders.flatMap(skillsIn)).sort();
  const meant = nearMiss(name, existing);
  const shown = quotable(name);
  return [
    `unknown skill "${shown}"${meant ? ` (did you mean "${meant}"?)` : ""}`,
    `there is no ${shown}/${SKILL_FILE} or ${shown}.md in ${folders.join(" or ")}`,
    existing.length > 0 ? `the skills are ${listSome(existing, 20)}.` : "there are no skills there yet.",
  ].join("; ");
}

function skillsIn(folder: string): string[] {
  return (isFolder(folder) ? readdirSync(folder) : [])
    .filter((entry) => entry.endsWith(".md") || existsSync(join(folder, entry, SKILL_FILE)))
    .map((entry) => entry.replace(/\.md$/, ""));
}
