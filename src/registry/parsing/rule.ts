// The terms in which each language says what its syntax nodes define.
import type { Node } from "web-tree-sitter";

export interface Finding {
  /** Added to the enclosing symbol. Absent for an anonymous function. */
  name?: string | undefined;
  /** Absent if the node only qualifies what is inside it, as a Rust `impl` does. */
  kind?: string | undefined;
  /** The signature ends where this starts. Without it, the whole node is the signature. */
  body?: Node | null | undefined;
  /** The function, class or object that this node gives its name to. */
  value?: Node | null | undefined;
  /** Variables inside it are local. */
  runs?: boolean;
}

export interface Scope {
  symbol: string;
  kind: string | undefined;
  isLocal: boolean;
  value: Node | null | undefined;
}

export type Rule = (node: Node, scope: Scope) => Finding | undefined;
/** By node type. */
export type Rules = Record<string, Rule>;

export function fieldText(node: Node, field: string): string | undefined {
  return node.childForFieldName(field)?.text;
}

export const callable: Rule = (node, scope) => ({
  name: fieldText(node, "name"),
  kind: scope.symbol && !scope.isLocal && scope.kind !== "module" ? "method" : "function",
  body: node.childForFieldName("body"),
  runs: true,
});

export const anonymous: Rule = () => ({ runs: true });

/** Its members have contracts of their own. */
export function container(kind: string): Rule {
  return (node) => ({ name: fieldText(node, "name"), kind, body: node.childForFieldName("body") });
}

/** All of it is contract, as with a struct's fields. */
export function shape(kind: string): Rule {
  return (node) => ({ name: fieldText(node, "name"), kind });
}

export const constant: Rule = (node, scope) =>
  scope.isLocal
    ? undefined
    : {
        name: fieldText(node, "name"),
        kind: scope.symbol && scope.kind !== "module" ? "property" : "constant",
        body: node.childForFieldName("value"),
      };
