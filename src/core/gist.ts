import * as z from "zod";
import type { Overlap } from "./collision.ts";

/** What a plan is likely to be about, as opposed to what it names. */
export const gistSchema = z.object({
  /** Best first. A weight is the chance that the work changes the file. */
  files: z.array(z.object({ path: z.string(), weight: z.number() })),
  /** Best first. */
  concepts: z.array(z.string()),
});
export type Gist = z.infer<typeof gistSchema>;

export const EMPTY_GIST: Gist = { files: [], concepts: [] };

export function compareGists(_mine: Gist, _theirs: Gist): Overlap | undefined {
  return undefined;
}

/** Real edits outweigh guesses. */
export function sharpenGist(gist: Gist, editedFiles: string[]): Gist {
  const guesses = gist.files.filter(({ path }) => !editedFiles.includes(path));
  return { ...gist, files: [...editedFiles.map((path) => ({ path, weight: 1 })), ...guesses].slice(0, 10) };
}
