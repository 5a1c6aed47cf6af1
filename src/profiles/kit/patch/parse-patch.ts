// The `*** Begin Patch` format.

const HEREDOC = /^<<(['"]?)EOF\1\r?\n(.*)\n[^\n]*EOF$/s;
const HEADER = /^\*\*\* (Add|Delete|Update) File: (.+)$/s;
const MOVE = "*** Move to: ";
const END_OF_FILE = "*** End of File";

export interface HunkLine {
  /** Kept, removed or added. */
  sign: " " | "-" | "+";
  text: string;
}

export interface PatchHunk {
  /** A line somewhere above the hunk, such as its function's first. */
  below: string | undefined;
  lines: HunkLine[];
  endsFile: boolean;
}

export type Section = { path: string } & (
  | { kind: "add"; content: string }
  | { kind: "delete" }
  | { kind: "update"; moveTo: string | undefined; hunks: PatchHunk[] }
);

interface RawSection {
  verb: string;
  path: string;
  body: string[];
}

/** A patch's sections, or undefined unless all of it is understood. */
export function parsePatch(patch: string): Section[] | undefined {
  const trimmed = patch.trim();
  const lines = (HEREDOC.exec(trimmed)?.[2] ?? trimmed).split(/\r?\n/);
  if (lines[0]?.trim() !== "*** Begin Patch" || lines.at(-1)?.trim() !== "*** End Patch") return undefined;
  const sections = splitAtHeaders(lines.slice(1, -1))?.map(readSection);
  return sections?.length && sections.every((section) => section !== undefined) ? sections : undefined;
}

function splitAtHeaders(lines: string[]): RawSection[] | undefined {
  const sections: RawSection[] = [];
  for (const line of lines) {
    const current = sections.at(-1);
    // Within an update, an indented header is a line of context.
    const [, verb, path] = HEADER.exec(current?.verb === "Update" ? line.trimEnd() : line.trim()) ?? [];
    if (verb && path) sections.push({ verb, path, body: [] });
    else if (current) current.body.push(line);
    else return undefined;
  }
  return sections;
}

function readSection({ verb, path, body }: RawSection): Section | undefined {
  if (verb === "Delete") return body.length === 0 ? { kind: "delete", path } : undefined;
  if (verb === "Add") {
    const content = body.map((line) => `${line.slice(1)}\n`).join("");
    return body.every((line) => line.startsWith("+")) ? { kind: "add", path, content } : undefined;
  }
  const moveTo = body[0]?.startsWith(MOVE) ? body[0].slice(MOVE.length).trimEnd() : undefined;
  const hunks = readHunks(moveTo === undefined ? body : body.slice(1));
  return hunks && { kind: "update", path, moveTo, hunks };
}

function readHunks(body: string[]): PatchHunk[] | undefined {
  const hunks: PatchHunk[] = [];
  for (const line of body) {
    const marker = line.trimEnd();
    const opensHunk = marker === "@@" || marker.startsWith("@@ ");
    // The first hunk needs no `@@`.
    const hunk = (opensHunk ? undefined : hunks.at(-1)) ?? { below: undefined, lines: [], endsFile: false };
    if (hunk !== hunks.at(-1)) hunks.push(hunk);

    const sign = line[0] ?? " ";
    if (opensHunk) hunk.below = marker.slice("@@ ".length) || undefined;
    else if (marker === END_OF_FILE) hunk.endsFile = true;
    else if (hunk.endsFile && marker === "") continue;
    else if (hunk.endsFile || (sign !== " " && sign !== "-" && sign !== "+")) return undefined;
    else hunk.lines.push({ sign, text: line.slice(1) });
  }
  return hunks.length > 0 && hunks.every(({ lines }) => lines.length > 0) ? hunks : undefined;
}
