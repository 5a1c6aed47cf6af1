// What a user wrote, in a file or in code, and the check of it against a schema.
import * as z from "zod";
import { TetherError } from "../../../core/errors.ts";
import { choices } from "../../../core/spelling.ts";
import { printable, truncate } from "../../../core/text.ts";

/** The keys and indexes that lead to a value. */
export type KeyPath = readonly PropertyKey[];

export interface WrittenValue {
  value: unknown;
  /** The error for a fault at `keyPath`, with its line if it is in a file. */
  invalid(cause: string, keyPath?: KeyPath): Mistake;
}

/** One thing that is wrong with what a user wrote. */
export class Mistake extends TetherError {
  readonly reason: string;
  readonly line: number | undefined;

  constructor(subject: string, reason: string, line?: number) {
    super(`invalid ${subject}${line === undefined ? "" : `, line ${line}`}: ${reason}.`);
    this.reason = reason;
    this.line = line;
  }
}

export function writtenInCode(value: unknown, subject: string): WrittenValue {
  return { value, invalid: (cause) => new Mistake(subject, cause) };
}

/**
 * The value as the schema parses it, or an error for its first fault. `label` picks the keys that the message
 * names.
 */
export function checkWritten<T>(
  written: WrittenValue,
  schema: z.ZodType<T>,
  label: (keyPath: KeyPath) => KeyPath = (keyPath) => keyPath.slice(0, 1),
): T {
  const result = schema.safeParse(written.value);
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key is the cause of a missing one.
  const unknown = issues.filter((issue) => issue.code === "unrecognized_keys");
  throw mistakesOf(written, [...unknown, ...issues].slice(0, 1), label)[0];
}

/** A schema's issues, each at its place. One about unknown keys has a line of its message for each key. */
export function mistakesOf(
  { invalid }: WrittenValue,
  issues: z.core.$ZodIssue[],
  label: (keyPath: KeyPath) => KeyPath,
): Mistake[] {
  return issues.flatMap((issue) => {
    const { path, message } = issue;
    const at = (reason: string, ...key: string[]): Mistake =>
      invalid([...label(path), reason].join(": "), [...path, ...key]);
    if (issue.code !== "unrecognized_keys") return at(message);
    const reasons = message.split("\n");
    return issue.keys.map((key, index) => at(reasons[index] ?? message, key));
  });
}

/**
 * A schema of `key: value` lines with only these keys. A key with no value is absent. `advice` explains likely
 * unknown keys.
 */
export function mapping<Shape extends z.ZodRawShape>(
  shape: Shape,
  advice: Record<string, string> = {},
): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  const explain = (key: string): string =>
    (Object.hasOwn(advice, key) && advice[key]) ||
    `unknown key "${quotable(key)}"${choices(key, Object.keys(shape), "keys")}`;
  const isEmpty = ([key, value]: [string, unknown]): boolean => value == null && Object.hasOwn(shape, key);
  return z.preprocess(
    (value) =>
      isMapping(value) ? Object.fromEntries(Object.entries(value).filter((pair) => !isEmpty(pair))) : value,
    z.strictObject(shape, {
      error: (issue) =>
        issue.code === "unrecognized_keys"
          ? issue.keys.map(explain).join("\n")
          : "expected `key: value` lines",
    }),
  );
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A user's word, fit to repeat in a message. */
export function quotable(word: string): string {
  return truncate(printable(word), 60);
}
