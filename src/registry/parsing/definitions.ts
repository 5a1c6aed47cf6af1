// Finds the definitions in a syntax tree, with their extents and contracts.
import type { Node } from "web-tree-sitter";
import { nameSet } from "../../core/text.ts";
import { checksum } from "../checksum.ts";
import type { Definition } from "../registry.ts";
import type { SyntaxRules, SyntaxScope } from "./rule.ts";

export interface LocatedDefinition {
  symbol: string;
  kind: string;
  contract: string;
  node: Node;
  /** The node that it ends with, which is nearly always the same. */
  last: Node;
}

const COMMENTS = ["comment", "line_comment", "block_comment", "multiline_comment"];
const PREFIXES = new Set([...COMMENTS, "decorator", "attribute_item"]);
const WRAPPERS = nameSet(`export_statement ambient_declaration lexical_declaration variable_declaration
  expression_statement decorated_definition type_declaration const_declaration var_declaration field_declaration
  constant_declaration template_declaration property_declaration event_field_declaration
  declaration_command`);
const FILE_SCOPE: SyntaxScope = { symbol: "", kind: undefined, isLocal: false, value: undefined };

/** A tree's definitions in order of position, so each comes before those inside it. */
export function findDefinitions(
  root: Node,
  source: string,
  rules: SyntaxRules,
  exportName?: string,
): LocatedDefinition[] {
  const definitions: LocatedDefinition[] = [];
  const open: (SyntaxScope & { end: number })[] = [];
  for (const node of root.descendantsOfType(Object.keys(rules))) {
    while ((open.at(-1)?.end ?? Infinity) <= node.startIndex) open.pop();
    const scope = open.at(-1) ?? FILE_SCOPE;
    const defined = rules[node.type]?.(node, scope);
    if (!defined) continue;

    const { otherNames = [], body, value, last = node, runs = false } = defined;
    const name = defined.isDefaultExport ? exportName : defined.name;
    const kind = name ? defined.kind : undefined;
    const symbol = symbolIn(scope, name);
    open.push({
      symbol,
      kind,
      value,
      isLocal: runs || (scope.isLocal && kind !== "class"),
      end: node.endIndex,
    });
    if (!kind) continue;
    const contract = signatureOf(node, body, source);
    for (const each of [name, ...otherNames])
      definitions.push({ symbol: symbolIn(scope, each), kind, node, last, contract });
  }
  return withSharedContracts(definitions);
}

/** A name's dotted symbol. Kotlin and Swift put a name in backticks if it is a keyword or has spaces. */
function symbolIn(scope: SyntaxScope, name = ""): string {
  return [scope.symbol, name.replaceAll("::", ".").replaceAll("`", "")].filter(Boolean).join(".");
}

/** A definition with its lines as a reader sees them: with `export`, decorators and its comment. */
export function outlined({ node, last, ...definition }: LocatedDefinition): Definition {
  let first = node;
  for (let outer = first.parent; outer && wrapsOnly(outer, first); outer = first.parent) first = outer;
  const lastLine = Math.max(lastRowOf(first), lastRowOf(last)) + 1;
  for (let above = precedingNode(first); above && introduces(above, first); above = precedingNode(first))
    first = above;
  return { ...definition, firstLine: first.startPosition.row + 1, lastLine };
}

function wrapsOnly(outer: Node, inner: Node): boolean {
  return (
    WRAPPERS.has(outer.type) && outer.namedChildren.filter(({ type }) => type === inner.type).length === 1
  );
}

/**
 * The node before this one. Python and Ruby put the comment on a body's first member outside the body, and Kotlin
 * puts the one after the imports inside them.
 */
function precedingNode(node: Node): Node | null {
  const { previousSibling, parent } = node;
  if (previousSibling?.type === "import_list") return previousSibling.lastChild?.lastChild ?? null;
  if (previousSibling?.type === "package_header") return previousSibling.lastChild;
  return previousSibling ?? (parent?.startIndex === node.startIndex ? parent.previousSibling : null);
}

function introduces(above: Node, below: Node): boolean {
  if (!PREFIXES.has(above.type) || lastRowOf(above) < below.startPosition.row - 1) return false;
  if (above.startPosition.row === 0 && above.text.startsWith("#!")) return false;
  const before = above.previousSibling;
  return !before || PREFIXES.has(before.type) || lastRowOf(before) < above.startPosition.row;
}

/** A node's last row. Some nodes take in the newline that ends them, which does not count. */
export function lastRowOf({ startPosition, endPosition }: Node): number {
  return Math.max(startPosition.row, endPosition.row - (endPosition.column === 0 ? 1 : 0));
}

function signatureOf(node: Node, body: Node | null | undefined, source: string): string {
  const end = body?.startIndex ?? node.endIndex;
  let signature = source.slice(node.startIndex, end);
  if (/[/#]/.test(signature)) {
    const comments = node.descendantsOfType(COMMENTS, node.startPosition, body?.startPosition);
    for (const { startIndex, endIndex } of comments.filter((comment) => comment.startIndex < end).reverse())
      signature =
        signature.slice(0, startIndex - node.startIndex) + signature.slice(endIndex - node.startIndex);
  }
  // Formatters add and drop trailing separators, and swap quotes.
  return signature
    .replace(/\s+|;/g, "")
    .replace(/,(?=[)\]}>])/g, "")
    .replaceAll("'", '"');
}

function withSharedContracts(definitions: LocatedDefinition[]): LocatedDefinition[] {
  const signatures = new Map<string, Set<string>>();
  for (const { symbol, contract } of definitions)
    signatures.set(symbol, (signatures.get(symbol) ?? new Set()).add(contract));
  const contracts = new Map([...signatures].map(([symbol, all]) => [symbol, checksum([...all].sort())]));
  return definitions.map((definition) => ({
    ...definition,
    contract: contracts.get(definition.symbol) ?? "",
  }));
}
