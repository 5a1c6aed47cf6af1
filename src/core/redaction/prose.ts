// Secrets that a sentence states: "Set DB_PASSWORD to …", "the API key is …", "use … as the password".
import { nameSet } from "../text.ts";
import { isEnvironmentName, type Suspicion, suspicionOf, TELLING_END } from "./names.ts";
import type { SecretSpan } from "./spans.ts";
import { isStandIn, JUDGED_LENGTH, looksGenerated } from "./values.ts";

/**
 * How firmly a sentence ties a value to a name. It is `assigned` in "set the password to X", `stated` in "the
 * password is X", and only `beside` it in "password X". The looser the tie, the odder the value has to look.
 */
type Tie = "assigned" | "stated" | "beside";

/** A value that a sentence gives to a name. */
interface Mention {
  tie: Tie;
  span: SecretSpan;
}

/** How much of the text before a name is read. */
const REACH = 160;
const NAME = new RegExp(String.raw`(?:${TELLING_END}|pin)(?![\w-])(?<=(?<name>[\w-]{1,100}))`, "gi");
const QUOTED = String.raw`"[^"\n\\]{1,200}"|'[^'\n\\]{1,200}'|\x60[^\x60\n\\]{1,200}\x60|“[^”\n\\]{1,200}”|‘[^’\n\\]{1,200}’`;
const VALUE = String.raw`(?:${QUOTED}|[^\s"'\x60\\]{1,4096})`;
const NAME_END = String.raw`["'\x60*]{0,2}`;
/** What may stand between a name and its verb: "the password *variable for the admin user* to". */
const QUALIFIERS = String.raw`(?: (?:env|environment))?(?: (?:value|var|variable|setting|secret))?(?: (?:for|of|in|on|at|used)(?: \S{0,60}[^\s.;:]){1,6}?)??`;
/** The words that link a name to its value, with a verb before the name and without one. */
const ASSIGNING = "to be|to|with|as|->|=>|→";
const STATING = "(?:is|was)(?: now| still| currently)?|(?:will|should|must) (?:now )?be|becomes|equals";
const VALUE_LEAD = "(?:(?:the )?(?:new )?(?:value|string|literal):? )?";

const LINKED = new RegExp(
  `${NAME_END}${QUALIFIERS}(?: from (?<former>${VALUE}))? (?:(?<assigning>${ASSIGNING})|${STATING}):? ${VALUE_LEAD}(?<value>${VALUE})`,
  "diy",
);
const FOLLOWING = new RegExp(
  `${NAME_END}(?:(?<qualifiers>${QUALIFIERS})(?<sign>:| =)| of)? (?<value>${VALUE})(?: (?:with|to) (?<successor>${VALUE}))?`,
  "diy",
);
const PRECEDING = new RegExp(
  String.raw`(?<!\S)(?<value>${VALUE}) (?:(?<stating>as|is)|for) (?:(?:the|my|our|its|a) )(?:[\w-]{1,30} ){0,3}$|(?<!\S)(?<bare>${VALUE}) (?:as|for) \x60?$`,
  "di",
);
/** The sentence's last verb that either gives a name a value, or takes the thing that it names somewhere. */
const LAST_VERB =
  /^.*\b(?:(?<assigns>(?:re)?set(?:s|ting)?|(?:chang|updat|rotat|replac|configur|defin|hard-?cod|initiali[sz]|overrid)(?:e[sd]?|ing)|(?:switch|default|swap)(?:e?[sd]|ing)?)|(?:send|pass|add|post|convert|map|attach|log|return|sign|hash|encrypt)s?|(?:mov|renam|writ|sav|compar|stor)(?:e|es|ing)|copy) /is;
const SENTENCE_START = /[.!?;] |\n/;
const CLAUSE_END =
  /^(?:[.,;)]?(?:$|["\n\r\\])|[.,;)] | (?:in|for|on|to|at|before|after|when|and|so|then|everywhere|instead)\b| [(-])/;

/** Code and files, which a sentence may well name in a value's place. */
const FILE_OR_CALL =
  /^[\w@./-]*\.(?:[cm]?[jt]sx?|py|go|rs|rb|sh|env|toml|md)(?::\d+)?$|^[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*[([]|^(?:process|os|env|config|settings|req|this|self|secrets)\./;
const IDENTIFIER =
  /^[a-z]+(?:[A-Z][a-z]+)+$|^[a-z_]+_(?:password|secret|token|key|hash)$|^[A-Za-z_]+(?:\.[A-Za-z_]+)+$/;
/** Algorithms, encodings, types, versions and amounts. */
const TECHNICAL =
  /^(?:sha|md|base|utf|argon|pbkdf|aes|rsa|[hrep]s|ed|x|oauth|auth|u?int|uuidv?|(?:var)?char|v|ipv|k|pkcs|fido)-?\d{1,5}(?:[-.]\w{1,8}){0,3}[a-z]{0,5}$|^\d{1,4}\+?-?(?:bits?|bytes?|char\w*|digits?|days?|hours?|min\w*|m?s|[dhm])$/i;
/** Words that say what a secret should be like, or where it should come from. */
const ORDINARY_WORDS = nameSet(`
  something anything nothing everything whatever that this these those them another other same itself mine yours ours
  blank default random secure strong stronger longer shorter plain plaintext cleartext lowercase uppercase private
  public readonly read-only write-only non-empty mandatory sensitive expire rotate match work change update refresh
  renew load read come reset start include contain allow accept require support bcrypt scrypt argon vault keychain
  keyring environment config settings production staging development local localhost async lazy static constant
  buffer bearer basic cookie cookies header headers query body here there below above follows before
  needed used shown stored hashed encrypted salted expired revoked disabled enabled generated provided expected
  nullable configurable confirm validate verify`);
/** Names that say little without the word before them. */
const NEEDS_A_KIND = /^(?:keys?|tokens?|pass|pwd?)$/i;
const PLAIN_KEY = /(?:cache|public|primary|foreign|idempotency|sort|partition|object|gpg|host) $/i;

export function statedSecrets(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  NAME.lastIndex = 0;
  for (let match = NAME.exec(text); match; match = NAME.exec(text)) {
    const name = match.groups?.name ?? "";
    const start = NAME.lastIndex - name.length;
    const before = text.slice(Math.max(0, start - REACH), start);
    const suspicion = suspicionInProse(name, before);
    if (!suspicion) continue;
    const mentions = [
      ...linkedValues(text, NAME.lastIndex, before, name),
      ...followingValues(text, NAME.lastIndex, before, name),
      ...valueBefore(text, start, before),
    ];
    for (const { tie, span } of mentions) {
      const inner = withoutPunctuation(text, span);
      if (isSecretValue(text, inner, { tie, suspicion, name })) spans.push(inner);
    }
  }
  return spans;
}

/** In a sentence, a name may be two words, such as "API key". */
function suspicionInProse(name: string, before: string): Suspicion | undefined {
  // An option's value is judged with its command.
  if (name.startsWith("-")) return undefined;
  if (/pin$/i.test(name)) return /(?:^|_)PIN$/.test(name) ? "password" : undefined;
  if (NEEDS_A_KIND.test(name)) {
    const [, kind] = /(\w+) $/.exec(before.slice(-20)) ?? [];
    const ofBoth = kind && suspicionOf(`${kind.toLowerCase()}_${name.toLowerCase()}`);
    if (ofBoth) return ofBoth;
    if (/^key$/i.test(name)) return kind && !PLAIN_KEY.test(`${kind} `) ? "hint" : undefined;
  }
  return suspicionOf(name);
}

/** The values in "NAME to X", "NAME from X to Y" and "NAME is X". */
function linkedValues(text: string, nameEnd: number, before: string, name: string): Mention[] {
  LINKED.lastIndex = nameEnd;
  const match = LINKED.exec(text);
  const link = match?.groups?.assigning;
  if (!link) return mentioned(match, ["value"], "stated");
  const verb = lastVerbIn(before);
  if (verb === "moves" && link === "to") return [];
  if (verb !== "assigns") return mentioned(match, ["former", "value"], "beside");
  // "Replace the password with passkeys" and "change passwords to hashes" speak of a design.
  const mayBeDesign = !isEnvironmentName(name) && (link === "with" || /[^s]s$/.test(name));
  return mentioned(match, ["former", "value"], mayBeDesign ? "stated" : "assigned");
}

/** The values in "NAME X", "API key: X" and "replace NAME X with Y". */
function followingValues(text: string, nameEnd: number, before: string, name: string): Mention[] {
  FOLLOWING.lastIndex = nameEnd;
  const match = FOLLOWING.exec(text);
  const { sign, qualifiers, successor } = match?.groups ?? {};
  // One word and a sign are as likely to be code, which the rule for assignments can tell.
  if (sign && !qualifiers && !/^(?:[A-Z]?[a-z]+|KEY|PIN)$/.test(name)) return [];
  const tie = sign && (qualifiers || NEEDS_A_KIND.test(name)) ? "stated" : "beside";
  return mentioned(
    match,
    successor && lastVerbIn(before) === "assigns" ? ["value", "successor"] : ["value"],
    tie,
  );
}

/** The value in "use X as the NAME". */
function valueBefore(text: string, nameStart: number, before: string): Mention[] {
  if (!/ (?:as|is|for) /.test(before.slice(-60))) return [];
  const match = PRECEDING.exec(before);
  const offset = nameStart - before.length;
  // A word that the reach cuts in two is left whole.
  if (match?.index === 0 && /\S/.test(text.charAt(offset - 1))) return [];
  return mentioned(match, ["value", "bare"], "beside").map(({ span: [start, end] }) => ({
    tie: match?.groups?.stating ? "stated" : "beside",
    span: [offset + start, offset + end],
  }));
}

function mentioned(match: RegExpExecArray | null, groups: string[], tie: Tie): Mention[] {
  return groups.flatMap((group) => {
    const span = match?.indices?.groups?.[group];
    return span ? [{ tie, span }] : [];
  });
}

function lastVerbIn(before: string): "assigns" | "moves" | undefined {
  const match = LAST_VERB.exec(before.split(SENTENCE_START).at(-1) ?? "");
  return match ? (match.groups?.assigns ? "assigns" : "moves") : undefined;
}

/** A value without its quotes, or without the emphasis and punctuation around it. */
function withoutPunctuation(text: string, [start, end]: SecretSpan): SecretSpan {
  if (/["'`“‘]/.test(text.charAt(start))) return [start + 1, end - 1];
  const value = text.slice(start, end);
  const [opening = ""] = /^(?:\*\*|\((?=[^()]*\)))/.exec(value.slice(0, JUDGED_LENGTH)) ?? [];
  const [closing = ""] = /(?:\*\*)?[.,;:)?]{0,3}$/.exec(value.slice(-5)) ?? [];
  return [start + opening.length, Math.max(start + opening.length, end - closing.length)];
}

function isSecretValue(
  text: string,
  [start, end]: SecretSpan,
  { tie, suspicion, name }: { tie: Tie; suspicion: Suspicion; name: string },
): boolean {
  const value = text.slice(start, Math.min(end, start + JUDGED_LENGTH));
  if (value.length < 4 || isStandIn(value) || FILE_OR_CALL.test(value) || TECHNICAL.test(value)) return false;
  const isQuoted = /["'“‘]/.test(text.charAt(start - 1));
  const isWord = !/[\s()[\]{}<>,]|=\w/.test(value);
  if (isWord && value.length >= 16 && looksGenerated(value)) return true;

  const isMixed = isWord && /\d/.test(value) && /[a-z]/i.test(value);
  if (tie === "beside") return suspicion === "password" && isMixed && /[a-z]\d|\d[a-z]/i.test(value);
  if (suspicion === "hint") return tie === "assigned" && isMixed && value.length >= 8 && !/^key$/i.test(name);
  if (isMixed) return tie === "assigned" || suspicion === "password" || value.length >= 8;
  if (/^\d+$/.test(value)) return value.length >= 6 || endsClause(text, end);
  if (ORDINARY_WORDS.has(value.toLowerCase())) return false;
  if (isQuoted && (tie === "assigned" || suspicion === "password"))
    return !/^\p{Lu}\p{Ll}*\s|^\W/u.test(value);
  if (tie !== "assigned" || /\s/.test(value)) return false;
  // What is left is a word such as "swordfish", which only its place tells from the rest of a sentence.
  if (IDENTIFIER.test(value) && !isEnvironmentName(name)) return false;
  return (
    (suspicion === "password" || value.length >= 8) && (/[!@#$%^&*]/.test(value) || endsClause(text, end))
  );
}

function endsClause(text: string, valueEnd: number): boolean {
  return CLAUSE_END.test(text.slice(valueEnd, valueEnd + 16).replace(/^(?:['`”’]|\*\*)/, ""));
}
