// Secrets that no `=` or `:` announces: arguments of commands, SQL and XML.
import { type SecretSpan, secretsMatching } from "./spans.ts";
import { isSecret } from "./values.ts";

const WORD = String.raw`["']?(?<secret>(?<=")[^"\n\\]{1,512}(?=")|(?<=')[^'\n\\]{1,512}(?=')|[^\s"'\x60\\<(\[;|-][^\s"'\x60\\;]{0,4096})`;
/** The rest of one command, which may be continued on further lines. */
const ARGUMENTS = String.raw`(?:[^\n|;]|(?<=\\)\n){0,300}?\s`;

/** Patterns for a word that is a password by its position alone. */
const PASSWORDS = [
  String.raw`\s(?:-u ?|--(?:proxy-)?user[ =])(?<=\bcurl\b${ARGUMENTS}\S{2,13} ?)["']?[^\s:"']{0,128}:(?<secret>[^\s"'\x60\\]{1,512})`,
  String.raw`\s-p(?<=\b(?:mysql|mariadb)[\w-]{0,8}${ARGUMENTS}-p)${WORD}`,
  String.raw`\s-p(?<=\b(?:sshpass|mongosh|mongodump|(?:docker|podman|az|oc|registry) login)${ARGUMENTS}-p)(?<!\bs(?:sh|cp)\s[^\n]{0,300}) ${WORD}`,
  String.raw`\s-a(?<=\bredis-cli${ARGUMENTS}-a) ${WORD}`,
  String.raw`\s-(?:pass(?:in|out)? pass:|(?:store|key)pass )${WORD}`,
  String.raw`\b(?:IDENTIFIED (?:WITH \w{1,40} )?BY|identified by|PASSWORD|with password) (?=')${WORD}`,
  String.raw`\bmachine\s+[\w.-]{1,128}\s+login\s+\S{1,128}\s+password\s+${WORD}`,
].map((source) => new RegExp(source, "dg"));

/** Patterns for a value that is a secret if its name says so. */
const NAMED = [
  String.raw`(?:\bENV|\b(?:config|configure) set|\bsetenv|\bsetx) (?<name>[\w./:-]{1,100}) ${WORD}`,
  String.raw`<(?<name>[\w-]{3,40})>(?<secret>[^<\s"\\]{1,4096})<\/`,
  String.raw`\b(?:name|key)(?:: |=)["']?(?<name>[\w.-]{1,100})["']?,?\s{1,40}value(?:: |=)${WORD}`,
].map((source) => new RegExp(source, "dg"));

const OPTION = new RegExp(
  String.raw`(?<![\w-])(?<name>--[a-z-]{0,30}(?:pass\w{0,6}|token|secret|key|auth)) ${WORD}`,
  "dg",
);
/** Words that help texts and messages put after an option's name. */
const PROSE =
  /^(?:[A-Z]{1,10}|(?:option|flag|argument|must|should|requires?|instead|with|when|from|cannot|parameter|value)s?|[A-Z][a-z]+)[.,:)]?$/;

export function commandSecrets(text: string): SecretSpan[] {
  return [
    ...PASSWORDS.map((pattern) =>
      secretsMatching(text, pattern, (word) => isSecret("password", word, "literal")),
    ),
    ...NAMED.map((pattern) =>
      secretsMatching(text, pattern, (word, name) => isSecret(name, word, "literal")),
    ),
    secretsMatching(text, OPTION, (word, name) => !PROSE.test(word) && isSecret(name, word, "literal")),
  ].flat();
}
