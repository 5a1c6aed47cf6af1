// What each language's syntax nodes define. The longer sets of rules have files of their own.
import type { Node } from "web-tree-sitter";
import type { Grammar } from "./grammars.ts";
import { JAVASCRIPT } from "./javascript-rules.ts";
import { anonymous, callable, constant, container, fieldText, type SyntaxRules, shape } from "./rule.ts";
import { C, CPP } from "./rules/c.ts";
import { C_SHARP, JAVA, PHP } from "./rules/class-based.ts";
import { KOTLIN } from "./rules/kotlin.ts";
import { RUBY } from "./rules/ruby.ts";
import { SWIFT } from "./rules/swift.ts";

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

const SHELL: SyntaxRules = {
  function_definition: callable,
  // Only settings in capitals: a script's other variables are the steps of its work.
  variable_assignment(node, scope) {
    const statement = node.parent?.type === "declaration_command" ? node.parent : node;
    const isSetting =
      statement.parent?.type === "program" && /^[A-Z_][A-Z\d_]*$/.test(fieldText(node, "name") ?? "");
    return isSetting ? constant(node, scope) : undefined;
  },
};

export const RULES: Record<Grammar, SyntaxRules> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: PYTHON,
  go: GO,
  rust: RUST,
  java: JAVA,
  c_sharp: C_SHARP,
  php: PHP,
  c: C,
  cpp: CPP,
  kotlin: KOTLIN,
  swift: SWIFT,
  bash: SHELL,
  ruby: RUBY,
};

/** The type's bare name: `Store` in `*Store[K]` and in `&'a db::Store<T>`. */
function typeNameIn(node: Node | null): string | undefined {
  return node?.descendantsOfType("type_identifier")[0]?.text;
}
