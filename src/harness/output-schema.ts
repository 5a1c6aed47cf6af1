// `--output-schema`: the JSON Schema that a session's result must fit. It is kept as compact JSON text.
import { resolve } from "node:path";
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import { messageOf, TetherError } from "../core/errors.ts";
import { parseLenientJson, parseStrictJson, type ValueOrProblem } from "../core/json.ts";
import { redact } from "../core/redaction.ts";
import { listSome, oneLine, unique } from "../core/text.ts";
import { readTextFile } from "../system/files.ts";
import { isMapping } from "../system/settings/yaml/written.ts";

/** Every request to the model carries the schema. */
const LONGEST_SCHEMA = 32_000;
const MOST_FAULTS_TOLD = 8;
const CODE_FENCE = /^```\w*\s*\n(.*)\n\s*```$/s;

/** Returns a result as it is to be stored, or what is wrong with it, in words for the model. */
export type ResultCheck = (written: string) => ValueOrProblem<string>;

/** The text of a schema that is in a file, or is given in code. */
export function readOutputSchema(source: string | object, folder: string): string {
  const name = typeof source === "string" ? ` ${source}` : "";
  const parsed = typeof source === "string" ? parseFile(resolve(folder, source)) : { value: source };
  if ("problem" in parsed) throw invalid(parsed.problem, name);
  if (!isMapping(parsed.value)) throw invalid('expected an object, such as {"type": "object"}', name);
  const text = JSON.stringify(parsed.value);
  if (text.length > LONGEST_SCHEMA)
    throw invalid(`it is over the limit of ${LONGEST_SCHEMA} characters`, name);
  return text;
}

/** Throws if the text is no JSON Schema. Only this loads the validator. */
export async function compileOutputSchema(text: string): Promise<ResultCheck> {
  // With `$async`, which is Ajv's own, the verdict would be a promise.
  const { $schema = "2020-12", $async: _, ...schema } = JSON.parse(text) as Record<string, unknown>;
  const { VALIDATORS } = await import("./validators.ts");
  const [, make] = Object.entries(VALIDATORS).find(([draft]) => String($schema).includes(draft)) ?? [];
  if (!make) throw invalid(`its $schema is none of ${Object.keys(VALIDATORS).join(", ")}. Name one of those`);
  const ajv = make();
  requireSomeRule(ajv, Object.keys(schema));
  try {
    const fits = ajv.compile(schema);
    return (written) => checkResult(fits, written);
  } catch (error) {
    const faults = ajv.errors ? describeFaults(ajv.errors, "the schema") : messageOf(error);
    throw invalid(oneLine(faults, 400));
  }
}

/** An unknown keyword is ignored, so a sample result, or a schema in a vendor's wrapper, would let any result pass. */
function requireSomeRule(ajv: Pick<Ajv, "getKeyword" | "RULES">, keys: string[]): void {
  const isRule = (key: string): boolean => key === "type" || "code" in Object(ajv.getKeyword(key));
  const unknown = keys.filter((key) => !ajv.RULES.keywords[key]);
  if (unknown.length > 0 && !keys.some(isRule))
    throw invalid(
      `any result would fit, as JSON Schema has no keyword ${oneLine(listSome(unknown, 3), 200)}. Give a schema, such as {"type": "object"}`,
    );
}

function parseFile(path: string): ValueOrProblem<unknown> {
  const text = readTextFile(path);
  return text === undefined ? { problem: "there is no such file" } : parseLenientJson(text);
}

/** It is the stored form that has to fit, as that is what the user gets. Its numbers stay as they were written. */
function checkResult(fits: ValidateFunction, written: string): ValueOrProblem<string> {
  const json = written.replace(CODE_FENCE, "$1").trim();
  const stored = redact(json);
  try {
    if (fits(parseStrictJson(stored))) return { value: stored };
  } catch (error) {
    return { problem: `the result is not JSON (${oneLine(messageOf(error), 200)})` };
  }
  const caveat = stored === json ? "" : ", once what looks like a secret is taken out of it";
  const faults = describeFaults(fits.errors ?? [], "the result");
  return { problem: `the result does not fit the schema${caveat}: ${faults}` };
}

function describeFaults(errors: ErrorObject[], whole: string): string {
  const faults = errors.map(({ instancePath, message, params }) => {
    const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
    return `${instancePath || whole} ${message}${detail === undefined ? "" : ` (${JSON.stringify(detail)})`}`;
  });
  return listSome(unique(faults), MOST_FAULTS_TOLD);
}

function invalid(cause: string, name = ""): TetherError {
  return new TetherError(`invalid output schema${name}: ${cause}.`);
}
