import { isUtf8 } from "node:buffer";
import type { Content } from "../../../system/files.ts";
import { type FindLines, lineFinder } from "./find-lines.ts";
import type { HunkLine, PatchHunk } from "./parse-patch.ts";

interface Placed {
  start: number;
  lines: HunkLine[];
}

/**
 * The file after its hunks, or "unknown" if one does not fit. Kept lines keep their own text and ending;
 * added ones end as the file's first does.
 */
export function applyHunks(before: Content, hunks: PatchHunk[]): Content {
  if (!Buffer.isBuffer(before) || !isUtf8(before)) return "unknown";
  const text = before.toString();
  // Whether a lone CR ends a line depends on the agent and its version.
  if (/\r(?!\n)/.test(text)) return "unknown";
  const ending = /\r?\n/.exec(text)?.[0] ?? "\n";
  const original = (text === "" || text.endsWith("\n") ? text : text + ending).match(/[^\n]*\n/g) ?? [];
  const find = lineFinder(original.map((line) => line.replace(/\r?\n$/, "")));

  const pieces: string[] = [];
  const appended: string[] = [];
  let copied = 0;
  let searchFrom = 0;
  for (const hunk of hunks) {
    if (hunk.below !== undefined) {
      const landmark = find([hunk.below], searchFrom);
      if (landmark === undefined) return "unknown";
      searchFrom = landmark + 1;
    }
    // A hunk with nothing to match goes to the end of the file, whatever its `@@` says.
    if (hunk.lines.every(({ sign }) => sign === "+")) {
      appended.push(hunk.lines.map((line) => line.text + ending).join(""));
      continue;
    }
    const placed = place(hunk, find, searchFrom, original.length);
    if (!placed) return "unknown";
    pieces.push(original.slice(copied, placed.start).join(""));
    copied = placed.start;
    let keptUpTo = copied;
    for (const line of placed.lines) {
      // What earlier hunks added at the end stays ahead of what this one adds there.
      if (keptUpTo === original.length) pieces.push(appended.splice(0).join(""));
      if (line.sign === " ") pieces.push(original[copied] ?? "");
      if (line.sign === "+") pieces.push(line.text + ending);
      else copied++;
      if (line.sign === " ") keptUpTo = copied;
    }
    searchFrom = copied;
  }
  return Buffer.from([...pieces, ...original.slice(copied), ...appended].join(""));
}

function place(
  { lines, endsFile }: PatchHunk,
  find: FindLines,
  from: number,
  end: number,
): Placed | undefined {
  for (const candidate of [lines, withoutFinalBlank(lines)]) {
    const wanted = candidate.filter(({ sign }) => sign !== "+").map(({ text }) => text);
    const earliest = endsFile && wanted.length > 0 ? Math.max(from, end - wanted.length) : from;
    const start = find(wanted, earliest);
    if (start !== undefined) return { start, lines: candidate };
  }
  return undefined;
}

/** Models write the file's last newline as a blank line, on the old side of a hunk and on the new. */
function withoutFinalBlank(lines: HunkLine[]): HunkLine[] {
  const lastOld = lines.findLast(({ sign }) => sign !== "+");
  const lastNew = lines.findLast(({ sign }) => sign !== "-");
  if (lastOld?.text !== "") return lines;
  return lines.flatMap((line): HunkLine[] => {
    const isOld = line.sign !== "+" && line !== lastOld;
    const isNew = line.sign !== "-" && !(line === lastNew && line.text === "");
    if (!isOld && !isNew) return [];
    return [{ sign: isOld && isNew ? " " : isOld ? "-" : "+", text: line.text }];
  });
}
