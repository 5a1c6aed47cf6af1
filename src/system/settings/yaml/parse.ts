// The one reader of YAML. The library is slow to load, so import this file only once there is text to read.
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf, TetherError } from "../../../core/errors.ts";
import { resolveAliases } from "./aliases.ts";
import type { Place, Written } from "./written.ts";

const MAX_CHARACTERS = 256 * 1024;
const QUOTE_IT = "put the whole value in quotes";
const CAUSES: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: `a second \`key: \` starts within a value; check the indentation, or ${QUOTE_IT}`,
  RESOURCE_EXHAUSTION: "its lists and maps are nested too deeply",
  MULTIPLE_DOCS: "--- starts a second document; remove it",
  MULTILINE_IMPLICIT_KEY: "expected `key: value`, with a space after the colon",
};
// By the line that has the error, where the library's words would not lead to the cause.
const HINTS: [RegExp, string][] = [
  [/^```/, "``` is Markdown and not YAML; remove those lines"],
  [/^ *(?:- *)?(?:[\w-]+:)?[\u00a0\u3000]/, "it has a no-break or wide space; type a plain one"],
  [/^[^"']*\{\{/, `YAML reads {{ as the start of a map; ${QUOTE_IT}`],
];
const FREE_TEXT_KEYS = ["goal", "verify"];

export interface YamlSource {
  /** Follows "invalid" in a message. */
  subject: string;
  /** Their values are text as it was typed: the branch 4.10 is not 4.1, and `true` is a command. */
  textKeys: readonly string[];
}

type Resolve = (node: unknown) => unknown;

/** `text` comes from `readTextFile`. An empty document is an empty mapping. */
export function parseYaml(text: string, { subject, textKeys }: YamlSource): Written {
  const invalidAt = (cause: string, offset = 0): TetherError =>
    new TetherError(`invalid ${subject}, line ${text.slice(0, offset).split("\n").length}: ${cause}.`);
  const invalid = (cause: string, node: unknown): TetherError =>
    invalidAt(cause, isNode(node) ? node.range?.[0] : 0);
  if (text.length > MAX_CHARACTERS) throw invalidAt("the file is over the limit of 256 KB");

  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: "error" });
  const [error] = document.errors;
  if (error) throw invalidAt(explain(error, text), error.pos[0]);

  const targets = resolveAliases(document, invalid);
  const resolve: Resolve = (node) => (isAlias(node) ? targets.get(node) : node);
  visit(document, {
    Pair(_index, { key, value }) {
      if (!isScalar(key) || !textKeys.includes(String(key.value))) return;
      for (const node of itemsOf(value, resolve)) {
        const misreading = FREE_TEXT_KEYS.includes(String(key.value)) && misreadingOf(node);
        if (misreading) throw invalid(`${key.value}: ${misreading}; ${QUOTE_IT}`, node);
        if (isScalar(node) && node.value !== null) node.value = node.source;
      }
    },
  });

  try {
    return {
      value: document.toJS({ maxAliasCount: -1 }) ?? {},
      invalid: (cause, place = []) => invalid(cause, locate(document.contents, place, resolve)),
    };
  } catch (failure) {
    throw invalidAt(messageOf(failure));
  }
}

function explain({ code, message, pos: [offset] }: YAMLError, text: string): string {
  const [line = ""] = text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1);
  const [, hint] = HINTS.find(([pattern]) => pattern.test(line)) ?? [];
  return hint ?? CAUSES[code] ?? message;
}

/** A list's items, or the one value. */
function itemsOf(value: unknown, resolve: Resolve): Node[] {
  const node = resolve(value);
  return (isSeq(node) ? node.items.map(resolve) : [node]).filter((item) => isNode(item));
}

/** Valid YAML that would silently lose part of the text. `! grep x` would even turn a gate round. */
function misreadingOf(node: Node): string | undefined {
  if (node.tag?.startsWith("!")) return "YAML drops a leading !";
  if (isScalar(node) && node.type === "PLAIN" && /^\d/.test(node.comment ?? ""))
    return "YAML drops everything from the #";
  return undefined;
}

/** The key or item at `place`, else the nearest one above it. */
function locate(node: unknown, [step, ...rest]: Place, resolve: Resolve, found: unknown = node): unknown {
  const parent = resolve(node);
  if (step === undefined) return found;
  if (isSeq(parent) && typeof step === "number") return locate(parent.items[step], rest, resolve);
  const pair = pairOf(parent, String(step), resolve);
  return pair ? locate(pair.value, rest, resolve, pair.key) : found;
}

function pairOf(node: unknown, name: string, resolve: Resolve): Pair | undefined {
  if (!isMap(node)) return undefined;
  const named = (wanted: string): Pair | undefined =>
    node.items.find(({ key }) => isScalar(key) && key.source === wanted);
  const merged = itemsOf(named("<<")?.value, resolve);
  return named(name) ?? merged.map((each) => pairOf(each, name, resolve)).find(Boolean);
}
