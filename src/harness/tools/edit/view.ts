import { readdirSync } from "node:fs";
import { shellQuote } from "../../../core/text.ts";
import { isFolder } from "../../../system/folders.ts";
import { readFileIfAny } from "./disk.ts";
import { linesOf, numbered, plainCountOf, requireText } from "./lines.ts";
import type { ViewRequest } from "./request.ts";

const MAX_CHARACTERS = 11_800;
const CUT_MARK_ROOM = 50;

/** A file's numbered lines or a folder's entries, as many as fit. */
export function view(file: string, { path, from, to }: ViewRequest): string {
  const listsFolder = isFolder(file);
  const lines = listsFolder ? entriesOf(file) : textLinesOf(file, path);
  if (lines.length === 0) return `${path} is empty.`;
  if (from > lines.length) throw new Error(`${path} has only ${plainCountOf(lines.length, "line")}.`);

  const last = Math.min(to, lines.length);
  const shown: string[] = [];
  let room = MAX_CHARACTERS;
  for (const [index, line] of lines.slice(from - 1, last).entries()) {
    const row = listsFolder ? line : numbered(line, from + index, MAX_CHARACTERS - CUT_MARK_ROOM);
    room -= row.length + 1;
    if (room < 0) break;
    shown.push(row);
  }
  const next = from + shown.length;
  const word = /^[\p{L}\p{N}_./@+-]+$/u.test(path) ? path : shellQuote(path);
  if (next <= last)
    shown.push(`[${plainCountOf(last - next + 1, "more line")}: edit view ${word} ${next}-${last}]`);
  return shown.join("\n");
}

function entriesOf(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
    .sort();
}

function textLinesOf(file: string, path: string): string[] {
  const bytes = readFileIfAny(file, path);
  if (!bytes) throw new Error(`${path} does not exist.`);
  requireText(bytes, path);
  return linesOf(new TextDecoder().decode(bytes));
}
