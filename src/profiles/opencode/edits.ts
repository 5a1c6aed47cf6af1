// What OpenCode's `write` and `edit` will write, before any formatter. The tests compare this with the real
// program, byte for byte.
import * as z from "zod";
import type { FileEdit } from "../../intents/edit.ts";
import { textEdit, withMarkOf } from "../kit/text-edits.ts";
import type { ToolUse } from "../kit/tool-table.ts";

const writeSchema = z.object({ content: z.string() });
const editSchema = z.object({
  oldString: z.string(),
  newString: z.string(),
  replaceAll: z.boolean().default(false),
});
type Replacement = z.infer<typeof editSchema>;

export function editOfWrite({ input }: ToolUse, file: string): FileEdit {
  const write = writeSchema.safeParse(input).data;
  return { file, apply: (before) => (write ? withMarkOf(before, write.content) : "unknown") };
}

/** A call that OpenCode would reject, or match only by similarity, gives "unknown". */
export function editOfReplacement({ input }: ToolUse, file: string): FileEdit {
  const edit = editSchema.safeParse(input).data;
  return textEdit(file, (text) => {
    if (!edit) return undefined;
    if (text !== undefined) return replaceIn(text, edit);
    return edit.oldString === "" && edit.newString !== "" ? edit.newString : undefined;
  });
}

function replaceIn(text: string, { oldString, newString, replaceAll }: Replacement): string | undefined {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const sought = oldString.replace(/\r?\n/g, lineEnd);
  const replacement = newString.replace(/\r?\n/g, lineEnd);
  if (sought === "" || sought === replacement) return undefined;

  const candidates = [sought, ...sameButForIndentation(text, sought)].filter((each) => text.includes(each));
  const found = replaceAll
    ? candidates[0]
    : candidates.find((each) => text.indexOf(each) === text.lastIndexOf(each));
  // OpenCode refuses a match that is far longer than what was sought.
  if (!found || candidates.some(({ length }) => length > sought.length + 500)) return undefined;
  // As in OpenCode, `$&` and the like are expanded only when replacing all.
  return replaceAll ? text.replaceAll(found, replacement) : text.replace(found, () => replacement);
}

/** Runs of whole lines that differ from `sought` only in the space at their ends. */
function sameButForIndentation(text: string, sought: string): string[] {
  const lines = text.split("\n");
  const wanted = sought
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => line.trim());
  return lines.flatMap((_, first) =>
    wanted.every((line, offset) => lines[first + offset]?.trim() === line)
      ? [lines.slice(first, first + wanted.length).join("\n")]
      : [],
  );
}
