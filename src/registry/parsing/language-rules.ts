// What each language's syntax nodes define. JavaScript's rules have a file of their own.
import type { Node } from "web-tree-sitter";
import type { Grammar } from "./grammars.ts";
import { JAVASCRIPT } from "./javascript-rules.ts";
import { anonymous, callable, constant, container, fieldText, type SyntaxRules, shape } from "./rule.ts";

const PYTHON: SyntaxRules = {
  function_definition: callable,
  class_definition: container("class"),
  assignment(node, scope) {
    const target = scope.isLocal ? null : node.childForFieldName("left");
    if (target?.type !== "identifier") return undefined;
    const kind = scope.symbol ? "property" : "constant";
    return { name: target.text, kind, body: node.childForFieldName("right") };
  },
};

const GO: SyntaxRules = {
  function_declaration: callable,
  func_literal: anonymous,
  method_declaration(node, scope) {
    const receiver = typeNameIn(node.childForFieldName("receiver"));
    return { ...callable(node, scope), name: `${receiver}.${fieldText(node, "name")}`, kind: "method" };
  },
  type_spec: shape("type"),
  type_alias: shape("type"),
  method_elem: shape("method"),
  const_spec: constant,
  var_spec: constant,
};

const RUST: SyntaxRules = {
  function_item: callable,
  function_signature_item: callable,
  impl_item: (node) => ({ name: typeNameIn(node.childForFieldName("type")) }),
  mod_item: (node, scope) => (node.childForFieldName("body") ? container("module")(node, scope) : undefined),
  trait_item: container("trait"),
  struct_item: shape("struct"),
  union_item: shape("struct"),
  enum_item: shape("enum"),
  type_item: shape("type"),
  macro_definition: shape("macro"),
  const_item: constant,
  static_item: constant,
};

/** The rules for Java, C# and PHP, which name their nodes alike. */
const CLASS_BASED: SyntaxRules = {
  class_declaration: container("class"),
  record_declaration: container("class"),
  struct_declaration: container("struct"),
  interface_declaration: container("interface"),
  annotation_type_declaration: container("interface"),
  trait_declaration: container("trait"),
  enum_declaration: container("enum"),
  method_declaration: callable,
  constructor_declaration: callable,
  function_definition: callable,
  lambda_expression: anonymous,
  static_initializer: anonymous,
  accessor_declaration: anonymous,
  variable_declarator: constant,
  property_declaration: constant,
};

const RUBY: SyntaxRules = {
  class: container("class"),
  module: container("module"),
  method: callable,
  singleton_method: callable,
};

export const RULES: Record<Grammar, SyntaxRules> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: PYTHON,
  go: GO,
  rust: RUST,
  java: CLASS_BASED,
  "c-sharp": CLASS_BASED,
  php: CLASS_BASED,
  ruby: RUBY,
};

/** The type's bare name: `Store` in `*Store[K]` and in `&'a db::Store<T>`. */
function typeNameIn(node: Node | null): string | undefined {
  return node?.descendantsOfType("type_identifier")[0]?.text;
}
