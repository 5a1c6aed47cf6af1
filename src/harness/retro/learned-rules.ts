// Where rules stand in a skill's Markdown. The text is as it is on disk, with its BOM and line ends.
import { oneLine } from "../../core/text.ts";

const HEADING = "## Learned Rules";
const LINE = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;
const FRONT_MATTER = /^\s*---+[ \t]*[\r\n].*?^(?:---+|\.\.\.)[ \t]*$/ms;
const OWN_HEADING = /^ {0,3}#{1,6}[ \t]+learned[ \t]+rules:?[ \t#]*$/i;
const ANY_HEADING = /^ {0,3}#{1,6}(?:\s|$)/;
const UNDERLINE = /^ {0,3}(?:=+|-{2,})\s*$/;
const RULER = /^ {0,3}([-*_])(?:\s*\1){2,}\s*$/;
const ITEM = /^\s*(?:[-*+]|\d+[.)])\s+/;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?!.*`)|~{3,})/;

interface Line {
  text: string;
  /** The offset of its line end. */
  end: number;
  /** Whether the line is in a code fence or a comment. */
  isQuoted: boolean;
}

export interface Insertion {
  at: number;
  text: string;
}

export function insertionOf(markdown: string, rules: readonly string[]): Insertion {
  const { lines, closer } = readBody(markdown);
  const section = sectionIn(lines);
  // Going in before a line's end, and not after it, keeps a file with no final newline as it is.
  const last = section?.findLast(({ text }) => text.trim() && !RULER.test(text)) ?? lines.at(-1);
  const bullet = section?.findLast(({ text, isQuoted }) => !isQuoted && /^[-*+] /.test(text))?.text[0] ?? "-";
  const followsItem = section && last && !last.isQuoted && ITEM.test(last.text);
  const added = [
    // A fence that is never closed would swallow the rules.
    ...(closer && last?.isQuoted && !lines.slice(lines.indexOf(last)).some((line) => !line.isQuoted)
      ? [closer]
      : []),
    ...(followsItem || !last?.text.trim() ? [] : [""]),
    ...(section ? [] : [HEADING, ""]),
    ...rules.map((rule) => `${bullet} ${rule}`),
  ];
  const at = last?.end ?? markdown.length;
  const newline = /\r\n?|\n/.exec(markdown.slice(at))?.[0] ?? /\r\n?|\n/.exec(markdown)?.[0] ?? "\n";
  return { at, text: added.map((line) => `${newline}${line}`).join("") };
}

/** What a new rule must not repeat: each line, list item and sentence of the instructions. */
export function statementsIn(markdown: string): string[] {
  const lines = readBody(markdown).lines.filter(({ isQuoted }) => !isQuoted);
  const paragraphs = paragraphsOf(lines);
  const sentences = paragraphs.flatMap((paragraph) => paragraph.split(/(?<=[.!?])\s+/));
  return [...lines.map(({ text }) => text.replace(ITEM, "")), ...paragraphs, ...sentences];
}

/** The paragraphs and list items of the instructions, with the learned ones last. */
export function rulesIn(markdown: string): string[] {
  const { lines } = readBody(markdown);
  const learned = new Set(sectionIn(lines));
  return [lines.filter((line) => !learned.has(line)), [...learned]].flatMap(paragraphsOf);
}

function paragraphsOf(lines: Line[]): string[] {
  const prose = lines.map(({ text, isQuoted }) =>
    isQuoted || ANY_HEADING.test(text) || RULER.test(text) ? "" : text.replace(ITEM, "\n").trimEnd(),
  );
  const paragraphs = prose.join("\n").split(/\n{2,}/);
  return paragraphs.map((paragraph) => oneLine(paragraph)).filter(Boolean);
}

/** `closer` would end the fence or comment that is still open at the end, if one is. */
function readBody(markdown: string): { lines: Line[]; closer?: string } {
  const frontMatter = FRONT_MATTER.exec(markdown);
  const start = frontMatter?.index === 0 ? frontMatter[0].length : 0;
  const lines: Line[] = [];
  let closer: string | undefined;
  for (const { 0: whole, index } of markdown.slice(start).matchAll(LINE)) {
    const written = whole.replace(/[\r\n]+$/, "");
    const text = written.replace(/^\uFEFF/, "");
    const opened = closer ?? FENCE.exec(text)?.[1] ?? (/^\s*<!--(?!.*-->)/.test(text) ? "-->" : undefined);
    closer = closer && closes(text, closer) ? undefined : opened;
    lines.push({ text, end: start + index + written.length, isQuoted: opened !== undefined });
  }
  return { lines, closer };
}

function closes(line: string, closer: string): boolean {
  if (closer === "-->") return line.includes(closer);
  return line.trim().startsWith(closer) && new Set(line.trim()).size === 1;
}

/**
 * The lines of the learned rules, from their heading to the next of any level: a rule after that would belong
 * to the subsection.
 */
function sectionIn(lines: Line[]): Line[] | undefined {
  const start = lines.findIndex(({ text, isQuoted }) => !isQuoted && OWN_HEADING.test(text));
  if (start === -1) return undefined;
  const isHeading = ({ text, isQuoted }: Line, index: number): boolean => {
    const isUnderlined = /^\S/.test(text) && !ITEM.test(text) && UNDERLINE.test(lines[index + 1]?.text ?? "");
    return index > start && !isQuoted && (ANY_HEADING.test(text) || isUnderlined);
  };
  const end = lines.findIndex(isHeading);
  return lines.slice(start, end === -1 ? undefined : end);
}
