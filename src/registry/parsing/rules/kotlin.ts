// The rules for Kotlin, whose grammar has no field names. A companion object's members are its class's own.
import type { Node } from "web-tree-sitter";
import { anonymous, callable, childOfType, constant, type SyntaxRule, type SyntaxRules } from "../rule.ts";

const type: SyntaxRule = (node) => ({
  name: childOfType(node, "type_identifier")?.text,
  kind: childOfType(node, "interface", "enum", "object")?.type ?? "class",
  body: childOfType(node, "class_body", "enum_class_body"),
});

const property: SyntaxRule = (node, scope) => {
  const name = childOfType(node, "variable_declaration")?.firstNamedChild;
  if (!name || scope.isLocal) return undefined;
  return {
    ...constant(node, scope),
    name: withReceiver(node, name, scope.symbol),
    body: childOfType(node, "=", "property_delegate", "getter"),
    last: lastAccessorOf(node),
  };
};

export const KOTLIN: SyntaxRules = {
  class_declaration: type,
  object_declaration: type,
  type_alias: (node) => ({ name: childOfType(node, "type_identifier")?.text, kind: "type" }),
  enum_entry: (node) => ({ name: childOfType(node, "simple_identifier")?.text }),
  function_declaration(node, scope) {
    const name = childOfType(node, "simple_identifier");
    const body = childOfType(node, "function_body");
    return { ...callable(node, scope), name: name && withReceiver(node, name, scope.symbol), body };
  },
  secondary_constructor: (node) => ({
    name: "constructor",
    kind: "method",
    body: childOfType(node, "constructor_delegation_call", "{"),
    runs: true,
  }),
  property_declaration: property,
  anonymous_initializer: anonymous,
  anonymous_function: anonymous,
  lambda_literal: anonymous,
  getter: anonymous,
  setter: anonymous,
};

/** A top-level extension is named with the type that it extends: `List.second`. */
function withReceiver(declaration: Node, name: Node, owner: string): string {
  const receiver = childOfType(declaration, "user_type", "nullable_type");
  const isExtension = !owner && receiver && receiver.startIndex < name.startIndex;
  return isExtension ? `${receiver.text.replace(/[<?].*/s, "")}.${name.text}` : name.text;
}

/** The grammar puts a getter or setter that has a line of its own beside the property. */
function lastAccessorOf(property: Node): Node {
  const next = property.nextNamedSibling;
  return next?.type === "getter" || next?.type === "setter" ? lastAccessorOf(next) : property;
}
