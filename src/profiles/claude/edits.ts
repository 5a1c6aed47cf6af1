// What Claude Code's editing tools will write. The tests compare this with the real program, byte for byte.
import { isUtf8 } from "node:buffer";
import * as z from "zod";
import type { FileEdit } from "../../intents/edit.ts";
import { BYTE_ORDER_MARK, replaceExactly } from "../kit/text-edits.ts";
import { withLineEndsOf } from "./line-ends.ts";

/** What can come before an opening quote. */
const BEFORE_OPENING_QUOTE = /^[ \t\n\r([{—–]?$/;

const BINARY_SAMPLE_BYTES = 8192;

const writeSchema = z.object({ content: z.string() });
const editSchema = z.object({
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().default(false),
});
type Replacement = z.infer<typeof editSchema>;

interface TextFile {
  encoding: "utf8" | "utf16le";
  /** The byte order mark, or nothing. */
  mark: string;
  text: string;
}

/**
 * The edit that a call makes, from its `input` in the PreToolUse hook. A call that Claude Code would reject
 * gives "unknown".
 */
export function editOf(tool: string, input: unknown, file: string): FileEdit {
  const write = tool === "Write" ? writeSchema.safeParse(input).data : undefined;
  const edit = tool === "Edit" ? editSchema.safeParse(input).data : undefined;
  return {
    file,
    apply(before) {
      const current = decode(before ?? Buffer.alloc(0));
      if (current && write) return applyWrite(current, write.content);
      if (current && edit) return applyEdit(current, edit);
      return "unknown";
    },
  };
}

/** A file as text, or undefined if the tools refuse to touch it. */
function decode(bytes: Buffer): TextFile | undefined {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8";
  const isText =
    encoding === "utf16le"
      ? bytes.length % 2 === 0
      : isUtf8(bytes) && !bytes.subarray(0, BINARY_SAMPLE_BYTES).includes(0);
  if (!isText) return undefined;
  const text = bytes.toString(encoding);
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  return { encoding, mark, text: text.slice(mark.length) };
}

/** Write keeps the file's encoding and mark, but not its line ends. */
function applyWrite({ encoding, mark }: TextFile, content: string): Buffer {
  const needsMark = content !== "" && !content.startsWith(BYTE_ORDER_MARK);
  return Buffer.from(needsMark ? mark + content : content, encoding);
}

function applyEdit({ encoding, mark, text }: TextFile, edit: Replacement): Buffer | "unknown" {
  const plain = text.replaceAll("\r\n", "\n");
  const edited = replaceIn(plain, edit);
  if (edited === undefined || edited === plain) return "unknown";
  return Buffer.from(mark + withLineEndsOf(text, edited), encoding);
}

function replaceIn(text: string, { old_string, new_string, replace_all }: Replacement): string | undefined {
  if (old_string === "") return text.trim() === "" ? new_string : undefined;
  const found = findIgnoringQuoteStyle(text, old_string);
  if (found === undefined || (!replace_all && text.split(found).length > 2)) return undefined;

  const replacement = found === old_string ? new_string : withQuoteStyleOf(found, new_string);
  // Deleting the end of a line deletes its newline too.
  const takesNewline = replacement === "" && !found.endsWith("\n") && text.includes(`${found}\n`);
  return replaceExactly(text, takesNewline ? `${found}\n` : found, replacement, replace_all);
}

/** The stretch of `text` that `wanted` matches. Edit lets straight quotes match curly ones, but prefers an exact match. */
function findIgnoringQuoteStyle(text: string, wanted: string): string | undefined {
  if (text.includes(wanted)) return wanted;
  const start = straighten(text).indexOf(straighten(wanted));
  return start === -1 ? undefined : text.slice(start, start + wanted.length);
}

/** The replacement, with its quotes curled if those that it replaces were. */
function withQuoteStyleOf(found: string, replacement: string): string {
  const doubled = /[“”]/.test(found) ? curl(replacement, '"', "“", "”") : replacement;
  return /[‘’]/.test(found) ? curl(doubled, "'", "‘", "’") : doubled;
}

function straighten(text: string): string {
  return text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
}

function curl(text: string, straight: string, opening: string, closing: string): string {
  return text.replaceAll(straight, (_, index: number) =>
    BEFORE_OPENING_QUOTE.test(text[index - 1] ?? "") ? opening : closing,
  );
}
