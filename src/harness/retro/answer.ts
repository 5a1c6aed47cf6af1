// Finds the rules in a model's reply, in whatever form it gave them.
import { type ParseError, parse } from "jsonc-parser";

const REASONING = /^.*<\/think(?:ing)?>|<think(?:ing)?>.*$/gs;
const FENCED = /^[ \t]*(?:```|~~~)[\w-]*[ \t]*\n(.*?)^[ \t]*(?:```|~~~)/ms;
/** Where JSON begins: at the start of a line or after a label, so that `list[0]` in a rule is not taken for it. */
const JSON_START =
  /(?<=^[ \t]*(?:`+(?:json)?[ \t]*)?)(?:\[\s*["'{\]]|\{\s*["'}])|(?<=^(?:.*\brules?\b[^:\n]*|\w+):[ \t]*)(?:\[\s*["{\]]|\{\s*")/im;
const EMPTY_JSON = /\[\s*\]|\{\s*\}|:\s*null\b/;
const MISSING_COMMA = /(?<=["}\]])[ \t]*\n\s*(?=["{[])/g;
const SINGLE_QUOTED = /'((?:[^'\\\n]|\\.)*)'(?=\s*[,\]}])/g;
const MARKER = /^\s*(?:[-*+•]\s+|\(?\d{1,2}[.)]\s+|\**rule\s*#?\d*\**\s*[:.)]\**\s*)+/i;
const NOTHING =
  /^\W*(?:(?:none|nothing|null|n\/a)\W*$|(?:none|nothing) (?:to|new|needed|is|of)\b|(?:(?:there (?:are|is) |i (?:have|see|found|propose) )?no|i (?:\w+ not|\w+n't|cannot) \w+ (?:of )?any) (?:new |further |more |additional )?(?:rules?|lessons?)\b)/i;
const CHATTER =
  /^(?:here(?: is| are|'s)|sure\b|certainly|okay\b|based on|these rules|let me know|hope |sorry|i[ '])|:\**$|^#|^[^\p{L}\p{N}]*$|^(?:```|~~~)/iu;
/** All up to a "Rules" heading, which is the model's working. */
const UP_TO_RULES_HEADING = /^.*^[#* ]*(?:\w+ )?rules[*: ]*$/ims;
const RULE_KEYS = /^(?:(?:new|learned|proposed)[_ ]?)?rules?[_ ]?\d*$|^(?:text|content)$/i;
const REMARK_KEYS = /reason|why|rationale|explanation|note|comment|error/i;

/**
 * Nothing if the reply neither gives a rule nor says that there is none.
 * `isCutOff` is for one that ran out of room: its last rule may be half of one.
 */
export function readAnswer(reply: string, isCutOff = false): string[] | undefined {
  const text = reply.replace(/\r\n?/g, "\n").replace(REASONING, "").trim();
  const whole = isCutOff ? text.replace(/.*$/, "") : text;
  const written = fromJson(text) ?? fromLines(whole.replace(UP_TO_RULES_HEADING, ""));
  const items = written.map((item) => unwrapped(item.replace(MARKER, "")));
  const rules = items.filter((item) => item && !NOTHING.test(item));
  return items.length > 0 || EMPTY_JSON.test(text) ? rules : undefined;
}

function fromJson(text: string): string[] | undefined {
  const start = JSON_START.exec(text)?.index;
  if (start === undefined) return undefined;
  const json = `[${text.slice(start).replace(MISSING_COMMA, ",")}]`;
  // As Python would print it.
  if (/^\[[[{]\s*'/.test(json))
    return [...json.matchAll(SINGLE_QUOTED)].map(([, rule = ""]) => rule.replaceAll("\\'", "'"));
  const errors: ParseError[] = [];
  parse(json, errors, { allowTrailingComma: true });
  // A string that runs straight into a fault has a stray quote in it, and is only part of a rule.
  const sound = json.slice(0, errors[0]?.offset).replace(/"(?:[^"\\]|\\.)*"\s*$/, "");
  return stringsIn(parse(sound, [], { allowTrailingComma: true }));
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
  const first = lines.find(Boolean) ?? "";
  if (NOTHING.test(first)) return [first];
  return lines.filter((line) => !CHATTER.test(line));
}

/**
 * The items of a Markdown list. An indented line carries its item on, and an indented item only explains the
 * one above it.
 */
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
