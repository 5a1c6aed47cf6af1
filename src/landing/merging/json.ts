// Merging JSON by key. The changes are made in the text of `ours`, so that its layout stays.
import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, type ParseError, parse } from "jsonc-parser";
import type { Sides } from "./git-merge.ts";

/** The lists whose order means nothing, or is kept by adding at the end. */
const SETS = new Set(["files", "keywords", "workspaces", "bundleDependencies", "os", "cpu", "exclude"]);

type JsonObject = Record<string, unknown>;

/** A value to set, or undefined to remove the key. A new key goes among `siblings`, the keys of `theirs`. */
interface KeyEdit {
  path: JSONPath;
  value: unknown;
  siblings: string[];
}

/** Undefined if a side is not a JSON object, or both gave one key different values. */
export function mergeJson(contents: Sides<Buffer>): Buffer | undefined {
  const [base, ours, theirs] = [contents.base, contents.ours, contents.theirs].map(parseObject);
  const edits = base && ours && theirs && editsFor({ base, ours, theirs }, []);
  return edits && Buffer.from(edits.reduce(withEdit, contents.ours.toString()));
}

function editsFor(objects: Sides<JsonObject>, parent: JSONPath): KeyEdit[] | undefined {
  const siblings = Object.keys(objects.theirs);
  const edits: KeyEdit[] = [];
  for (const key of new Set([...siblings, ...Object.keys(objects.base)])) {
    const [base, ours, theirs] = [objects.base, objects.ours, objects.theirs].map((object) =>
      Object.hasOwn(object, key) ? object[key] : undefined,
    );
    const path = [...parent, key];
    if (isDeepStrictEqual(theirs, base) || isDeepStrictEqual(theirs, ours)) continue;
    if (isObject(ours) && isObject(theirs)) {
      const within = editsFor({ base: isObject(base) ? base : {}, ours, theirs }, path);
      if (!within) return undefined;
      edits.push(...within);
    } else if (isDeepStrictEqual(ours, base)) edits.push({ path, value: theirs, siblings });
    else {
      const value = mergedSet({ base: base ?? [], ours, theirs });
      if (!value || !SETS.has(key)) return undefined;
      edits.push({ path, value, siblings });
    }
  }
  return edits;
}

function mergedSet({ base, ours, theirs }: Sides<unknown>): unknown[] | undefined {
  if (!Array.isArray(base) || !Array.isArray(ours) || !Array.isArray(theirs)) return undefined;
  if ([...base, ...ours, ...theirs].some((item) => typeof item !== "string")) return undefined;
  const isKept = (item: unknown): boolean =>
    !base.includes(item) || (ours.includes(item) && theirs.includes(item));
  return [...new Set([...ours, ...theirs])].filter(isKept);
}

function withEdit(text: string, { path, value, siblings }: KeyEdit): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0];
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const formattingOptions = indent
    ? { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length, eol }
    : undefined;
  const getInsertionIndex = (keys: string[]): number => placeOf(String(path.at(-1)), keys, siblings);
  return applyEdits(text, modify(text, path, value, { formattingOptions, getInsertionIndex }));
}

/** Where a new key goes: in order if both sides keep their keys sorted, and else after the key that it followed. */
function placeOf(key: string, keys: string[], siblings: string[]): number {
  const isBefore = (one: string, other: string): boolean => one.localeCompare(other, "en") < 0;
  const isSorted = (list: string[]): boolean =>
    list.every((each, at) => !isBefore(list[at + 1] ?? each, each));
  if (isSorted(keys) && isSorted(siblings)) return keys.filter((each) => isBefore(each, key)).length;
  const previous = siblings.slice(0, siblings.indexOf(key)).findLast((each) => keys.includes(each));
  return previous === undefined ? 0 : keys.indexOf(previous) + 1;
}

function parseObject(content: Buffer): JsonObject | undefined {
  const errors: ParseError[] = [];
  const text = content.toString();
  const value: unknown = text === "" ? {} : parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && isObject(value) && content.equals(Buffer.from(text)) ? value : undefined;
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
