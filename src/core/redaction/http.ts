// Secrets in URLs and in headers.
import { type SecretSpan, secretsMatching } from "./spans.ts";
import { isSecret, isStandIn, looksGenerated } from "./values.ts";

/** Headers whose values are secret only in part. */
export const HEADER_NAME = /^(?:(?:proxy-)?authorization|(?:set-)?cookie)$/i;

const URL_PASSWORDS = [
  /:\/\/[^\s:/"'`\\[]{0,128}:(?<secret>[^\s/"'`\\]{1,512})@(?=[\w[$/])/dg,
  // With a slash in it, unless that follows a port.
  /:\/\/[\w.-]{1,64}:(?![\d$]|\{)(?<secret>[^\s:@"'`\\,]{1,128})@(?=\w)/dg,
  /:(?<secret>[^\s:"'`\\]{1,128})@(?:tcp|unix)\(/dg,
];
const URL_TOKENS = [
  /:\/\/(?<secret>[\w-]{20,512})(?::[\w-]{0,20})?@/dg,
  /[?&](?:key|sig|signature|X-(?:Amz|Goog)-Signature)=(?<secret>[\w%+/=.-]{20,4096})/dgi,
  /\bBearer (?<secret>[\w+/=.~|-]{16}[\w+/=.~|-]*)/dgi,
];
const AUTHORIZATION =
  /authorization(?:["']\]?)? ?(?:[:=,]|=>) ?["'`]?(?<name>(?:Bearer|Basic|Token|Bot|Api-?Key|Key|Negotiate|NTLM|SSWS|OAuth|Splunk) )?(?<secret>[\w+/=.~:|!@#%*-]+)/dgi;
const COOKIES = /cookie(?:["']?: ?\[?| )["']?(?<secret>[\w.-]{1,128}=[^\n"'`\\]*)/dgi;
const COOKIE = /(?<![^; ])(?<name>[\w.-]{1,128})=(?<secret>[^;\s]+)/dg;
const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)$/i;

export function httpSecrets(text: string): SecretSpan[] {
  const isCredential = (word: string): boolean => isSecret("secret", word, "literal");
  return [
    ...URL_PASSWORDS.map((pattern) => secretsMatching(text, pattern, (word) => !isStandIn(word))),
    ...URL_TOKENS.map((pattern) => secretsMatching(text, pattern, looksGenerated)),
    secretsMatching(
      text,
      AUTHORIZATION,
      (word, scheme) =>
        isCredential(word) && (scheme ? !/^[a-z]{1,14}\.?$/.test(word) : looksGenerated(word)),
    ),
    secretsMatching(text, COOKIES, () => true).flatMap(([from, to]) =>
      secretsMatching(
        text.slice(from, to),
        COOKIE,
        (word, name) => !COOKIE_ATTRIBUTE.test(name) && isCredential(word),
      ).map(([start, end]): SecretSpan => [from + start, from + end]),
    ),
  ].flat();
}
