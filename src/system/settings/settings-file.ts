import { existsSync } from "node:fs";
import { TetherError } from "../../core/errors.ts";
import { readTextFile } from "../files.ts";
import type { BranchCheck, SettingsFile } from "./settings-keys.ts";

/** Reads one YAML settings file. A file that is absent or empty, or a key with no value, sets nothing. */
export async function readSettingsFile(
  path: string,
  owner: "repository" | "user" = "repository",
  hasBranch?: BranchCheck,
): Promise<SettingsFile> {
  const text = readTextFile(path);
  const misnamed = path.replace(/\.yaml$/, ".yml");
  if (text === undefined && existsSync(misnamed))
    throw new TetherError(`${misnamed} would be ignored. Rename it to end in .yaml.`);
  return text === undefined
    ? {}
    : (await import("./settings-keys.ts")).parseSettings(text, path, owner, hasBranch);
}
