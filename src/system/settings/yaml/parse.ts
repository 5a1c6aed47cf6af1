// The one reader of YAML. The library is slow to load, so import this file only once there is text to read.
import {
  type Alias,
  type Document,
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
import { messageOf } from "../../../core/errors.ts";
import { type KeyPath, Mistake, type WrittenValue } from "./written.ts";

const MAX_CHARACTERS = 256 * 1024;
/** The library's own measure: an anchor's uses, times those of the anchors inside it. */
const MAX_ALIAS_COUNT = 500;
const QUOTE_IT = "put the whole value in quotes";
const FREE_TEXT_KEYS = ["goal", "verify"];

export interface YamlSource {
  /** What the text is, in the words that follow "invalid" in a message. */
  subject: string;
  /** The keys whose values are text as it was typed: the branch 4.10 is not 4.1, and `true` is a command. */
  textKeys: readonly string[];
}

type Resolve = (node: unknown) => unknown;

/** Parses a text from `readTextFile`. An empty document is an empty mapping. */
export function parseYaml(text: string, { subject, textKeys }: YamlSource): WrittenValue {
  const lineStarts = [
    0,
    ...Array.from(text.slice(0, MAX_CHARACTERS).matchAll(/\n/g), ({ index }) => index + 1),
  ];
  const invalidAt = (cause: string, offset = 0): Mistake =>
    new Mistake(subject, cause, lineStarts.findLastIndex((start) => start <= offset) + 1);
  const invalid = (cause: string, node: unknown): Mistake =>
    invalidAt(cause, isNode(node) ? node.range?.[0] : 0);
  if (text.length > MAX_CHARACTERS) throw invalidAt("the file is over the limit of 256 KB");

  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: "error" });
  const [error] = document.errors;
  if (error) throw invalidAt(causeOf(error, text), error.pos[0]);

  const targets = aliasTargets(document, invalid);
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
      value: document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }) ?? {},
      invalid: (cause, keyPath = []) => invalid(cause, locate(document.contents, keyPath, resolve)),
    };
  } catch (failure) {
    // Only aliases and merges fail this late. The library gives no position, so the first alias is named.
    throw invalid(messageOf(failure), [...targets.keys()][0]);
  }
}

/** The library's words, except where they would not lead a user to the cause. */
function causeOf({ code, message, pos: [offset] }: YAMLError, text: string): string {
  if (text.startsWith("```", offset)) return "``` is Markdown and not YAML; remove those lines";
  if (code === "MULTIPLE_DOCS") return "--- starts a second document; remove it";
  if (code === "RESOURCE_EXHAUSTION") return "its lists and maps are nested too deeply";
  if (code === "DUPLICATE_KEY") return message;
  return `${message}; write \`key: value\` with plain spaces, and put a value that holds \`: \` or \`{{\` in quotes`;
}

/** The node that each alias stands for. The library reports one with no anchor, but not its line. */
function aliasTargets(document: Document, invalid: (cause: string, node: Node) => Error): Map<Alias, Node> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Value(_key, node) {
      if (node.anchor) anchors.set(node.anchor, node);
    },
    Alias(_key, alias) {
      const target = anchors.get(alias.source);
      if (!target)
        throw invalid(
          `*${alias.source} reads as an alias, and no anchor above has that name; put a glob that starts with * in quotes`,
          alias,
        );
      targets.set(alias, target);
    },
  });
  return targets;
}

/** A list's items, or the one value. */
function itemsOf(value: unknown, resolve: Resolve): Node[] {
  const node = resolve(value);
  return (isSeq(node) ? node.items.map(resolve) : [node]).filter((item) => isNode(item));
}

/** How valid YAML would silently lose part of this text, if it would. `! grep x` would even turn a gate round. */
function misreadingOf(node: Node): string | undefined {
  if (node.tag?.startsWith("!")) return "YAML drops a leading !";
  if (isScalar(node) && node.type === "PLAIN" && /^\d/.test(node.comment ?? ""))
    return "YAML drops everything from the #";
  return undefined;
}

/** The key or item that the steps lead to, or else the nearest one above it. */
function locate(node: unknown, [step, ...rest]: KeyPath, resolve: Resolve, found: unknown = node): unknown {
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
