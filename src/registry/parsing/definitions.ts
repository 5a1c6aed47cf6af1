// Finds the definitions in a syntax tree, with their extents and contracts.
import type { Node } from "web-tree-sitter";
import { nameSet } from "../../core/text.ts";
import { checksum } from "../checksum.ts";
import type { SyntaxRules, SyntaxScope } from "./rule.ts";

export interface LocatedDefinition {
  symbol: string;
  kind: string;
  contract: string;
  node: Node;
}

const COMMENTS = ["comment", "line_comment", "block_comment"];
const PREFIXES = new Set([...COMMENTS, "decorator", "attribute_item"]);
const WRAPPERS = nameSet(`export_statement ambient_declaration lexical_declaration variable_declaration
  expression_statement decorated_definition type_declaration const_declaration var_declaration field_declaration
  constant_declaration`);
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

    const { body, value, runs = false } = defined;
    const name = defined.isDefaultExport ? exportName : defined.name;
    const kind = name ? defined.kind : undefined;
    const symbol = [scope.symbol, name?.replaceAll("::", ".")].filter(Boolean).join(".");
    open.push({
      symbol,
      kind,
      value,
      isLocal: runs || (scope.isLocal && kind !== "class"),
      end: node.endIndex,
    });
    if (kind) definitions.push({ symbol, kind, node, contract: signatureOf(node, body, source) });
  }
  return withSharedContracts(definitions);
}

/** The first and last node of a definition as a reader sees it: with `export`, decorators and its comment. */
export function extentOf(node: Node): { first: Node; last: Node } {
  let last = node;
  for (let outer = last.parent; outer && wrapsOnly(outer, last); outer = last.parent) last = outer;
  let first = last;
  for (let above = precedingNode(first); above && introduces(above, first); above = precedingNode(first))
    first = above;
  return { first, last };
}

function wrapsOnly(outer: Node, inner: Node): boolean {
  return (
    WRAPPERS.has(outer.type) && outer.namedChildren.filter(({ type }) => type === inner.type).length === 1
  );
}

/** The node before this one. Python and Ruby put the comment on a body's first member outside the body. */
function precedingNode(node: Node): Node | null {
  const { previousSibling, parent } = node;
  return previousSibling ?? (parent?.startIndex === node.startIndex ? parent.previousSibling : null);
}

function introduces(above: Node, below: Node): boolean {
  if (!PREFIXES.has(above.type) || lastRowOf(above) < below.startPosition.row - 1) return false;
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
