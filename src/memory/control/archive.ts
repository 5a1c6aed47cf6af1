// The document that `mem export` writes. A released version's shape never changes: add another.
import * as z from "zod";
import { messageOf, TetherError } from "../../core/errors.ts";
import { describeRejection } from "../../core/json.ts";
import { planSchema } from "../../intents/plan.ts";
import { MEMORY_KINDS } from "../synthesis/memory.ts";
import { threadSchema } from "../threads/thread-schema.ts";

export const ARCHIVE_FORMAT = "tether-memory";
export const ARCHIVE_VERSION = 1;
export const MAX_ARCHIVE_MB = 256;

const id = z
  .string()
  .regex(/^[0-9a-z-]{8,64}$/, "expected an id of 8 to 64 lower-case letters, digits and dashes");
/** A time, up to the latest that a `Date` can hold. */
const time = z.int().min(0).max(8.64e15);
const words = (most: number): z.ZodString => z.string().max(most).regex(/\S/, "expected some text");
const path = z
  .string()
  .refine((file) => !/^$|^\/|(?:^|\/)\.\.(?:\/|$)/.test(file), "expected a path inside the repository");

const body = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["prompt", "reply"]), text: z.string() }),
  z.object({ type: z.literal("plan"), plan: planSchema }),
  z.object({
    type: z.literal("tool"),
    cmd: z.string(),
    shell: z.string().optional(),
    read: z.array(z.string()),
    modified: z.array(z.string()),
    failed: z.boolean(),
    output: z.string(),
  }),
  z.object({
    type: z.literal("gate"),
    command: z.string(),
    outcome: z.enum(["passed", "failed", "broken"]),
    exitCode: z.int().nullable(),
    output: z.string(),
    tree: z.string().nullable(),
  }),
]);

const observation = z.object({
  id,
  kind: z.enum(MEMORY_KINDS),
  title: words(1000),
  text: words(16_000),
  files: z.array(path),
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,64}$/, "expected a commit's hash")
    .nullable(),
  fingerprints: z
    .array(
      z
        .string()
        .regex(/^[0-9a-f]{12}$/, "expected a file's fingerprint")
        .nullable(),
    )
    .optional(),
  sessionId: id.nullable(),
  traces: z.array(id),
  corrected: z.boolean(),
  createdAt: time,
  updatedAt: time,
});

const archiveSchema = z.object({
  format: z.literal(ARCHIVE_FORMAT),
  version: z.literal(ARCHIVE_VERSION),
  memories: z.array(observation.extend({ observations: z.array(id) })),
  observations: z.array(observation),
  traces: z.array(z.object({ id, sessionId: id, at: time, body })),
  pins: z.array(z.object({ key: words(400), value: words(4000), updatedAt: time })),
  summaries: z.array(
    z.object({ sessionId: id, id: id.optional(), goal: z.string(), text: z.string(), updatedAt: time }),
  ),
  threads: z.array(threadSchema.unwrap().extend({ id, updatedAt: time })),
  sessions: z.array(
    z.object({ id, agent: words(200), goal: z.string(), completed: z.boolean(), createdAt: time }),
  ),
});
export type Archive = z.infer<typeof archiveSchema>;

export function parseArchive(text: string, source: string): Archive {
  const refusal = (problem: string): TetherError =>
    new TetherError(`cannot import ${source}: ${problem}. Nothing was imported.`);
  if (text.trim() === "") throw refusal("it is empty");
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    // Node may quote the text, which has not been redacted.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    throw refusal(`it is not JSON, or is cut short${place ? ` (${place})` : ""}. Export it again`);
  }
  const { format, version } = Object(json);
  if (format !== ARCHIVE_FORMAT)
    throw refusal(`it has no "format": "${ARCHIVE_FORMAT}". Give a file that \`tether mem export\` wrote`);
  if (typeof version === "number" && version > ARCHIVE_VERSION)
    throw refusal(
      `it is of version ${version}, and this release reads up to ${ARCHIVE_VERSION}. Upgrade tether`,
    );
  const { data, error } = archiveSchema.safeParse(json);
  if (error) throw refusal(describeRejection(error));
  const problem = repeatedId(data) ?? brokenLink(data);
  if (problem) throw refusal(problem);
  return data;
}

function repeatedId(archive: Archive): string | undefined {
  const { memories, observations, threads, sessions, traces, pins, summaries } = archive;
  const groups = [
    idsOf([...memories, ...observations, ...threads, ...sessions, ...traces]),
    pins.map(({ key }) => key.trim()),
    summaries.map(({ id, sessionId }) => id ?? sessionId),
  ];
  const repeated = groups.flatMap((group) =>
    group.toSorted().filter((each, at, all) => each === all[at - 1]),
  );
  return repeated[0] && `"${repeated[0]}" is in it twice`;
}

function brokenLink({ memories, observations, traces, summaries, sessions }: Archive): string | undefined {
  const links = [
    ["observation", memories.flatMap((each) => each.observations), observations],
    ["trace", [...memories, ...observations].flatMap((each) => each.traces), traces],
    ["session", [...traces, ...summaries].map((each) => each.sessionId), sessions],
  ] as const;
  for (const [kind, cited, present] of links) {
    const known = new Set(idsOf(present));
    const missing = cited.find((each) => !known.has(each));
    if (missing) return `it cites ${kind} ${missing}, which is not in it`;
  }
  return undefined;
}

function idsOf(items: readonly { id: string }[]): string[] {
  return items.map((item) => item.id);
}
