// The rules for C and C++. A namespace is no part of a symbol, and a prototype counts as a definition, since it holds
// the contract.
import type { Node } from "web-tree-sitter";
import { nameSet } from "../../../core/text.ts";
import { anonymous, childOfType, type SyntaxRule, type SyntaxRules, shape } from "../rule.ts";

const NAMES =
  nameSet(`identifier field_identifier type_identifier primitive_type qualified_identifier destructor_name
  operator_name operator_cast template_function template_method`);
/** A macro that writes a function's heading, such as `TEST(Store, Expires)`. */
const HEADING_MACRO =
  /^(?:static\s+)?([A-Z][A-Z\d_]{2,})\s*\(\s*(?:"([^"]+)"|(\w+)\s*(?:,\s*(\w+)\s*\)|[,)]))[^{]*\{/;

const functionDefinition: SyntaxRule = (node, scope) => {
  if (scope.isLocal) return { runs: true };
  const body = childOfType(node, "field_initializer_list") ?? node.childForFieldName("body");
  const name = nameByMacro(node, scope.symbol) ?? declared(node.childForFieldName("declarator")).name;
  return { name, kind: scope.symbol || name?.includes("::") ? "method" : "function", body, runs: true };
};

const declaration: SyntaxRule = (node, scope) => {
  const type = node.childForFieldName("type");
  if (scope.isLocal || node.parent?.type === "friend_declaration") return { runs: true };
  if (type?.childForFieldName("body") && type.childForFieldName("name")) return undefined;
  const declarators = node.childrenForFieldName("declarator");
  const [first, ...others] = declarators.map(declared);
  if (!first?.name) return undefined;
  // With no type, it is a constructor or the call of a macro.
  if (!type && /^[A-Z\d_]+$/.test(first.name) && !scope.symbol.endsWith(first.name)) return undefined;

  const isMember = Boolean(scope.symbol) || first.name.includes("::");
  if (first.isFunction) return { name: first.name, kind: isMember ? "method" : "function", runs: true };
  const value = declarators[0]?.childForFieldName("value") ?? node.childForFieldName("default_value");
  return {
    name: first.name,
    otherNames: others.flatMap(({ name }) => name ?? []),
    kind: isMember ? "property" : "constant",
    body: others.length > 0 ? declarators[0] : value,
    runs: true,
  };
};

const typedef: SyntaxRule = (node) => {
  const [name, ...otherNames] = node
    .childrenForFieldName("declarator")
    .flatMap((each) => declared(each).name ?? []);
  return { name, otherNames, kind: "type" };
};

/** The rule for a struct or the like, where it is defined and not just referred to. */
function specifier(kind: string, members: "own contracts" | "one contract"): SyntaxRule {
  return (node, scope) => {
    const [body, written] = [node.childForFieldName("body"), node.childForFieldName("name")];
    if (!body || scope.isLocal) return undefined;
    const name = written ? plainName(written) : undefined;
    // `typedef struct store { … } store` is one definition.
    if (node.parent?.type === "type_definition" && scope.symbol.split(".").at(-1) === name) return undefined;
    return { name, kind, body: members === "own contracts" ? body : undefined };
  };
}

/** A `#define`. One with no value is a switch or an include guard, and no concept. */
const macro: SyntaxRule = (node, scope) => {
  const body = node.childForFieldName("value");
  const isConcept = (body || node.type === "preproc_function_def") && !scope.symbol;
  return isConcept ? { ...shape("macro")(node, scope), body } : undefined;
};

export const C: SyntaxRules = {
  function_definition: functionDefinition,
  declaration,
  type_definition: typedef,
  struct_specifier: specifier("struct", "one contract"),
  union_specifier: specifier("struct", "one contract"),
  enum_specifier: specifier("enum", "one contract"),
  preproc_def: macro,
  preproc_function_def: macro,
};

export const CPP: SyntaxRules = {
  ...C,
  class_specifier: specifier("class", "own contracts"),
  struct_specifier: specifier("struct", "own contracts"),
  field_declaration: declaration,
  alias_declaration: shape("type"),
  concept_definition: shape("type"),
  lambda_expression: anonymous,
};

/** What a declarator declares: the function `open` in `*open(void)`, and the variable `hook` in `(*hook)(void)`. */
function declared(declarator: Node | null): { name: string | undefined; isFunction: boolean } {
  let isFunction = false;
  let node = declarator;
  while (node && !NAMES.has(node.type)) {
    if (node.type === "function_declarator") isFunction = true;
    else if (node.type === "pointer_declarator") isFunction = false;
    node = node.childForFieldName("declarator") ?? node.namedChildren.find(isDeclarator) ?? null;
  }
  const name = node ? plainName(node) : undefined;
  return { name, isFunction: isFunction || /\boperator\b/.test(name ?? "") };
}

function isDeclarator({ type }: Node): boolean {
  return NAMES.has(type) || type.endsWith("_declarator");
}

/** A name without template arguments or spaces: `Store::get` for `Store<K, V> :: get`. */
function plainName(name: Node): string {
  const [scope, last] = [name.childForFieldName("scope"), name.childForFieldName("name")];
  if (!last)
    return name.text
      .replace(/\(.*/s, "")
      .replace(/\s+(?=\w)/g, " ")
      .replace(/\s+(?!\w)/g, "");
  // An unknown macro before the return type makes the grammar see a `::` that is not there.
  const isQualified = scope && name.children.some(({ type, isMissing }) => type === "::" && !isMissing);
  return isQualified ? `${plainName(scope)}::${plainName(last)}` : plainName(last);
}

/** The name in a macro's arguments: `Store.Expires` for `TEST(Store, Expires)`. */
function nameByMacro(definition: Node, owner: string): string | undefined {
  const [, macroName = "", title, ...words] = HEADING_MACRO.exec(definition.text) ?? [];
  if (owner.endsWith(macroName)) return undefined;
  return title?.replace(/[^\p{L}\p{N}]+/gu, "_") ?? words.filter(Boolean).join(".");
}
