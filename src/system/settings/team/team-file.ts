// What `tether init` saved for this clone. The token is kept elsewhere.
import { join } from "node:path";
import * as z from "zod";
import { ExitCode, messageOf, TetherError } from "../../../core/errors.ts";
import { readTextFile, writePrivateFile } from "../../files.ts";
import type { Clone } from "../../workspace.ts";
import { developerSchema } from "./developer.ts";

const VERSION = 1;
const START_AGAIN = "Run `tether init --leave` to forget it, then join again.";

/** The team master that the clone joined. Every field applies to this address alone. */
const savedMasterSchema = z.object({
  url: z.string(),
  /** The repository's id at the time. One that changes unnoticed would take the clone out of its teammates' sight. */
  repository: z.string(),
  insecure: z.boolean(),
  ca: z.string().nullable(),
  /** The clone's state folder at the time, by which its token is found even after a move. */
  savedAt: z.string(),
});
const teamFileSchema = z.object({
  developer: developerSchema.nullable(),
  master: savedMasterSchema.nullable(),
});
export type SavedMaster = z.infer<typeof savedMasterSchema>;
export type TeamFile = z.infer<typeof teamFileSchema>;

export const NOTHING_SAVED: TeamFile = { developer: null, master: null };

export function teamFilePath({ stateFolder }: Clone): string {
  return join(stateFolder, "team.json");
}

/** Reads team.json. A file that cannot be read is an error: working alone by mistake would hold nobody. */
export function readTeamFile(clone: Clone): TeamFile {
  const path = teamFilePath(clone);
  try {
    const text = readTextFile(path);
    return text === undefined ? NOTHING_SAVED : parseTeamFile(text, path);
  } catch (error) {
    throw new TetherError(`${messageOf(error)} ${START_AGAIN}`, ExitCode.masterUnreachable);
  }
}

export function writeTeamFile(clone: Clone, file: TeamFile): void {
  writePrivateFile(teamFilePath(clone), `${JSON.stringify({ version: VERSION, ...file }, null, 2)}\n`);
}

function parseTeamFile(text: string, path: string): TeamFile {
  let written: { version?: unknown } | null = null;
  try {
    written = JSON.parse(text);
  } catch {
    // Reported below, with any other damage.
  }
  if (typeof written?.version === "number" && written.version > VERSION)
    throw new Error(`${path} was written by a newer tether, and this one must be upgraded to read it.`);
  const { data: file } = teamFileSchema.safeParse(written);
  if (file && written?.version === VERSION) return file;
  throw new Error(`${path} is damaged, so this clone's team is unknown.`);
}
