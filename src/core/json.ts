import { createScanner, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type { ZodError, ZodType } from "zod";

export type ValueOrProblem<T> = { value: T } | { problem: string };

/**
 * The limit on nesting. Whatever walks a value, `JSON.stringify` included, would run out of stack at a few
 * thousand.
 */
const DEEPEST_JSON = 200;
const TOO_DEEP = "the JSON is nested too deeply";

/** `JSON.parse`, which also throws for a value that is too deep to be used. */
export function parseStrictJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (isDeeperThan(DEEPEST_JSON, value)) throw new SyntaxError(TOO_DEEP);
  return value;
}

/** Reads JSON as people and models write it, with comments and trailing commas. */
export function parseLenientJson(text: string): ValueOrProblem<unknown> {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    return { problem: TOO_DEEP };
  }
  if (isDeeperThan(DEEPEST_JSON, value)) return { problem: TOO_DEEP };
  const [error] = errors;
  if (!error) return { value };
  const lines = text.slice(0, error.offset).split(/\r\n|\r|\n/);
  const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
  const where = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  return { problem: `${where}: invalid JSON (${cause.toLowerCase()})` };
}

/** The complete lines of a program's output that are JSON of this shape. */
export function parseJsonLines<T>(output: string, schema: ZodType<T>): T[] {
  return output
    .split("\n")
    .slice(0, -1)
    .map(parseLenientJson)
    .flatMap((line) => ("value" in line ? (schema.safeParse(line.value).data ?? []) : []));
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((each) => isDeeperThan(levels - 1, each));
}

/** The object that opens `text`, without what follows it; all of `text` if it never closes. */
export function leadingObject(text: string): string {
  const scanner = createScanner(text, true);
  let depth = 0;
  do {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === "{") depth++;
    if (first === "}") depth--;
  } while (depth > 0 && scanner.getPosition() < text.length);
  return text.slice(0, scanner.getPosition());
}

/** The first thing that a schema rejected, as "key: cause". */
export function describeRejection({ issues: [issue] }: ZodError): string {
  const where = issue?.path.map(String).join(".");
  return `${where ? `${where}: ` : ""}${issue?.message}`;
}

/** The same value, with every string in it replaced. */
export function mapStrings<T>(value: T, replace: (text: string) => string): T {
  if (typeof value === "string") return replace(value) as T;
  if (Array.isArray(value)) return value.map((each) => mapStrings(each, replace)) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, mapStrings(each, replace)]),
  ) as T;
}
