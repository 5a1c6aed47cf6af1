// Finds the rules in a model's reply, in whatever form it gave them.
import { type ParseError, parse } from "jsonc-parser";

const REASONING = /^.*<\/think(?:ing)?>|<think(?:ing)?>.*$/gs;
const FENCED = /^[ \t]*(?:```|~~~)[\w-]*[ \t]*\n(.*?)^[ \t]*(?:```|~~~)/ms;
/** At the start of a line or after a label, so that `list[0]` in a rule is not taken for it. */
const JSON_START =
  /(?<=^[ \t]*(?:`+(?:json)?[ \t]*)?)(?:\[\s*["'{\]]|\{\s*["'}])|(?<=^[\p{L} ,']*:[ \t]*)(?:\[\s*["{\]]|\{\s*"rules")/mu;
const MARKER = /^\s*(?:[-*+•]\s+|\(?\d{1,2}[.)]\s+|\**rule\s*#?\d*\**\s*[:.)]\**\s*)+/i;
const NOTHING =
  /^\W*(?:(?:none|nothing|null|n\/a)\W*$|(?:none|nothing) (?:to|new|needed|is|of)\b|(?:there (?:are|is) |i (?:have|see|found|propose) )?no (?:new |further |more |additional )?(?:rules?|lessons?)\b)/i;
const CHATTER =
  /^(?:here(?: is| are|'s)|sure\b|certainly|okay\b|based on|these rules|let me know|hope |sorry|i(?:'m| am| cannot| can't| hope| would| propose| suggest)\b)|:\**$|^#|^[^\p{L}\p{N}]*$|^(?:```|~~~)/iu;
const RULE_KEYS = /^(?:(?:new|learned|proposed)[_ ]?)?rules?[_ ]?\d*$|^(?:text|content)$/i;
const REMARK_KEYS = /reason|why|rationale|explanation|note|comment|error/i;

/** `isCutOff` is for a reply that ran out of room: its last rule may be half of one. */
export function readAnswer(reply: string, isCutOff = false): string[] {
  const text = reply
    .replace(/\r\n?/g, "\n")
    .replace(REASONING, "")
    .replace(/^\uFEFF/, "");
  const rules = fromJson(text) ?? fromLines(isCutOff ? text.replace(/.*$/, "") : text);
  return rules
    .map((rule) => unwrapped(rule.replace(MARKER, "")))
    .filter((rule) => rule && !NOTHING.test(rule));
}

function fromJson(text: string): string[] | undefined {
  const start = JSON_START.exec(text)?.index;
  if (start === undefined) return undefined;
  const json = text.slice(start);
  // As Python would print it.
  if (/^[[{]\s*'/.test(json))
    return [...json.matchAll(/'((?:[^'\\\n]|\\.)*)'(?=\s*[,\]}])/g)].map(([, rule = ""]) =>
      rule.replace(/\\'/g, "'"),
    );
  const errors: ParseError[] = [];
  const value: unknown = parse(json, errors, { allowTrailingComma: true });
  const isWhole = (rule: string): boolean => errors.length === 0 || isClosedString(json, rule);
  return stringsIn(value).filter(isWhole);
}

/** The parser also gives what it can of a broken string, such as the part before a stray quote. */
function isClosedString(json: string, rule: string): boolean {
  const afterEach = json.split(JSON.stringify(rule)).slice(1);
  return afterEach.some((rest) => /^\s*(?:[,\]}]|$)/.test(rest));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  const entries = Object.entries(value).filter(([key]) => !REMARK_KEYS.test(key));
  const named = entries.filter(([key]) => RULE_KEYS.test(key));
  return (named.length > 0 ? named : entries).flatMap(([, each]) => stringsIn(each));
}

function fromLines(text: string): string[] {
  const listed = listItems(text);
  if (listed.length > 0) return listed;
  const lines = (FENCED.exec(text)?.[1] ?? text).split("\n").map((line) => line.trim());
  if (NOTHING.test(lines.find(Boolean) ?? "")) return [];
  return lines.filter((line) => !CHATTER.test(line));
}

/** An indented line carries its item on. An indented item only explains the one above it. */
function listItems(text: string): string[] {
  const lines = text.split("\n");
  const indentOf = (line: string): number => line.length - line.trimStart().length;
  const margin = indentOf(lines.find((line) => MARKER.test(line)) ?? "");
  const items: string[] = [];
  let isOpen = false;
  for (const line of lines) {
    const [isItem, isIndented] = [MARKER.test(line), indentOf(line) > margin];
    if (isItem && !isIndented) items.push(line);
    else if (isOpen && isIndented && !isItem) items.push(`${items.pop()} ${line.trim()}`);
    isOpen = isItem ? !isIndented : isOpen && isIndented;
  }
  return items;
}

function unwrapped(rule: string): string {
  return rule.trim().replace(/^(?:"([^"]*)"|“([^”]*)”|\*\*([^*]*)\*\*),?$/, "$1$2$3");
}
