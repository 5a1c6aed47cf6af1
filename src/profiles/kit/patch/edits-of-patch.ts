// What an `apply_patch` call will write. The tests compare this with Codex's own, byte for byte.
import { resolve } from "node:path";
import type { FileEdit } from "../../../intents/edit.ts";
import { type Content, readContent } from "../../../system/files.ts";
import { realDestination, realEntry } from "../../../system/paths.ts";
import { applyHunks } from "./apply-hunks.ts";
import { parsePatch } from "./parse-patch.ts";

const MAX_MOVED_BYTES = 32 * 1024 * 1024;

type Rewrite = (before: Content) => Content;

/** A patch's edits: one for each file, however often the patch names it. Undefined if the patch cannot be read. */
export function editsOfPatch(patch: string, cwd: string): FileEdit[] | undefined {
  const sections = parsePatch(patch);
  if (!sections) return undefined;

  const rewrites = new Map<string, Rewrite>();
  for (const section of sections) {
    const path = resolve(cwd, section.path);
    const file = realDestination(path);
    if (section.kind === "add") rewrites.set(file, () => Buffer.from(section.content));
    else if (section.kind === "delete") rewrites.set(realEntry(path), () => null);
    else {
      const earlier = rewrites.get(file) ?? ((before: Content) => before);
      const update: Rewrite = (before) => applyHunks(earlier(before), section.hunks);
      if (section.moveTo === undefined) rewrites.set(file, update);
      else {
        // An edit is given only its own file, so the destination's has to look at the source.
        const destination = realDestination(resolve(cwd, section.moveTo));
        rewrites.set(destination, () => update(readContent(file, MAX_MOVED_BYTES)));
        rewrites.set(realEntry(path), destination === file ? () => "unknown" : () => null);
      }
    }
  }
  return [...rewrites].map(([file, rewrite]) => ({ file, apply: (before) => rewrite(before ?? null) }));
}
