import type { Command, ParsedScript, SyntaxNode, Word } from "unbash";
import { names } from "../text.ts";
import type { ArgumentRule } from "./argument.ts";
import { MAX_DEPTH } from "./limits.ts";
import { isReadOnlyRedirect } from "./redirects.ts";
import { isHarmlessEnvironment, isScratchVariable } from "./variables.ts";
import { readWord, type ScriptRule } from "./words.ts";

// Left out of `[[ ]]`: -v, -t and the numeric comparisons, which evaluate their operands as arithmetic.
const UNARY_TESTS = names("-b -c -d -e -f -h -L -n -p -r -s -S -w -x -z");
const BINARY_TESTS = names("= == != < > -nt -ot -ef");

/** Whether a script holds only harmless syntax, and only simple commands whose words `mayRun` accepts. */
export function isReadOnlyScript(script: ParsedScript, source: string, mayRun: ArgumentRule): boolean {
  return isReadOnlyNode(script, source, mayRun, 0);
}

function isReadOnlyNode(node: SyntaxNode, source: string, mayRun: ArgumentRule, depth: number): boolean {
  if (depth > MAX_DEPTH) return false;
  const accepts = (child: SyntaxNode): boolean => isReadOnlyNode(child, source, mayRun, depth + 1);
  switch (node.type) {
    case "Script":
      return !node.errors?.length && node.commands.every(accepts);
    case "Statement":
      return !node.background && accepts(node.command);
    case "CompoundList":
    case "AndOr":
    case "Pipeline":
      return node.commands.every(accepts);
    case "Subshell":
    case "BraceGroup":
      return accepts(node.body);
    case "If":
      return [node.clause, node.then, ...node.elif].every(accepts) && (!node.else || accepts(node.else));
    case "Elif":
      return accepts(node.clause) && accepts(node.then);
    case "For":
      return isScratchVariable(node.name.text) && [...(node.wordlist ?? []), node.body].every(accepts);
    case "While":
      return accepts(node.clause) && accepts(node.body);
    case "Redirected":
      return accepts(node.command) && node.redirects.every((each) => isReadOnlyRedirect(each, accepts));
    case "Command":
      return !hasDroppedParenthesis(node, source) && isReadOnlySimpleCommand(node, mayRun, accepts);
    case "TestCommand":
    case "TestGroup":
      return accepts(node.expression);
    case "TestLogical":
      return node.operands.every(accepts);
    case "TestNot":
      return accepts(node.operand);
    case "TestUnary":
      return UNARY_TESTS.includes(node.operator) && accepts(node.operand);
    case "TestBinary":
      return BINARY_TESTS.includes(node.operator) && accepts(node.left) && accepts(node.right);
    case "Word":
      return readWord(node, accepts) !== undefined;
    default:
      return false;
  }
}

/** The parser skips an unmatched `(` after a name without an error; zsh reads `ls (#$(cmd)` as a pattern. */
function hasDroppedParenthesis({ name }: Command, source: string): boolean {
  return name !== undefined && /^(?:[ \t]|\\\n)*\(/.test(source.slice(name.end));
}

function isReadOnlySimpleCommand(command: Command, mayRun: ArgumentRule, accepts: ScriptRule): boolean {
  const { name, prefix, args, redirects } = command;
  const assignmentsAreHarmless = prefix.every((item) => {
    if (item.type !== "Assignment") return true;
    if (item.index || item.value.type !== "Word") return false;
    const value = readWord(item.value, accepts);
    if (!value) return false;
    return name ? isHarmlessEnvironment(item.name, value) : isScratchVariable(item.name);
  });
  if (!assignmentsAreHarmless) return false;
  // Given only a redirect, zsh runs the program named in $NULLCMD or $READNULLCMD.
  if (!name) return redirects.length === 0;
  if (!redirects.every((redirect) => isReadOnlyRedirect(redirect, accepts))) return false;
  if (!args.every((arg): arg is Word => arg.type === "Word")) return false;
  const words = [name, ...args].map((word) => readWord(word, accepts));
  return words.every((word) => word !== undefined) && mayRun(words);
}
