// The rules for Ruby. `def self.open` and `def open` share a symbol, as plans seldom tell them apart.
import { nameSet } from "../../../core/text.ts";
import { callable, childOfType, fieldText, type SyntaxRule, type SyntaxRules } from "../rule.ts";

const ATTRIBUTES = nameSet("attr_reader attr_writer attr_accessor");
/** Calls that define the method which their first argument names. */
const DEFINERS = nameSet("define_method alias_method scope");
const NEW_CLASS = /^(?:(?:Struct|Class)\.new|Data\.define)\b/;

const method: SyntaxRule = (node, scope) => ({
  ...callable(node, scope),
  body: node.childForFieldName("body") ?? childOfType(node, "end"),
});

function namespace(kind: string): SyntaxRule {
  return (node) => ({
    name: fieldText(node, "name")?.replace(/^::/, ""),
    kind,
    body: node.childForFieldName("body") ?? childOfType(node, "end"),
  });
}

export const RUBY: SyntaxRules = {
  class: namespace("class"),
  module: namespace("module"),
  method,
  singleton_method: method,
  alias: (node) => ({ name: fieldText(node, "name")?.replace(/^:/, ""), kind: "method" }),
  assignment(node, scope) {
    const target = scope.isLocal ? null : node.childForFieldName("left");
    if (target?.type !== "constant") return undefined;
    const body = node.childForFieldName("right");
    return { name: target.text, kind: NEW_CLASS.test(body?.text ?? "") ? "class" : "constant", body };
  },
  call(node, scope) {
    if (scope.isLocal || !scope.symbol) return undefined;
    const callee = node.firstChild?.type === "identifier" ? node.firstChild.text : "";
    if (!ATTRIBUTES.has(callee) && !DEFINERS.has(callee)) return undefined;
    const body = node.childForFieldName("arguments");
    const symbols = body?.namedChildren.filter(({ type }) => type === "simple_symbol") ?? [];
    const [name, ...otherNames] = symbols.map(({ text }) => text.slice(1));
    return DEFINERS.has(callee)
      ? { name, kind: "method", body, runs: true }
      : { name, otherNames, kind: "property", body };
  },
};
