// Tokens that say by their own shape whose they are. Lengths are floors, because vendors lengthen tokens.
import { type SecretSpan, secretsMatching } from "./spans.ts";

/**
 * Each vendor's pattern, in which `@` is a letter or digit, and `%` a hexadecimal digit. Only a last part may be
 * unbounded.
 */
const SHAPES: Record<string, string> = {
  "1Password": String.raw`ops_eyJ[\w+/=-]{40,}`,
  age: "AGE-SECRET-KEY-1@{58,}",
  Airtable: String.raw`pat@{14}\.%{64}`,
  Alibaba: "LTAI@{12,}",
  Artifactory: "AKCp@{60,}|cmVmd@{59,}",
  Atlassian: String.raw`AT[AC]TT3[\w=-]{40,}`,
  AWS: String.raw`(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?!@)`,
  "AWS Bedrock": String.raw`ABSK[\w+/=]{100,}|bedrock-api-key-[\w+/=]{28,}`,
  Azure: String.raw`[\w~.]{3}\dQ~[\w~.-]{31,}`,
  Brevo: String.raw`xkeysib-[\w-]{64,}`,
  Buildkite: "bkua_@{40,}",
  CircleCI: String.raw`CCIP(?:AT|RJ)_\w{40,}`,
  "crates.io": String.raw`cio(?=@{0,31}\d)@{32}(?![\w+/=-])`,
  Databricks: "dapi%{32,}",
  DigitalOcean: "do[opr]_v1_%{64,}",
  Discord: String.raw`[MNO]@{23,27}\.[\w-]{6}\.(?=[\w-]{0,26}\d)[\w-]{27,}`,
  Docker: String.raw`dckr_[po]at_[\w-]{24,}`,
  Doppler: String.raw`dp\.(?:pt|st|ct|sa)\.(?:[\w-]{1,35}\.)?@{40,}`,
  Figma: String.raw`figd_[\w-]{40,}`,
  "Fly.io": String.raw`fo1_[\w-]{43,}|fm[12][ar]?_[\w+/=]{100,}`,
  GitHub: String.raw`gh[pousr]_\w{30,}|github_pat_\w{40,}`,
  GitLab: String.raw`gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|soat|ffct)-[\w-]{20,}(?:\.\w{2,9}){0,2}`,
  Google: String.raw`AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}|1//0[\w-]{40,}`,
  Grafana: String.raw`glc_[\w+/=]{32,}|glsa_\w{32,}`,
  Groq: "gsk_@{40,}",
  Heroku: String.raw`HRKU-[\w-]{36,}`,
  "Hugging Face": "(?:hf|api_org)_@{30,}",
  JWT: String.raw`(?<![\w-]-|_)eyJ[\w-]{8,}\.[\w-]{0,8192}\.[\w-]*(?:\.[\w-]+){0,2}`,
  LangSmith: String.raw`lsv2_(?:pt|sk)_\w{32,}`,
  Linear: "lin_(?:api|oauth)_@{40,}",
  Mailchimp: String.raw`%{32}-us\d{1,2}(?!@)`,
  Mailgun: "key-%{32}(?!@)",
  Netlify: "nf[pcou]_@{36,}",
  "New Relic": "NR(?:AK|II)-@{27,}",
  Notion: "ntn_@{40,}|secret_@{43}(?!@)",
  npm: "npm_@{36,}",
  NuGet: String.raw`oy2[a-z\d]{43}(?!@)`,
  "OpenAI, Anthropic and others": String.raw`(?<!\w[-_])sk-[\w-]{20,}`,
  OpenShift: String.raw`sha256~[\w-]{43,}`,
  Perplexity: "pplx-@{40,}",
  "PEM private key in base64": String.raw`LS0tLS1CRUdJTi@{0,14}(?:UFJJVkFURS|BSSVZBVEU|QUklWQVRF)[\w+/=]+`,
  PlanetScale: String.raw`pscale_(?:tkn|pw|oauth)_[\w=.-]{32,}`,
  Postman: String.raw`PMAK-[\w-]{50,}`,
  Pulumi: "pul-%{40,}",
  PyPI: String.raw`pypi-Ag[\w-]{50,}`,
  Replicate: "r8_@{37,}",
  RubyGems: "rubygems_%{48,}",
  SendGrid: String.raw`SG\.[\w-]{20,24}\.[\w-]{39,}`,
  Sentry: String.raw`sntry[su]_[\w+/=]{60,}`,
  Shopify: "shp(?:at|ca|pa|ss)_@{32,}",
  Slack: String.raw`(?:xoxe\.)?(?:xox[abceoprs]|xapp)-[\w-]{10,}`,
  SonarQube: "sq[apu]_%{40,}",
  Square: String.raw`sq0(?:atp|csp)-[\w-]{22,}`,
  Stripe: String.raw`[sr]k_(?:live|test|prod)_@{10,}|whsec_[\w+/=]{24,}`,
  Supabase: String.raw`sbp_%{40,}|sb_secret_[\w-]{22,}`,
  Tailscale: String.raw`tskey-[\w-]{24,}`,
  Telegram: String.raw`(?:bot)?\d{8,10}:AA[\w-]{33,}`,
  Terraform: String.raw`@{14}\.atlasv1\.[\w=-]{60,}`,
  tether: String.raw`tether_[\w-]{43,}`,
  Twilio: "SK%{32}(?!@)",
  Vault: String.raw`hv[sbr]\.[\w-]{24,}`,
  xAI: "xai-@{40,}",
};

const TOKEN = new RegExp(
  `(?:(?<![A-Za-z\\d])|(?<=%[\\dA-F]{2}))(?<secret>${Object.values(SHAPES).map(expand).join("|")})`,
  "dg",
);
const WEBHOOK =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/(?<secret>[\w/-]{30,4096})/dg;
/** A made-up token, as in `sk-your-key-goes-here` and `ghp_xxxxxxxx`. */
const STAND_IN = /^(?:[a-z]{1,14}[-_]){2,12}[a-z]{1,14}$|[-_/](?:x{12,99}|X{12,99})$/;

export function vendorTokens(text: string): SecretSpan[] {
  return [TOKEN, WEBHOOK].flatMap((pattern) =>
    secretsMatching(text, pattern, (token) => !STAND_IN.test(token)),
  );
}

/** `x{9,}` becomes `x{9}x*`, which V8 matches without a stack that a long run would overflow. */
function expand(shape: string): string {
  return shape
    .replaceAll("@", "[A-Za-z\\d]")
    .replaceAll("%", "[a-f\\d]")
    .replace(/(\[[^[\]]+\]|\\w)\{(\d+),\}/g, "$1{$2}$1*");
}
