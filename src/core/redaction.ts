// Removes secrets from text before it is stored. A resumed session reads what is left, so a rule that
// takes ordinary code does harm too. Every rule takes linear time: `npm run bench:redaction` shows both.
import { assignedSecrets } from "./redaction/assignments.ts";
import { commandSecrets } from "./redaction/commands.ts";
import { throughEscapes } from "./redaction/escapes.ts";
import { HEADER_NAME, httpSecrets } from "./redaction/http.ts";
import { isJson, Naming, rewriteJsonText } from "./redaction/json.ts";
import { privateKeys } from "./redaction/private-keys.ts";
import { statedSecrets } from "./redaction/prose.ts";
import { blankOut, PLACEHOLDER, type SecretSpan } from "./redaction/spans.ts";
import { isSecret } from "./redaction/values.ts";
import { vendorTokens } from "./redaction/vendors.ts";

export { PLACEHOLDER, REDACTED } from "./redaction/spans.ts";

const RULES = [vendorTokens, privateKeys, httpSecrets, assignedSecrets, commandSecrets, statedSecrets];
/** How deep JSON is followed into strings of JSON. Anything deeper is read as plain text. */
const MAX_NESTING = 6;
const MAX_PASSES = 4;
const JSON_LINE = /(?<![^\n])(\{"[^\n]*\})(?=\r?\n|$)/;

/** The text without its secrets. JSON, or lines of JSON, still parses. Redacting again changes nothing. */
export function redact(text: string): string {
  return redactText(text, 0);
}

/** The same value, with every string in it redacted. One may be a secret by its key alone. */
export function redactJson<T>(value: T): T {
  return redactValue(value, new Naming()) as T;
}

function redactValue(value: unknown, naming: Naming): unknown {
  if (typeof value === "string") return redactNamed(naming.nameOf(value), value, 0);
  if (typeof value === "number")
    return isSecretNumber(naming.nameOf(""), String(value)) ? PLACEHOLDER : value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return withoutKeyLines(value).map((each) => redactValue(each, naming));
  const entries = Object.entries(value).map(([key, each]) => {
    naming.enter(key);
    return [redact(key), redactValue(each, naming)];
  });
  naming.enter("");
  return Object.fromEntries(entries);
}

function redactText(text: string, nesting: number): string {
  // Removing one secret can show where the next one starts.
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = redactOnce(current, nesting);
    if (next === current) break;
    current = next;
  }
  return current;
}

function redactOnce(text: string, nesting: number): string {
  if (nesting >= MAX_NESTING) return redactPlain(text);
  if (isJson(text)) return redactJsonText(text, nesting);
  const parts = text.split(JSON_LINE);
  if (parts.length === 1) return redactPlain(text);
  return parts.map((part) => (isJson(part) ? redactJsonText(part, nesting) : redactPlain(part))).join("");
}

function redactJsonText(json: string, nesting: number): string {
  // A key may be spread over an array of lines.
  return rewriteJsonText(blankOut(json, privateKeys(json)), {
    string: (name, text) => redactNamed(name, text, nesting + 1),
    number: (name, digits) => (isSecretNumber(name, digits) ? `"${PLACEHOLDER}"` : digits),
  });
}

function redactNamed(name: string, text: string, nesting: number): string {
  if (HEADER_NAME.test(name)) return redactPlain(`${name}: ${text}`).slice(name.length + 2);
  return isSecret(name, text, "quoted") ? PLACEHOLDER : redactText(text, nesting);
}

function isSecretNumber(name: string, digits: string): boolean {
  return /pass(?:word|wd|code)$/i.test(name) && isSecret(name, digits, "quoted");
}

function withoutKeyLines(items: unknown[]): unknown[] {
  if (!items.every((item) => typeof item === "string")) return items;
  const json = JSON.stringify(items);
  return JSON.parse(blankOut(json, privateKeys(json)));
}

function redactPlain(text: string): string {
  const find = (layer: string): SecretSpan[] => RULES.flatMap((rule) => rule(layer));
  return blankOut(text, throughEscapes(text, find));
}
