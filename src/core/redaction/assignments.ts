// Secrets that are assigned to a telling name: in a shell, a .env file, YAML, TOML, a query string or code.
import { closingQuote } from "./json.ts";
import { isEnvironmentName, suspicionOf, TELLING_END } from "./names.ts";
import type { SecretSpan } from "./spans.ts";
import { isSecret, JUDGED_LENGTH, looksGenerated } from "./values.ts";

const TYPE = "(?:: ?&?(?:[sS]tring|str)| string)(?= =)";
const ASSIGNMENT = new RegExp(
  String.raw`(?:${TELLING_END})(?=\W)(?<=(?<name>[\w-]{1,100}))` +
    String.raw`(?<link>(?:["']\]?)?(?:${TYPE})?[ \t]{0,40}(?:=>|:=|\?=|=(?!=)|:(?!:)|(?:\|\||\?\?)(?= ?["']))[ \t]{0,40}|["'], ?(?=["']))`,
  "gi",
);
/** A character of an unquoted value, which ends at a space or where the next field or command starts. */
const BARE = String.raw`[^\s"'\x60\\<]`;
const BARE_START = new RegExp(`${BARE}{1,${JUDGED_LENGTH}}`, "y");
const BARE_REST = new RegExp(`${BARE}*`, "y");
const NEXT_FIELD = /[&;,][\w.-]{1,40}[=:]|&&/;
const CLOSING_PUNCTUATION = /[,;.)\]}]{1,8}$/;
const LINE_END = /^(?: +#|\r?\n|\r?$)/;
const EXPRESSION = /^[@$]?([A-Za-z_][\w$]*)(?:[([]|[?!]?\.[A-Za-z_$#]|::|->|\|\||[?=])/;
const IDENTIFIER = /^[@$]?[A-Za-z_][\w$]*[?!]?$/;
const NAMES_A_SECRET =
  /Pass|Secret|Token|Key|Hash|(?:^|_)(?:pass(?:word|wd)?|pwd|secret|token|key|hash)(?:_|$)/;

export function assignedSecrets(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const { name = "", link = "" } = match.groups ?? {};
    if (!suspicionOf(name)) continue;
    const start = ASSIGNMENT.lastIndex;
    const before = text.slice(
      Math.max(0, start - link.length - name.length - 40),
      start - link.length - name.length,
    );
    const isQuoted = /^b?["'`]/.test(text.slice(start, start + 2));
    const span = (isQuoted ? inQuotes : bare)(text, start, { name, link, before });
    if (!span) continue;
    spans.push(span);
    ASSIGNMENT.lastIndex = span[1];
  }
  return spans;
}

interface Assignment {
  name: string;
  /** All between the name and the value. */
  link: string;
  /** A little of what precedes the name. */
  before: string;
}

function inQuotes(text: string, start: number, { name, link, before }: Assignment): SecretSpan | undefined {
  const opening = text[start] === "b" ? start + 1 : start;
  const end = closingQuote(text, opening);
  const value = text.slice(opening + 1, end);
  // The quote closed a string that the name was in, as in `"password: " + password`.
  if (/^[\s,;)\]}]|^[+.].*[+.(]$/.test(value.slice(0, JUDGED_LENGTH))) return undefined;
  if (text[end] !== text[opening] && /[\s(;]/.test(value.trimEnd())) return undefined;
  // Two strings in a row are a name and its value only as arguments, not in a list of names.
  if (link.includes(",") && !(/\(["']$/.test(before) && /\d/.test(value))) return undefined;
  if (/\? ?["']?$/.test(before) && link.includes(":")) return undefined;
  const form = link === "=" && isEnvironmentName(name) ? "literal" : "quoted";
  return isSecret(name, value, form) ? [opening + 1, opening + 1 + value.trimEnd().length] : undefined;
}

function bare(text: string, start: number, assignment: Assignment): SecretSpan | undefined {
  const [run = ""] = runAt(BARE_START, text, start).split(NEXT_FIELD, 1);
  const value = run.replace(CLOSING_PUNCTUATION, "");
  if (!isSecret(assignment.name, run, "literal") || !isSecret(assignment.name, value, "literal"))
    return undefined;
  const end = start + value.length;
  if (isCode(value, assignment, text.slice(end, end + 40))) return undefined;
  return [start, value.length < JUDGED_LENGTH ? end : end + runAt(BARE_REST, text, end).length];
}

function isCode(value: string, { name, link, before }: Assignment, after: string): boolean {
  const isSetting = link === "=" && (isEnvironmentName(name) || name.startsWith("-") || /[?&]$/.test(before));
  const [, head] = EXPRESSION.exec(value) ?? [];
  if (head && !/\d/.test(head) && !looksGenerated(head) && !/^\w+=+$/.test(value))
    return !isSetting || /env|\(/.test(value);
  if (isSetting) return false;
  if (/^[\w+/=-]{16,}$/.test(value) && looksGenerated(value)) return false;
  if (/^0x[\da-f]{1,8}$/i.test(value)) return true;
  if (/^[[({]|^[!/*&#:-]/.test(value) && !(/\d/.test(value) && LINE_END.test(after))) return true;
  if (!IDENTIFIER.test(value)) return !/[\d!@#$%^*-]/.test(value) && !looksGenerated(value);
  if (/\d/.test(value)) return /^(?:U?int|[Bb]ase|[Ss]ha|utf)\d|^[a-z]{2,}(?:[A-Z][a-z]{2,})+\d$/.test(value);
  // Only its place tells a plain word from a variable: YAML, a properties file, or a connection string.
  if (link === "=" && /;$/.test(before) && /^P/.test(name)) return false;
  const isOwnLine = /(?:^|\n)[ \t+-]*(?:\w+\.){0,4}$/.test(before) && LINE_END.test(after);
  return !isOwnLine || !/^(?:=|: +)$/.test(link) || NAMES_A_SECRET.test(value) || /^[A-Z][a-z]+$/.test(value);
}

function runAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? "";
}
