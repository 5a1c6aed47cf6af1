// What pi's `write` and `edit` will write, and where. The tests compare this with the real program, byte for byte.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import type { FileEdit } from "../../intents/edit.ts";
import { textEdit } from "../kit/text-edits.ts";
import type { ToolUse } from "../kit/tool-table.ts";
import { textIn } from "../kit/tools.ts";

const UNICODE_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

const editSchema = z.object({
  edits: z.array(z.object({ oldText: z.string().min(1), newText: z.string() })),
});
type Replacement = z.infer<typeof editSchema>["edits"][number];

export function editOfWrite({ input }: ToolUse, file: string): FileEdit {
  const content = textIn(input, "content");
  return { file, apply: () => (content === undefined ? "unknown" : Buffer.from(content)) };
}

/** A call that pi would reject or match only loosely gives "unknown", as does a file with mixed line ends. */
export function editOfReplacements({ input }: ToolUse, file: string): FileEdit {
  const edits = editSchema.safeParse(input).data?.edits;
  return textEdit(file, (text) => {
    if (!edits || text === undefined) return undefined;
    const lineEnd = text.includes("\r") ? "\r\n" : "\n";
    const plain = withLineFeeds(text);
    if (plain.replaceAll("\n", lineEnd) !== text) return undefined;
    return replaceTogether(plain, edits)?.replaceAll("\n", lineEnd);
  });
}

export function expandPath(path: string): string {
  if (path.startsWith("file:///") && URL.canParse(path) && !/%2f|%(?![\da-f]{2})/i.test(path))
    return fileURLToPath(path);
  return path.replace(/^~(?=\/|$)/, homedir);
}

/** The file that `edit` takes. If there is none of that name, it tries the ways in which macOS may have spelled it. */
export function existingSpelling(path: string, cwd: string): string {
  const spellings = [path, path.replace(UNICODE_SPACES, " ")].flatMap((each) => {
    const forms = [each, each.normalize("NFD")];
    const curled = forms.map((form) => form.replaceAll("'", "\u2019"));
    return [each, each.replace(/ (AM|PM)\./gi, "\u202f$1."), ...forms, ...curled];
  });
  return spellings.find((each) => existsSync(resolve(cwd, each))) ?? path;
}

/** Each replacement is matched in the text as it was, where it must be found once and overlap no other. */
function replaceTogether(text: string, edits: Replacement[]): string | undefined {
  const matches = edits
    .map(({ oldText, newText }) => ({ sought: withLineFeeds(oldText), replacement: withLineFeeds(newText) }))
    .map((edit) => ({ ...edit, start: text.indexOf(edit.sought) }))
    .sort((one, other) => one.start - other.start);
  let edited = "";
  let end = 0;
  for (const { sought, replacement, start } of matches) {
    if (start < end || text.includes(sought, start + sought.length)) return undefined;
    edited += text.slice(end, start) + replacement;
    end = start + sought.length;
  }
  return edited + text.slice(end);
}

function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
