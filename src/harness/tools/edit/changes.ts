// From a file's bytes to its new bytes. Pure. Strings here hold one byte in each character, so that
// whatever is not edited stays as it was, in any encoding.
import { listSome, unique } from "../../../core/text.ts";
import { linesOf, plainCountOf, requireText } from "./lines.ts";
import { nearestLines } from "./nearest.ts";
import type { TextReplacement } from "./replacements.ts";
import type { WriteRequest } from "./request.ts";

const BOM = "\xef\xbb\xbf";
const MOST_MATCHES = 100;

export interface NewContent {
  bytes: Buffer;
  summary: string;
}

interface Edited {
  content: string;
  summary: string;
}

/** Gives new text the file's own line ends. */
type Encode = (text: string) => string;

/** The file's content after the request. Throws, with words for the model, if the request does not fit the file. */
export function changeFile(request: WriteRequest, before: Buffer | undefined): NewContent {
  if (request.verb !== "write" && before) requireText(before, request.path);
  const whole = before?.toString("latin1") ?? "";
  const bom = whole.startsWith(BOM) ? BOM : "";
  const isCrlf = whole.split("\r\n").length - 1 > (whole.split("\n").length - 1) / 2;
  const encode: Encode = (text) => bytesOf(isCrlf ? text.replace(/\r?\n/g, "\r\n") : text);

  const { content, summary } = edit(request, before && whole.slice(bom.length), encode);
  const bringsItsBom = request.verb === "write" && content.startsWith(BOM);
  return { bytes: Buffer.from(bringsItsBom ? content : bom + content, "latin1"), summary };
}

function edit(request: WriteRequest, content: string | undefined, encode: Encode): Edited {
  const { path } = request;
  if (request.verb === "replace") {
    if (content === undefined) throw new Error(`${path} does not exist. Create it with edit write.`);
    return replaceAll(content, request.replacements, encode, path);
  }
  const size = plainCountOf(linesOf(request.text).length, "line");
  if (request.verb === "write")
    return {
      content: encode(request.text),
      summary: `${content === undefined ? "Created" : "Overwrote"} ${path} (${size}).`,
    };

  const lines = linesOf(content ?? "");
  const line = request.verb === "insert" ? request.line : lines.length;
  if (line > lines.length)
    throw new Error(
      `${path} ${content === undefined ? "does not exist" : `has only ${plainCountOf(lines.length, "line")}`}.`,
    );
  const ended = (text: string): string => (text === "" || text.endsWith("\n") ? text : text + encode("\n"));
  return {
    content: ended(lines.slice(0, line).join("")) + ended(encode(request.text)) + lines.slice(line).join(""),
    summary: `Added ${size} to ${path} ${line === 0 ? "at the top" : `after line ${line}`}.`,
  };
}

function replaceAll(original: string, replacements: TextReplacement[], encode: Encode, path: string): Edited {
  let content = original;
  const lines = replacements.map(({ old, replacement }, index) => {
    const subject = replacements.length > 1 ? `SEARCH block ${index + 1}` : "The OLD text";
    const { start, end, line } = findOnce(
      content,
      old,
      (fault) => new Error(`Nothing changed. ${subject} ${fault}`),
    );
    const [head, tail] = [content.slice(0, start), content.slice(end)];
    const dropsLines = replacement === null && (head === "" || head.endsWith("\n")) && !old.endsWith("\n");
    content = head + encode(replacement ?? "") + (dropsLines ? tail.replace(/^\r?\n/, "") : tail);
    return String(line);
  });
  if (content === original) throw new Error("Nothing changed. The NEW text is the same as the OLD.");
  return { content, summary: `Replaced the text at ${lineList(lines)} of ${path}.` };
}

/** Finds the one match of `old`, or throws. LF and CRLF match each other. */
function findOnce(
  content: string,
  old: string,
  failure: (fault: string) => Error,
): { start: number; end: number; line: number } {
  const plain = content.replaceAll("\r\n", "\n");
  const wanted = bytesOf(old).replaceAll("\r\n", "\n");
  const matches: { at: number; line: number }[] = [];
  for (
    let at = plain.indexOf(wanted);
    at !== -1 && matches.length < MOST_MATCHES;
    at = plain.indexOf(wanted, at + 1)
  ) {
    const previous = matches.at(-1) ?? { at: 0, line: 1 };
    matches.push({ at, line: previous.line + plain.slice(previous.at, at).split("\n").length - 1 });
  }
  const [match, ...others] = matches;
  if (!match) throw failure(`was not found. ${nearestLines(Buffer.from(plain, "latin1").toString(), old)}`);
  if (others.length > 0) {
    const times = `${matches.length}${matches.length === MOST_MATCHES ? " or more" : ""} times`;
    const where = lineList(matches.map(({ line }) => String(line)));
    throw failure(`occurs ${times}, at ${where}. Add nearby text to make it unique.`);
  }
  return {
    start: withReturns(content, match.at),
    end: withReturns(content, match.at + wanted.length),
    line: match.line,
  };
}

/** Where `content` has the place that is `offset` once CRLF is LF. */
function withReturns(content: string, offset: number): number {
  let place = offset;
  for (let at = content.indexOf("\r\n"); at !== -1 && at < place; at = content.indexOf("\r\n", at + 2))
    place++;
  return place;
}

function lineList(lines: string[]): string {
  const distinct = unique(lines);
  return `${distinct.length > 1 ? "lines" : "line"} ${listSome(distinct, 8)}`;
}

function bytesOf(text: string): string {
  return Buffer.from(text).toString("latin1");
}
