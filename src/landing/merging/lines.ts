// Merging a file to which everyone adds lines, such as a changelog.
import { writeFileSync } from "node:fs";
import { diffArrays } from "diff";
import type { Repository } from "../git/repository.ts";
import type { Sides } from "./git-merge.ts";

/** Long enough that no heading's underline is taken for a marker. */
const MARKER_SIZE = 197;
const CONFLICT = new RegExp(
  ["<", "\\|", "=", ">"].map((sign) => `^${sign}{${MARKER_SIZE}}[^\\n]*\\n`).join("([^]*?)"),
  "gm",
);
const MOST_CONFLICTS = 127;

/** The merge in which each conflict has the lines of both sides. Undefined for a binary file. */
export async function keepBothSides(contents: Sides<Buffer>, repo: Repository): Promise<Buffer | undefined> {
  const files = [contents.ours, contents.base, contents.theirs].map((content) => {
    const file = repo.newPath();
    writeFileSync(file, content);
    return file;
  });
  const args = ["merge-file", "--stdout", "--diff3", `--marker-size=${MARKER_SIZE}`, ...files];
  const { code, stdout } = await repo.run(args, { encoding: "latin1" });
  if (code === null || code > MOST_CONFLICTS) return undefined;
  const text = stdout.replace(CONFLICT, (_, ours, base, theirs) => bothSides({ base, ours, theirs }));
  return Buffer.from(text, "latin1");
}

/** Both sides of one conflict. What both added is there once, and what either removed is gone. */
function bothSides(texts: Sides): string {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n/g) ?? [];
  const base = new Set(linesOf(texts.base).filter(hasText));
  const [ours, theirs] = [linesOf(texts.ours), linesOf(texts.theirs)];
  const isRemoved = (line: string): boolean =>
    base.has(line) && !(ours.includes(line) && theirs.includes(line));
  // Two new sections have blank lines and subheadings in common, and must not be woven together by them.
  const [ourFirst = "", theirFirst = ""] = [ours.find(hasText), theirs.find(hasText)];
  const areTwoSections =
    base.size === 0 && ourFirst.startsWith("#") && !ours.includes(theirFirst) && !theirs.includes(ourFirst);
  const lines = areTwoSections
    ? [...ours, ...theirs]
    : diffArrays(ours, theirs).flatMap(({ value }) => value);
  return lines.filter((line) => !isRemoved(line)).join("");
}

function hasText(line: string): boolean {
  return line.trim() !== "";
}
