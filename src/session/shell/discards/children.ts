import type { SyntaxNode } from "unbash";

/** The nodes directly inside one that can hold a command, in the order that the shell reaches them. */
export function childrenOf(node: SyntaxNode): readonly (SyntaxNode | undefined)[] {
  switch (node.type) {
    case "Script":
    case "CompoundList":
    case "AndOr":
    case "Pipeline":
      return node.commands;
    case "Statement":
      return [node.command];
    case "Redirected":
      return [...node.redirects, node.command];
    case "Command":
      return [...node.prefix, node.name, ...node.suffix];
    case "Subshell":
    case "BraceGroup":
    case "Function":
    case "Coproc":
    case "ArithmeticFor":
    case "CaseItem":
    case "HereDoc":
      return [node.body];
    case "If":
      return [node.clause, node.then, ...node.elif, node.else];
    case "Elif":
      return [node.clause, node.then];
    case "While":
      return [node.clause, node.body];
    case "For":
    case "Select":
      return [...(node.wordlist ?? []), node.body];
    case "Case":
      return [node.word, ...node.items];
    case "Assignment":
      return [node.value];
    case "ArrayValue":
      return node.elements;
    case "Redirect":
    case "HereString":
      return [node.target];
    case "CommandExpansion":
    case "ProcessSubstitution":
    case "ArithmeticCommandExpansion":
      return [node.script];
    case "ParameterExpansion":
      return [node.operation];
    case "TestLogical":
      return node.operands;
    default:
      if ("parts" in node) return node.parts ?? [];
      if ("expression" in node) return [node.expression];
      if ("operand" in node) return [node.operand];
      return "left" in node ? [node.left, node.right] : [];
  }
}
