// The rules for JavaScript and TypeScript, where most things are named by what they are assigned to.
import type { Node } from "web-tree-sitter";
import { nameSet } from "../../core/text.ts";
import {
  callable,
  container,
  fieldText,
  type NodeDefinition,
  type SyntaxRule,
  type SyntaxRules,
  shape,
} from "./rule.ts";

const FUNCTIONS = nameSet("arrow_function function_expression generator_function");
const CASTS = nameSet("parenthesized_expression as_expression satisfies_expression");
const TOP_LEVEL = nameSet("program export_statement ambient_declaration");
const DOTTED_NAME = /^[\p{L}_$#][\p{L}\p{N}_$#.]*$/u;
const IMPORT = /^(?:await\s+import|require)\s*\(/;
const EXPORTS = /^(?:module\.exports|exports|this)(?:\.|$)/;

const expression =
  (rule: SyntaxRule): SyntaxRule =>
  (node, scope) =>
    scope.kind && scope.value?.id === node.id ? undefined : rule(node, scope);

const variable: SyntaxRule = (node, scope) => {
  const value = valueIn(node, "value");
  if (isCode(value)) return named(fieldText(node, "name"), value, "function");
  if (scope.isLocal || IMPORT.test(value?.text ?? "")) return undefined;
  const isTopLevel = TOP_LEVEL.has(node.parent?.parent?.type ?? "");
  return isTopLevel ? named(fieldText(node, "name"), value, "constant") : undefined;
};

const assignment: SyntaxRule = (node, scope) => {
  const value = valueIn(node, "right");
  if (scope.isLocal && !isCode(value)) return undefined;
  const target = fieldText(node, "left") ?? "";
  const name = ownerName(target);
  // `module.exports = { … }` makes the object's members the file's own.
  if (!name) return value?.type === "object" ? { value } : defaultExport(value);
  if (isCode(value)) return named(name, value, name.includes(".") ? "method" : "function");
  if (value?.type === "object" && target.endsWith(".prototype")) return { name, value };
  const isAlias = value?.type === "identifier" || IMPORT.test(value?.text ?? "");
  return EXPORTS.test(target) && !isAlias ? named(name, value, "constant") : undefined;
};

/** `export default …`, and TypeScript's `export = …`. */
const exportedValue: SyntaxRule = (node) =>
  defaultExport(node.child(1)?.type === "=" ? node.child(2) : valueIn(node, "value"));

const pair: SyntaxRule = (node, scope) => {
  const value = valueIn(node, "value");
  if (isCode(value)) return named(keyOf(node, "key"), value, "method");
  const isMember = scope.value?.type === "object" && scope.kind !== "property";
  if (!isMember || value?.type === "identifier" || node.parent?.id !== scope.value?.id) return undefined;
  return named(keyOf(node, "key"), value, "property");
};

const field: SyntaxRule = (node) => {
  const value = valueIn(node, "value");
  return named(keyOf(node, "name") ?? keyOf(node, "property"), value, isCode(value) ? "method" : "property");
};

const method: SyntaxRule = (node, scope) => ({
  ...callable(node, scope),
  name: keyOf(node, "name"),
  kind: "method",
});

const propertyDefinition: SyntaxRule = (node, scope) => {
  if (scope.isLocal) return undefined;
  const callee = fieldText(node, "function") ?? "";
  if (!/^Object\.(?:defineProperty|defineProperties|assign)$/.test(callee)) return undefined;
  const [target, second] = node.childForFieldName("arguments")?.namedChildren ?? [];
  if (!target || !second || !DOTTED_NAME.test(target.text)) return undefined;
  const owner = ownerName(target.text);
  if (second.type !== "string") return { name: owner, value: second };
  const name = [owner, second.text.slice(1, -1)].filter(Boolean).join(".");
  return { name, kind: "property", body: second.nextNamedSibling };
};

export const JAVASCRIPT: SyntaxRules = {
  function_declaration: callable,
  generator_function_declaration: callable,
  function_signature: callable,
  function_expression: expression(callable),
  generator_function: expression(callable),
  arrow_function: expression(callable),
  class: expression((node, scope) => (node.isNamed ? container("class")(node, scope) : undefined)),
  class_declaration: container("class"),
  abstract_class_declaration: container("class"),
  method_definition: method,
  method_signature: method,
  abstract_method_signature: method,
  field_definition: field,
  public_field_definition: field,
  interface_declaration: shape("interface"),
  type_alias_declaration: shape("type"),
  enum_declaration: shape("enum"),
  internal_module: container("module"),
  variable_declarator: variable,
  assignment_expression: assignment,
  export_statement: exportedValue,
  pair,
  call_expression: propertyDefinition,
};

function named(name: string | undefined, value: Node | null, kind: string): NodeDefinition | undefined {
  if (!name || !DOTTED_NAME.test(name)) return undefined;
  if (!isCode(value)) return { name, kind, value, body: value };
  const runs = value.type !== "class";
  return { name, kind: runs ? kind : "class", value, body: value.childForFieldName("body"), runs };
}

function defaultExport(value: Node | null): NodeDefinition | undefined {
  if (!isCode(value) || value.childForFieldName("name")) return undefined;
  return { ...named("default", value, "function"), isDefaultExport: true };
}

function isCode(value: Node | null): value is Node & { isNamed: true } {
  return value !== null && (FUNCTIONS.has(value.type) || value.type === "class");
}

function valueIn(node: Node, fieldName: string): Node | null {
  let value = node.childForFieldName(fieldName);
  while (value && CASTS.has(value.type))
    value = value.namedChildren.find((child) => child.type !== "comment") ?? null;
  return value;
}

/** A member's name: `send`, `"send"` and `[send]` are all `send`. */
function keyOf(node: Node, fieldName: string): string | undefined {
  return fieldText(node, fieldName)
    ?.replace(/^["'[]|["'\]]$/g, "")
    .replace(/[^\p{L}\p{N}_$#]+/gu, "_");
}

function ownerName(target: string): string {
  return target.replace(EXPORTS, "").replace(/\.prototype\b/, "");
}
