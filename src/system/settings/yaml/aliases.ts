import { type Alias, type Document, isAlias, isCollection, isNode, isPair, type Node, visit } from "yaml";

const MOST_ALIASES = 400;
const MOST_REPEATED_VALUES = 20_000;

/** What each alias stands for. Counts what they would repeat, as the library's limit passes over merge keys. */
export function resolveAliases(
  document: Document,
  invalid: (cause: string, node: Node) => Error,
): Map<Alias, Node> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  let repeated = 0;
  const count = (node: unknown): void => {
    if (isAlias(node)) count(targets.get(node));
    else if (isPair(node)) count(node.value);
    else if (repeated++ <= MOST_REPEATED_VALUES && isCollection(node)) node.items.forEach(count);
  };
  visit(document, (_key, node, ancestors) => {
    if (isNode(node) && node.anchor) anchors.set(node.anchor, node);
    if (!isAlias(node)) return;
    const target = anchors.get(node.source);
    if (!target)
      throw invalid(
        `*${node.source} reads as an alias, and no anchor above has that name; put a glob that starts with * in quotes`,
        node,
      );
    if (ancestors.includes(target)) throw invalid(`the alias *${node.source} is inside its own anchor`, node);
    targets.set(node, target);
    count(target);
    if (targets.size > MOST_ALIASES || repeated > MOST_REPEATED_VALUES)
      throw invalid("the aliases repeat too much; write the values out", node);
  });
  return targets;
}
