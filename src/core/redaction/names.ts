// What a name says about the value that it is given.

/**
 * How strongly a name suggests a secret. Nearly any `password` is one, and any `credential` of some length. A
 * `hint` needs a value that looks generated.
 */
export type Suspicion = "password" | "credential" | "hint";

const MAX_NAME_LENGTH = 100;
/** The endings of all the names below. */
export const TELLING_END =
  "pass(?:words?|wd|phrase|code)?|pwd?|secrets?|tokens?|keys?|key[_-]?(?:base|data)|credentials?|auth|pat";
const HAS_TELLING_END = new RegExp(`(?:${TELLING_END})$`, "i");

const PASSWORD =
  /pass(?:words?|wd|phrase|code)$|(?:db|mysql|smtp|mail|admin|root|user|redis|ssh|require|store)_?(?:pass|pwd?)$/;
const KEY_KINDS =
  "api|access|secret|private|signing|encryption|master|licen[cs]e|account|subscription|auth|app|admin";
const TOKEN_KINDS =
  "api|access|refresh|auth|bearer|session|secret|private|security|bot|id|github|gitlab|npm|slack";
const CREDENTIAL = new RegExp(
  `secret$|(?:${KEY_KINDS})_?keys?$|(?:${TOKEN_KINDS})_?token$|secret_key_base$|key_data$`,
);
const HINT = /(?:^|_)(?:token|pass|pwd?|auth|credentials?|secrets|pat)$/;
const HINT_IN_ENVIRONMENT = /_key$/;
const NOT_SECRET =
  /(?:^|_)(?:public|publishable|cache|idempotency|gpg|page|continuation|no|is|has|show|use)_(?:key|token|password|secret)$/;

export function suspicionOf(name: string): Suspicion | undefined {
  if (name.length > MAX_NAME_LENGTH || !HAS_TELLING_END.test(name)) return undefined;
  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[-. ]/g, "_")
    .replace(/^_+/, "")
    .toLowerCase();
  if (NOT_SECRET.test(words)) return undefined;
  if (PASSWORD.test(words)) return "password";
  if (CREDENTIAL.test(words)) return "credential";
  if (isEnvironmentName(name) && words.endsWith("_token")) return "credential";
  if (HINT.test(words) || (isEnvironmentName(name) && HINT_IN_ENVIRONMENT.test(words))) return "hint";
  return undefined;
}

export function isEnvironmentName(name: string): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(name);
}
