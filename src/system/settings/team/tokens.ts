// Team tokens, saved with the user's config: a clone gets copied, archived and mounted into containers.
import { createHash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ExitCode, messageOf, TetherError } from "../../../core/errors.ts";
import { readTextFile, writePrivateFile } from "../../files.ts";
import { userConfigFolder } from "../../paths.ts";
import type { Clone } from "../../workspace.ts";
import { trimPasted } from "./pasted.ts";
import type { SavedMaster } from "./team-file.ts";

export function tokenFolder(configFolder: string = userConfigFolder()): string {
  return join(configFolder, "tokens");
}

/** The token in a pasted text; undefined for a blank. The text is never repeated in an error. */
export function parseToken(text: string, source: string): string | undefined {
  const token = trimPasted(text);
  if (/^[!-~]{0,512}$/.test(token)) return token || undefined;
  throw new TetherError(
    `${source} is not a token: expected the one word that \`tether team token add\` printed. Copy it again.`,
    ExitCode.refused,
  );
}

export function tokenVariable(text: string | undefined = process.env.TETHER_TOKEN): string | undefined {
  return parseToken(text ?? "", "TETHER_TOKEN");
}

export function savedToken(master: SavedMaster): string | undefined {
  const path = tokenPath(master);
  try {
    return parseToken(readTextFile(path) ?? "", path);
  } catch (error) {
    throw new TetherError(messageOf(error), ExitCode.refused);
  }
}

export function saveToken(master: SavedMaster, token: string): void {
  writePrivateFile(tokenPath(master), `${token}\n`);
}

/** Removes the clone's tokens, for every address that it has joined. */
export function forgetTokens(clone: Clone, master: SavedMaster | null): void {
  rmSync(join(tokenFolder(), hashOf(tokenOwner(clone, master))), { recursive: true, force: true });
}

/** The folder that a clone's tokens are filed under. One that was moved keeps its own; a copy starts anew. */
export function tokenOwner({ stateFolder }: Clone, master: SavedMaster | null): string {
  return master && !existsSync(master.savedAt) ? master.savedAt : stateFolder;
}

/** A token's file. The address is part of its name, so that no change to a clone can send the token elsewhere. */
function tokenPath({ url, savedAt }: SavedMaster): string {
  return join(tokenFolder(), hashOf(savedAt), hashOf(url));
}

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
