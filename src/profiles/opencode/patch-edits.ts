// OpenCode reads `apply_patch` a little differently from the shared reader. Where that could change the
// result, the files are still known, but not what they will hold.
import { resolve } from "node:path";
import type { FileEdit } from "../../intents/edit.ts";
import { realDestination } from "../../system/paths.ts";
import { editsOfPatch } from "../kit/patch/edits-of-patch.ts";
import { parsePatch, type Section } from "../kit/patch/parse-patch.ts";

/**
 * Patches that OpenCode reads differently: it keeps CRs, and drops a first hunk with no `@@` and any after
 * `*** End of File`.
 */
const READ_DIFFERENTLY = /\r|^\*\*\* (?:End of File|(?:Update File|Move to): .*\n(?!@@|\*\*\* Move))/m;

/** A patch's edits, or undefined if it cannot be read. */
export function editsOfOpenCodePatch(patchText: string, cwd: string): FileEdit[] | undefined {
  // OpenCode passes over blank lines, and over this marker.
  const patch = patchText.replace(/\n+/g, "\n").replace(/^\*\*\* End of File\n(?=\*\*\*)/gm, "");
  const sections = parsePatch(patch);
  if (!sections?.length) return undefined;
  const filesOf = (section: Section): string[] =>
    [section.path, ...(section.kind === "update" && section.moveTo ? [section.moveTo] : [])].map((path) =>
      realDestination(resolve(cwd, path)),
    );

  return editsOfPatch(patch, cwd)?.map(({ file, apply }) => {
    const [section, ...repeats] = sections.filter((each) => filesOf(each).includes(file));
    return {
      file,
      apply(before) {
        // Of two sections on one file, the second does not build on the first.
        if (READ_DIFFERENTLY.test(patch) || repeats.length > 0) return "unknown";
        const after = apply(before);
        return Buffer.isBuffer(after) && section && !isAlike(section, after.toString()) ? "unknown" : after;
      },
    };
  });
}

/**
 * Whether OpenCode would write this result too. It writes a hunk's lines as the patch spells them, even those
 * of context, and ends them with LF.
 */
function isAlike(section: Section, result: string): boolean {
  if (section.kind !== "update") return section.kind === "add" && !result.endsWith("\n\n") && result !== "\n";
  const written = section.hunks.map(({ lines }) =>
    lines.flatMap(({ sign, text }) => (sign === "-" ? [] : `${text}\n`)).join(""),
  );
  return (
    !/\r|^\ufeff|(?:^|\n)\n$/.test(result) && written.every((lines) => `\n${result}`.includes(`\n${lines}`))
  );
}
