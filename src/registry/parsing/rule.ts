// The building blocks with which each language says what its syntax nodes define.
import type { Node } from "web-tree-sitter";

export interface NodeDefinition {
  /** Its name, which is added to the enclosing symbol. Absent for an anonymous function. */
  name?: string | undefined;
  /** Whether it is the anonymous default export, which is named after its file. */
  isDefaultExport?: boolean;
  /** The further names that it declares, as `int a, b` does. */
  otherNames?: string[];
  /** The node that it ends with, where that is a later one. */
  last?: Node;
  /** Its kind. Absent if the node only qualifies what is inside it, as a Rust `impl` does. */
  kind?: string | undefined;
  /** Its body, where the signature ends. Without one, the whole node is the signature. */
  body?: Node | null | undefined;
  /** The function, class or object that this node gives its name to. */
  value?: Node | null | undefined;
  /** Whether it is code that runs, so that variables inside it are local. */
  runs?: boolean;
}

export interface SyntaxScope {
  symbol: string;
  kind: string | undefined;
  isLocal: boolean;
  value: Node | null | undefined;
}

export type SyntaxRule = (node: Node, scope: SyntaxScope) => NodeDefinition | undefined;
/** A language's rules, by node type. */
export type SyntaxRules = Record<string, SyntaxRule>;

export function fieldText(node: Node, field: string): string | undefined {
  return node.childForFieldName(field)?.text;
}

export function childOfType(node: Node, ...types: string[]): Node | undefined {
  return node.children.find(({ type }) => types.includes(type));
}

export const callable: SyntaxRule = (node, scope) => ({
  name: fieldText(node, "name"),
  kind: scope.symbol && !scope.isLocal && scope.kind !== "module" ? "method" : "function",
  body: node.childForFieldName("body"),
  runs: true,
});

export const anonymous: SyntaxRule = () => ({ runs: true });

/** The rule for a definition whose members have contracts of their own. */
export function container(kind: string): SyntaxRule {
  return (node) => ({ name: fieldText(node, "name"), kind, body: node.childForFieldName("body") });
}

/** The rule for a definition that is all contract, as a struct is with its fields. */
export function shape(kind: string): SyntaxRule {
  return (node) => ({ name: fieldText(node, "name"), kind });
}

export const constant: SyntaxRule = (node, scope) =>
  scope.isLocal
    ? undefined
    : {
        name: fieldText(node, "name"),
        kind: scope.symbol && scope.kind !== "module" ? "property" : "constant",
        body: node.childForFieldName("value"),
      };
