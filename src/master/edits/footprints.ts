import type { Edit, FileVersion } from "../../intents/change.ts";
import type { Claim } from "../../intents/claim.ts";
import {
  type EditFootprint,
  footprintOfEdit,
  type OutlinedText,
  unreadFootprint,
} from "../../intents/edit-footprint.ts";
import type { PlanContext, Registry } from "../../registry/registry.ts";
import { tagClaims } from "../../registry/tag-claims.ts";
import { readContent } from "../../system/files.ts";

const MAX_OUTLINED_BYTES = 2 * 1024 * 1024;
const CONFLICT_MARKER = /^<{7} /m;

/**
 * Adds an edit's footprint, by reading its two versions. `ifUnreadable` is what to claim of a file whose
 * lines cannot be compared.
 */
export async function withFootprint<E extends Edit>(
  edit: E,
  ifUnreadable: "whole file" | "no symbol",
  registry: Registry,
  context: PlanContext,
): Promise<E & EditFootprint> {
  const { path } = edit;
  const [before, after] = await outlinesOf(edit, registry);
  const action: Claim["action"] = edit.after === null ? "remove" : edit.before === null ? "create" : "change";
  const footprint =
    before === undefined || after === undefined
      ? unreadFootprint(edit, [
          { action, path, seen: true, ...(ifUnreadable === "whole file" && { whole: true }) },
        ])
      : footprintOfEdit(edit, before, after);
  return { ...edit, ...footprint, claims: tagClaims(footprint.claims, context) };
}

/** The outlines of the file before the edit and after it. */
export function outlinesOf(edit: Edit, registry: Registry): Promise<(OutlinedText | null | undefined)[]> {
  return Promise.all([edit.before, edit.after].map((each) => outline(each, edit.path, registry)));
}

/** A version's text and definitions. Null for no file, and nothing if it is unknown, binary or huge. */
async function outline(
  version: FileVersion,
  path: string,
  registry: Registry,
): Promise<OutlinedText | null | undefined> {
  if (version === null) return null;
  const content = version === "unknown" ? version : readContent(version, MAX_OUTLINED_BYTES);
  if (!Buffer.isBuffer(content) || content.includes(0)) return undefined;
  const text = content.toString();
  return { text, definitions: CONFLICT_MARKER.test(text) ? undefined : await registry.outline(path, text) };
}
