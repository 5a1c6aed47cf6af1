// The rules for Java, C# and PHP, which name their nodes alike. A package or namespace is no part of a symbol.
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

const SHARED: SyntaxRules = {
  class_declaration: container("class"),
  record_declaration: container("class"),
  interface_declaration: container("interface"),
  enum_declaration: container("enum"),
  method_declaration: callable,
  constructor_declaration: callable,
  lambda_expression: anonymous,
};

export const JAVA: SyntaxRules = {
  ...SHARED,
  annotation_type_declaration: container("interface"),
  static_initializer: anonymous,
  variable_declarator: constant,
};

/** The rule for a C# member whose name is not its `name` field. */
function special(nameOf: (field: (name: string) => string | undefined) => string): SyntaxRule {
  return (node) => ({
    name: nameOf((field) => fieldText(node, field)),
    kind: "method",
    body: childOfType(node, "block", "accessor_list", "arrow_expression_clause"),
    runs: true,
  });
}

/** A C# field, property or event. Its value and its accessors are its body. */
const member: SyntaxRule = (node, scope) => {
  const defined = constant(node, scope);
  return (
    defined && {
      ...defined,
      body: childOfType(node, "accessor_list", "arrow_expression_clause", "="),
      runs: true,
    }
  );
};

export const C_SHARP: SyntaxRules = {
  ...SHARED,
  struct_declaration: container("struct"),
  delegate_declaration: shape("type"),
  local_function_statement: callable,
  destructor_declaration: special((field) => `~${field("name")}`),
  indexer_declaration: special(() => "this"),
  operator_declaration: special((field) => `operator${field("operator")}`),
  conversion_operator_declaration: special((field) => `operator ${field("type")?.split(".").at(-1)}`),
  variable_declarator: member,
  property_declaration: member,
  event_declaration: member,
};

/** A PHP constant or property, which is named without its `$`. */
const element: SyntaxRule = (node, scope) => {
  const defined = constant(node, scope);
  const name = node.firstNamedChild?.text.replace("$", "");
  return defined && { ...defined, name, body: childOfType(node, "=") };
};

export const PHP: SyntaxRules = {
  ...SHARED,
  trait_declaration: container("trait"),
  function_definition: callable,
  anonymous_function: anonymous,
  const_element: element,
  property_element: element,
};
