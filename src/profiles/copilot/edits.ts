// What Copilot CLI's `edit` and `apply_patch` write. Both also match loosely, and the result is then not known.
import { isUtf8 } from "node:buffer";
import { resolve } from "node:path";
import type { FileEdit } from "../../intents/edit.ts";
import { realDestination } from "../../system/paths.ts";
import { editsOfPatch } from "../kit/patch/edits-of-patch.ts";
import { parsePatch, type Section } from "../kit/patch/parse-patch.ts";
import { replaceExactly } from "../kit/text-edits.ts";

/** The new text gets the file's line ends, and whole lines that are deleted take their last end with them. */
export function replacementIn(file: string, sought = "", replacement = ""): FileEdit {
  return {
    file,
    apply(before) {
      const text = before && isUtf8(before) ? before.toString() : "";
      const ending = text.includes("\r\n") ? "\r\n" : "\n";
      const inFile = (part: string): string => part.replace(/\r?\n/g, ending);
      const replaced = inFile(text) === text ? replaceExactly(text, sought, inFile(replacement)) : undefined;
      if (replaced === undefined) return "unknown";
      const deletesLines =
        !replacement && !sought.endsWith("\n") && `\n${text}`.includes(`\n${sought}${ending}`);
      return Buffer.from(deletesLines ? text.replace(sought + ending, "") : replaced);
    },
  };
}

/** A patch's edits, or undefined if it cannot be read. */
export function editsOfCopilotPatch(patch: string, cwd: string): FileEdit[] | undefined {
  const sections = parsePatch(patch) ?? [];
  return editsOfPatch(patch, cwd)?.map(({ file, apply }) => {
    const [section, ...repeats] = sections.filter(({ path }) => realDestination(resolve(cwd, path)) === file);
    return {
      file,
      apply(before) {
        const after = apply(before);
        return after === null || (section && repeats.length === 0 && isPlain(section, before?.toString()))
          ? after
          : "unknown";
      },
    };
  });
}

/** Whether it adds a new file, or its hunks match exactly in one that ends with a single line end. */
function isPlain(section: Section, text: string | undefined): boolean {
  if (section.kind !== "update" || text === undefined) return section.kind === "add" && text === undefined;
  const whole = `\n${text.replaceAll("\r\n", "\n")}`;
  const sought = section.hunks.map(({ lines }) =>
    lines.flatMap(({ sign, text }) => (sign === "+" ? [] : `${text}\n`)).join(""),
  );
  return /[^\n]\n$/.test(whole) && sought.every((lines) => whole.includes(`\n${lines}`));
}
