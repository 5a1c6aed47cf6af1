import { resolve } from "node:path";
import type { RecordedAction } from "../../../session/journal/events.ts";
import { parsePatch } from "./parse-patch.ts";

/** A patch, for the record. One that cannot be read names no file. */
export function patchAction(patch: string, cwd: string): RecordedAction {
  const paths = (parsePatch(patch) ?? []).map(({ path }) => resolve(cwd, path));
  return { kind: "patch", paths, content: patch };
}
