// What went wrong with one attempt. Servers agree on little here, so their words count as well as their statuses.
import * as z from "zod";
import { codeOf, messageOf } from "../core/errors.ts";

export type FailureKind =
  | "busy"
  | "dropped"
  | "silent"
  | "unreachable"
  | "certificate"
  | "wrongAddress"
  | "auth"
  | "quota"
  | "missingModel"
  | "noTools"
  | "memory"
  | "overflow"
  | "declined"
  /** The server rejects a part of the request that can be left out. */
  | "extras"
  | "rejected";

export class Failure extends Error {
  readonly kind: FailureKind;
  readonly retryAfterMs: number | undefined;

  constructor(kind: FailureKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

const QUOTA =
  /insufficient[_ ](quota|balance|credits)|credit balance|billing_(error|hard_limit)|spend(ing)?[_ ]limit/i;
const OVERFLOW = new RegExp(
  [
    "context[_ ](length|size|window)[_ ](has been )?exceeded",
    "(prompt|input) (is )?too long",
    "maximum (context|prompt|model) length",
    "(exceeds?|greater than|longer than|overflows?) .{0,40}context",
    "context (the )?overflows",
    "input token count.{0,40}exceeds",
    "reduce the length of the messages",
  ].join("|"),
  "i",
);
const BY_WORDS: [FailureKind, RegExp][] = [
  ["overflow", OVERFLOW],
  ["auth", /api[_ ]key.{0,12}(not valid|invalid)|(invalid|valid|incorrect)[_ ]api[_ ]key/i],
  [
    "noTools",
    /not support (tool|function)|support tool use|tools? .{0,20}not supported|--jinja|auto-tool-choice/i,
  ],
  [
    "missingModel",
    /model_not_found|(invalid|not a valid|unknown) model(?! name)|model\b.{0,200}(not found|not exist)|^model: /i,
  ],
  // LM Studio says so with status 200.
  ["wrongAddress", /unexpected endpoint/i],
  ["memory", /requires more system memory|out of memory/i],
];
const EXTRAS = /signature|thinking|reasoning|extra_content|stream_options/i;

/** The status that each type of error implies, for an error inside a stream, which has none of its own. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
};

const Detail = z.object({
  message: z.string(),
  type: z.string().catch(""),
  code: z.union([z.string(), z.number()]).catch(""),
});
const Words = z.string().transform((message) => ({ message, type: "", code: "" }));
const Wrapped = z.object({ error: z.union([Detail, Words]) }).transform(({ error }) => error);
const ErrorBody = z.union([Wrapped, z.tuple([Wrapped]).transform(([error]) => error), Detail, Words]);

/**
 * The failure that a server's answer reports. `body` is parsed JSON or text. An error inside a stream has no
 * `status`.
 */
export function failureOfAnswer(body: unknown, status?: number, retryAfterMs?: number): Failure {
  const { message, type, code } = ErrorBody.safeParse(body).data ?? Words.parse(JSON.stringify(body));
  const implied = /^[45]\d\d$/.test(`${code}`) ? Number(code) : STATUS_OF_TYPE[type];
  const kind = kindOf(status ?? implied ?? 500, `${message} ${type} ${code}`);
  return new Failure(
    kind,
    [status && `HTTP ${status}`, message.trim()].filter(Boolean).join(": "),
    retryAfterMs,
  );
}

function kindOf(status: number, words: string): FailureKind {
  if (status === 402 || QUOTA.test(words)) return "quota";
  if (status === 413 || (status === 429 && /request too large/i.test(words))) return "overflow";
  if (status === 429 || status === 408) return "busy";
  if (status === 401) return "auth";
  const [kind] = BY_WORDS.find(([, pattern]) => pattern.test(words)) ?? [];
  if (kind) return kind;
  if (status === 403) return "auth";
  if ([404, 405, 501].includes(status)) return "wrongAddress";
  if (status >= 500) return "busy";
  return EXTRAS.test(words) ? "extras" : "rejected";
}

export function failureOfConnection(error: unknown): Failure {
  const code = codeOf(error) ?? "";
  // Trying each address of a host ends in an error with no message.
  const message = messageOf(error) || code;
  if (/(SILENCE|HEADERS|BODY)_TIMEOUT$/.test(code)) return new Failure("silent", "the server went silent");
  if (/CERT|SIGNATURE/.test(code)) return new Failure("certificate", message);
  if (/^(ERR_SSL|EPROTO|HPE_INVALID_CONSTANT)/.test(code))
    return new Failure("wrongAddress", `the server speaks another protocol (${code})`);
  if (/REFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT/.test(code) || message.startsWith("Proxy "))
    return new Failure("unreachable", message);
  return new Failure("dropped", `the connection broke (${message})`);
}

export function endedEarly(): Failure {
  return new Failure("dropped", "the reply ended before it was complete");
}
