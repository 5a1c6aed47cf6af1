// Tells a secret from the other things that stand where one could: references, placeholders and words.
import { nameSet } from "../text.ts";
import { type Suspicion, suspicionOf } from "./names.ts";
import { PLACEHOLDER } from "./spans.ts";

/**
 * How a value is written. `quoted` may also be a label or a message. `literal` is known to be the value itself,
 * as in a URL.
 */
export type Form = "quoted" | "literal";

/** How much of a value's start is looked at. */
export const JUDGED_LENGTH = 256;
const MIN_LENGTH: Record<Suspicion, number> = { password: 4, credential: 8, hint: 12 };

const REFERENCE =
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_][a-zA-Z_]*\d?|\d)(?:$|[/:.$])|[$#]\{|^\$\(|\{\{|^\{[\w.]*\}$|^%(?:\w+%$|\(\w+\)s|s(?:$|\W))|^<.*>$|^\[.*\]$|^\$env:/;
const VARIABLE_NAME = /^[A-Z]+(?:_[A-Z]+\d?)+$/;
const LOCATION =
  /^(?:~|\.\.?|\/[a-z.][\w.-]*|\/Users)\/|^[A-Z]:\\|^[a-z][a-z\d+]*:\/\/|^arn:|\.(?:pem|key|json|txt|ya?ml|[jt]s)$/;
const STAND_IN =
  /^(?:your|insert|replace|enter)[-_ A-Z]|[-_ ]here$|^(?:[a-z]{1,8}[-_]){0,3}(?:x{3,}|X{3,})$|\*{3}|\.{3}|…|^[\W_]{0,7}$|^(.)\1*$|^(?:dummy|fake|example|placeholder|sample)(?:[-_][a-z]+)*$/;
/** Types, keywords, and the defaults that test commands are run with. */
const KNOWN_WORDS =
  nameSet(`true false null none nil undefined string number boolean bytes object unknown optional
  required never void await async function typeof password passwd pass passphrase secret token apikey api_key api-key
  changeme change-me change_me redacted hidden masked todo test testing postgres mysql root admin guest user
  empty unset missing invalid incorrect text`);

export function isSecret(name: string, value: string, form: Form): boolean {
  const suspicion = suspicionOf(name);
  if (!suspicion || value.length < MIN_LENGTH[suspicion]) return false;
  const start = value.slice(0, JUDGED_LENGTH);
  if (isStandIn(start)) return false;
  if (suspicion === "hint") return /^[\w+/=.~:|-]+$/.test(start) && looksGenerated(start);
  if (/\s/.test(start)) return suspicion === "password" ? !isSentence(start, form) : form === "literal";
  return form === "literal" || !isLabel(name, start);
}

export function isStandIn(value: string): boolean {
  if (value.includes(PLACEHOLDER) || KNOWN_WORDS.has(value.toLowerCase())) return true;
  // Base64 may start with a slash.
  if (/^[A-Za-z\d+/=]{32,}$/.test(value) && /[A-Z].*[A-Z]/.test(value) && looksGenerated(value)) return false;
  return [REFERENCE, VARIABLE_NAME, LOCATION, STAND_IN].some((pattern) => pattern.test(value));
}

/**
 * Whether text looks random: it changes between capitals, small letters and digits far more often than names do,
 * or never.
 */
export function looksGenerated(text: string): boolean {
  const runs = text.slice(0, JUDGED_LENGTH).match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const changes = text.slice(0, JUDGED_LENGTH).match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g) ?? [];
  if (runs.some((run) => run.length >= 20)) return true;
  const digitRuns = runs.filter((run) => /\d/.test(run)).length;
  return changes.length >= 3 && (digitRuns >= 3 || runs.join("").length / runs.length < 3.2);
}

/** Whether a value is prose. A passphrase has spaces too, but does not start as a sentence does, or speak of itself. */
function isSentence(value: string, form: Form): boolean {
  return form === "quoted" && /^\p{Lu}\p{Ll}*\s|^\W|password|passphrase|\n/u.test(value);
}

/** A constant or a field that spells its own name, as in `ACCESS_TOKEN = "access_token"`. */
function isLabel(name: string, value: string): boolean {
  const [own, spelled] = [name, value].map((text) => text.toLowerCase().replace(/[-_.:]/g, "")) as [
    string,
    string,
  ];
  return own.includes(spelled) || (own.length > "password".length && spelled.endsWith(own));
}
