// The parts that editing tools have in common, for working out what a call will write.
import { isUtf8 } from "node:buffer";
import type { FileEdit } from "../../intents/edit.ts";

export const BYTE_ORDER_MARK = "\ufeff";

/**
 * An edit of a UTF-8 file that keeps its byte order mark. `rewrite` is given the text after that, or nothing for
 * a new file, and returns nothing if the result is not known.
 */
export function textEdit(file: string, rewrite: (text: string | undefined) => string | undefined): FileEdit {
  return {
    file,
    apply(before) {
      if (before && !isUtf8(before)) return "unknown";
      const edited = rewrite(before?.toString().replace(/^\ufeff/, ""));
      return edited === undefined ? "unknown" : withMarkOf(before, edited);
    },
  };
}

/** The bytes of `text`, with a byte order mark if the file had one before. */
export function withMarkOf(before: Buffer | undefined, text: string): Buffer {
  const needsMark = before?.toString("utf8", 0, 3) === BYTE_ORDER_MARK && !text.startsWith(BYTE_ORDER_MARK);
  return Buffer.from(needsMark ? BYTE_ORDER_MARK + text : text);
}

/**
 * The text with `sought` replaced. Nothing unless it is there exactly, and only once or `all` is set: a tool
 * then fails, or looks for something similar by rules of its own.
 */
export function replaceExactly(
  text: string,
  sought: string,
  replacement: string,
  all = false,
): string | undefined {
  const parts = sought === "" ? [] : text.split(sought);
  return parts.length === 2 || (all && parts.length > 2) ? parts.join(replacement) : undefined;
}
