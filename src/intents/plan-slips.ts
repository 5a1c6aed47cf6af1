// The slips that would leave a plan claiming nothing. Each is mended if its meaning is plain, and else refused.
import type { ValueOrProblem } from "../core/json.ts";
import { nearMiss } from "../core/spelling.ts";
import { nameSet, printable, truncate } from "../core/text.ts";

type Fields = Record<string, unknown>;

const LISTS = ["changes", "removes", "uses"] as const;
type List = (typeof LISTS)[number];

/** Other names for each list, once `bareKey` has been through them. */
const SYNONYMS: Record<List, ReadonlySet<string>> = {
  changes: nameSet(`change changed edit edits edited modify modifies modified modifications write writes touch
    touches touched update updates create creates created add adds new affected affects targets`),
  removes: nameSet("remove removed removals delete deletes deleted deletions"),
  uses: nameSet("use used read reads relieson dependson"),
};

/** What JSON makes of the backslash in `src\new.js`, `src\test.js` and the like. */
const EATEN_BACKSLASH = /(?<!\.\w{1,5})(?<=[\w.])[\b\f\n\r\t][\w/\\-]*\.?\w/;
/** The same in prose, where a new line is only that. */
const EATEN_BACKSLASH_IN_PROSE = /(?<=\w)[\b\f\r\t][\w/\\-]*\.[a-z]{1,5}\b/;
const WINDOWS_ROOT = /^(?:[a-z]:[\\/]|\\\\)/i;
const PATH = /^[^\s:]*[\w*]\.[a-z]{1,5}(?:#\S+)?$/;

export const USE_SLASHES = "write each path with / and no backslash";

/** A plan as it was written, with its keys spelled as the schema has them. */
export function mendSlips(written: Fields): ValueOrProblem<Fields> {
  const fields: Fields = {};
  const strays: string[] = [];
  for (const [key, value] of Object.entries(written)) {
    const meant = nearMiss(key, ["summary", "steps"]) ?? listMeantBy(key);
    if (meant === key) fields[key] = isList(key) ? joined(fields[key], value) : value;
    else if (isList(meant) && holdsTargets(value)) fields[meant] = joined(fields[meant], value);
    else if (meant && !isList(meant) && typeof value !== "number") fields[meant] ??= value;
    else if (meant ? mentionsPath(value) : Array.isArray(value) && value.some(isPath)) strays.push(key);
  }
  const [stray] = strays;
  if (stray !== undefined && !fields.changes && !fields.removes)
    return { problem: `${quoted(stray)} is not read; list files under "changes", "removes" or "uses"` };
  const [problem] = LISTS.flatMap((list) => problemsIn(list, fields[list]));
  return problem ? { problem } : { value: fields };
}

/** The problem with a plan in JSON whose prose has a path that JSON has garbled, if it has one. */
export function garbledProse({ summary, steps }: Fields): string | undefined {
  const line = textsIn([summary, steps].flat()).find((text) => EATEN_BACKSLASH_IN_PROSE.test(text));
  return line && `JSON reads the backslash in ${quoted(line)} as a control character; ${USE_SLASHES}`;
}

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function listMeantBy(key: string): List | undefined {
  const bare = bareKey(key);
  if (bare === "") return /file|path/i.test(key) ? "changes" : undefined;
  // "user" is one slip from "uses", and no slip.
  const meant = nearMiss(bare, ["changes", "removes"]) ?? bare;
  return LISTS.find((list) => list === meant || SYNONYMS[list].has(bare));
}

/** A key without the words that only say that it lists files: `files_to_edit` and `editFiles` are `edit`. */
function bareKey(key: string): string {
  return key
    .toLowerCase()
    .replace(/[\s_-]/g, "")
    .replace(/(?:file|path)+s?(?:to(?!uch))?/, "");
}

function problemsIn(list: List, value: unknown): string[] {
  const entries = [value].flat();
  const targets = textsIn(entries.map((entry) => (isRecord(entry) ? (entry.path ?? entry.file) : entry)));
  // That would read as the empty list, which is a plan to change nothing.
  if (list === "changes" && targets.length > 0 && targets.every((target) => target.trim() === ""))
    return ["changes: every entry is blank; name the files, or write [] to change nothing"];
  return targets.flatMap((target) => {
    if (WINDOWS_ROOT.test(target))
      return `${list}: ${quoted(target)} is a Windows path; write it from the repository's root`;
    return EATEN_BACKSLASH.test(target)
      ? `${list}: JSON reads the backslash in ${quoted(target)} as a control character; ${USE_SLASHES}`
      : [];
  });
}

function joined(earlier: unknown, value: unknown): unknown {
  return earlier && value ? [earlier, value].flat() : (value ?? earlier);
}

function holdsTargets(value: unknown): boolean {
  // `"created": "2031-05-01"` and `"change": "Make it faster"` are remarks.
  if (typeof value === "string") return isPath(value) || /^[^\d\s]\S*$/.test(value);
  const entries = [value].flat();
  const isTarget = (entry: unknown): boolean =>
    typeof (isRecord(entry) ? (entry.path ?? entry.file) : entry) === "string";
  return entries.length > 0 && entries.every(isTarget);
}

function isList(key: string | undefined): key is List {
  return LISTS.some((list) => list === key);
}

function mentionsPath(value: unknown): boolean {
  return (JSON.stringify(value) ?? "").split(/[\s",]/).some(isPath);
}

function isPath(value: unknown): boolean {
  return typeof value === "string" && PATH.test(value);
}

function textsIn(values: unknown[]): string[] {
  return values.filter((value) => typeof value === "string");
}

function quoted(text: string): string {
  return printable(JSON.stringify(truncate(text, 80)));
}
