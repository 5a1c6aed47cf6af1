// The body of a PEM block, from whichever of its two markers is there. Its lines may be numbered, quoted or in a diff.
import { type SecretSpan, secretsMatching } from "./spans.ts";
import { looksGenerated } from "./values.ts";

const MARKER = /(?:BEGIN|(END)) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
/** The start of a match, which is never inside an escape. */
const START = String.raw`(?<!\\|\\u[\da-fA-F]{0,3})`;
const LINE = new RegExp(String.raw`(?=[A-Za-z\d+/])${START}(?<secret>[A-Za-z\d+/]{20}[A-Za-z\d+/=]*)`, "dg");
const SHORT_LAST_LINE = new RegExp(
  String.raw`${START}(?<secret>[A-Za-z\d+/=]{2,})(?=(?:(?:\\+[rn]|["',+ \r])*\n[^\n]*|(?:\\+[rn]|["',+ ])*-+)$)`,
  "dg",
);
/** Room between two lines for headers, or for the file name that grep prints. */
const MAX_GAP = 120;

export function privateKeys(text: string): SecretSpan[] {
  if (!text.includes("PRIVATE KEY")) return [];
  const markers = [...text.matchAll(MARKER)];
  return [...markers, undefined].flatMap((next, index) => {
    const previous = markers[index - 1];
    const from = previous ? previous.index + previous[0].length : 0;
    const isOpened = previous !== undefined && !previous[1];
    const isClosed = next?.[1] !== undefined;
    if (!isOpened && !isClosed) return [];
    return bodyOf(text.slice(from, next?.index), isOpened, isClosed).map(
      ([start, end]): SecretSpan => [from + start, from + end],
    );
  });
}

function bodyOf(between: string, isOpened: boolean, isClosed: boolean): SecretSpan[] {
  const lines = secretsMatching(between, LINE, (line) => line.length >= 60 || looksGenerated(line));
  const gapBefore = (index: number): number =>
    (lines[index]?.[0] ?? between.length) - (lines[index - 1]?.[1] ?? 0);
  let head = 0;
  while (isOpened && head < lines.length && gapBefore(head) <= MAX_GAP) head++;
  let tail = lines.length;
  while (isClosed && tail > head && gapBefore(tail) <= MAX_GAP) tail--;
  const body = [...lines.slice(0, head), ...lines.slice(tail)];

  const from = body.at(-1)?.[1] ?? 0;
  if (!isClosed || between.length - from > MAX_GAP) return body;
  if (body.length === 0 && !/^\s[\w+/=\s]+-+$/.test(between)) return body;
  const rest = between.slice(from);
  const last = secretsMatching(rest, SHORT_LAST_LINE, () => true);
  return body.concat(last.map(([start, end]): SecretSpan => [from + start, from + end]));
}
