// What went wrong with one attempt. Servers agree on little here, so their words count as well as their statuses.
import * as z from "zod";
import { codeOf, messageOf } from "../core/errors.ts";
import { parseJson } from "./json.ts";

const ADJUSTMENTS = [
  // Leave out echoes, and whatever else a reply can do without.
  "noExtras",
  // Use the Responses API, and not chat completions.
  "responses",
  // Keep to Mistral's order of turns and form of ids.
  "strictTurns",
  // Name the limit on a reply `max_completion_tokens`.
  "completionTokens",
] as const;

/** A change to the request that a server asks for by refusing it. */
export type Adjustment = (typeof ADJUSTMENTS)[number];

export function isAdjustment(kind: FailureKind): kind is Adjustment {
  return ADJUSTMENTS.some((each) => each === kind);
}

export type FailureKind =
  | Adjustment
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
  /** The server could not parse the call that the model wrote. */
  | "unreadableCall"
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

/** Ollama's, llama.cpp's and Groq's words. They may go on to quote the call, which can say anything. */
const UNREADABLE_CALL =
  /(error parsing|failed to parse) (tool call|XML|input at pos)|XML syntax error|expected element type <|tool_use_failed/i;
const QUOTA =
  /insufficient[_ ](quota|balance|credits)|credit balance|billing_(error|hard_limit)|spend(ing)?[_ ]limit|\wPerDay/i;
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
  ["responses", /(use|only supported in) \/?v1\/responses/i],
  ["strictTurns", /role 'user' after role 'tool'|roles must alternate|tool call id.{0,120}length (of )?9/i],
  ["completionTokens", /use .?max_completion_tokens/i],
  ["auth", /api[_ ]key.{0,12}(not valid|invalid)|(invalid|valid|incorrect)[_ ]api[_ ]key/i],
  [
    "noTools",
    /not support (tool|function)|support tool use|tools? .{0,20}not supported|--jinja|auto-tool-choice/i,
  ],
  [
    "missingModel",
    /model_not_found|(invalid|not a valid|unknown) model(?! name)|models?\b.{0,200}(not found|not exist)|^model: /i,
  ],
  // LM Studio says so with status 200.
  ["wrongAddress", /unexpected endpoint/i],
  ["memory", /requires more system memory|out of memory/i],
];
const EXTRAS = /signature|thinking|reasoning|encrypted.content|extra_content|stream_options/i;

/** The status that each type or code of error implies, for an error inside a stream, which has none of its own. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  invalid_prompt: 400,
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
  /** OpenRouter passes on what the provider behind it said. */
  metadata: z
    .object({ raw: z.unknown(), provider_name: z.string().catch("") })
    .optional()
    .catch(undefined),
  /** Google says here how long to wait, and which quota has run out. */
  details: z
    .array(
      z.object({
        retryDelay: z.string().optional(),
        violations: z.array(z.object({ quotaId: z.string().optional() })).default([]),
      }),
    )
    .catch([]),
});
type Detail = z.infer<typeof Detail>;
const Words = z.string().transform((message): Detail => ({ message, type: "", code: "", details: [] }));
const Wrapped = z.object({ error: z.union([Detail, Words]) }).transform(({ error }) => error);
const ErrorBody = z.union([Wrapped, z.tuple([Wrapped]).transform(([error]) => error), Detail, Words]);

/**
 * The failure that a server's answer reports. `body` is parsed JSON or text. An error inside a stream has no
 * `status`.
 */
export function failureOfAnswer(body: unknown, status?: number, retryAfterMs?: number): Failure {
  const { message, type, code, details } = withCause(detailOf(body));
  const implied = /^[45]\d\d$/.test(`${code}`)
    ? Number(code)
    : (STATUS_OF_TYPE[type] ?? STATUS_OF_TYPE[code]);
  const quotas = details.flatMap(({ violations }) => violations.map(({ quotaId }) => quotaId));
  const kind = kindOf(status ?? implied ?? 500, [message, type, code, ...quotas].join(" "));
  const delayMs = details
    .map(({ retryDelay = "" }) => Number.parseFloat(retryDelay) * 1000)
    .find((ms) => ms >= 0);
  return new Failure(
    // OpenRouter's 402 with a delay is for what is being spent at once, and passes.
    status === 402 && retryAfterMs !== undefined ? "busy" : kind,
    [status && `HTTP ${status}`, message.trim()].filter(Boolean).join(": "),
    // Google gives a delay of seconds even for a quota that is spent until tomorrow.
    retryAfterMs ?? (kind === "busy" ? delayMs : undefined),
  );
}

function detailOf(body: unknown): Detail {
  return ErrorBody.safeParse(body).data ?? Words.parse(JSON.stringify(body));
}

function withCause(detail: Detail): Detail {
  const { raw, provider_name } = detail.metadata ?? {};
  if (!raw) return detail;
  const cause = detailOf(typeof raw === "string" ? (parseJson(raw) ?? raw) : raw);
  const message = [detail.message, provider_name, cause.message].filter(Boolean).join(": ");
  return { ...detail, message, type: `${cause.type} ${cause.code}` };
}

function kindOf(status: number, words: string): FailureKind {
  if (UNREADABLE_CALL.test(words)) return "unreadableCall";
  if (status === 402 || QUOTA.test(words)) return "quota";
  if (status === 413 || (status === 429 && /request too large/i.test(words))) return "overflow";
  if (status === 429 || status === 408) return "busy";
  if (status === 401) return "auth";
  const [kind] = BY_WORDS.find(([, pattern]) => pattern.test(words)) ?? [];
  if (kind) return kind;
  if (status === 403) return "auth";
  if ([404, 405, 501].includes(status)) return "wrongAddress";
  if (status >= 500) return "busy";
  return EXTRAS.test(words) ? "noExtras" : "rejected";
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

export function unknownForm(problem: string): Failure {
  return new Failure("rejected", `the answer has an unknown form (${problem})`);
}

export function endedEarly(): Failure {
  return new Failure("dropped", "the reply ended before it was complete");
}
