// The rules for Swift. An extension's members are those of the type that it extends.
import {
  anonymous,
  callable,
  childOfType,
  constant,
  container,
  fieldText,
  type SyntaxRule,
  type SyntaxRules,
  shape,
} from "../rule.ts";

const type: SyntaxRule = (node, scope) => {
  const kind = fieldText(node, "declaration_kind") ?? "class";
  if (kind === "extension") return { name: fieldText(node, "name")?.replace(/<.*/s, "") };
  return container(kind === "actor" ? "class" : kind)(node, scope);
};

const property: SyntaxRule = (node, scope) => {
  const [name, ...otherNames] = node
    .childrenForFieldName("name")
    .flatMap((pattern) => fieldText(pattern, "bound_identifier") ?? []);
  const body = childOfType(node, "=", "computed_property", "willset_didset_block");
  return scope.isLocal ? undefined : { ...constant(node, scope), name, otherNames, body, runs: true };
};

/** The rule for a member that has a keyword in place of a name. */
function special(name: string): SyntaxRule {
  return (node) => ({
    name,
    kind: "method",
    body: childOfType(node, "function_body", "computed_property"),
    runs: true,
  });
}

export const SWIFT: SyntaxRules = {
  class_declaration: type,
  protocol_declaration: type,
  typealias_declaration: shape("type"),
  function_declaration: callable,
  protocol_function_declaration: callable,
  init_declaration: special("init"),
  deinit_declaration: special("deinit"),
  subscript_declaration: special("subscript"),
  property_declaration: property,
  protocol_property_declaration: property,
  lambda_literal: anonymous,
};
