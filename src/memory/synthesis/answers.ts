// Reads what the provider answered. An answer with any fault is rejected whole.
import * as z from "zod";
import { describeRejection, leadingObject, parseLenientJson } from "../../core/json.ts";
import { redact } from "../../core/redaction.ts";
import { printable, truncate, unique } from "../../core/text.ts";
import { MEMORY_KINDS } from "./memory.ts";

/** A text field, cut to `length`. It is redacted first, because half of a secret is not recognised. */
const words = (length: number): z.ZodType<string> =>
  z
    .string()
    .regex(/[\p{L}\p{N}]/u, "expected words")
    .transform((text) => truncate(printable(redact(text)).trim(), length));

const contentShape = {
  kind: z.enum(MEMORY_KINDS),
  title: words(100),
  text: words(600),
  files: z
    .array(z.string())
    .nullish()
    .transform((files) => files ?? []),
};

export type MemoryContent = z.infer<z.ZodObject<typeof contentShape>>;

/** What a request held, by the labels that it went under. */
export type Labelled<T> = ReadonlyMap<string, T>;

export function labelled<T>(letter: string, items: readonly T[]): Labelled<T> {
  return new Map(items.map((item, index) => [`${letter}${index + 1}`, item]));
}

export function readObservations<T>(
  answer: string,
  traces: Labelled<T>,
): (MemoryContent & { traces: T[] })[] {
  return readList(answer, "observations", z.object({ ...contentShape, traces: citations(traces) }));
}

export function readMemories<T>(
  answer: string,
  observations: Labelled<T>,
  memories: Labelled<T>,
): (MemoryContent & { observations: T[]; revises?: T | null })[] {
  const links = { observations: citations(observations), revises: citation(memories).nullish() };
  return readList(answer, "memories", z.object({ ...contentShape, ...links }));
}

function citation<T>(given: Labelled<T>): z.ZodType<T> {
  return z
    .string()
    .refine((label) => given.has(label), "it cites something that was not in the request")
    .transform((label) => given.get(label) as T);
}

function citations<T>(given: Labelled<T>): z.ZodType<T[]> {
  return z.array(citation(given)).min(1, "it cites nothing").transform(unique);
}

/**
 * Reads the list in the last object that opens with `key`. What comes before that is reasoning, which may hold
 * drafts.
 */
function readList<T>(text: string, key: string, item: z.ZodType<T>): T[] {
  const start = [...text.matchAll(new RegExp(String.raw`\{\s*"${key}"\s*:`, "g"))].at(-1)?.index;
  const json = parseLenientJson(leadingObject(text.slice(start ?? Math.max(0, text.indexOf("{")))));
  if ("problem" in json) throw rejection(json.problem);
  const { data, error } = z.object({ [key]: z.array(item) }).safeParse(json.value);
  if (error) throw rejection(describeRejection(error));
  return data[key] ?? [];
}

function rejection(cause: string): Error {
  return new Error(`the provider's answer was rejected (${cause}). If that goes on, change synthesis_model.`);
}
