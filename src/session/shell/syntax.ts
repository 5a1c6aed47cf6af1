// Walks a script's syntax for the read-only proof.
import type { Assignment, Command, For, ParsedScript, Redirection, SyntaxNode, Word } from "unbash";
import { names } from "../../core/text.ts";
import { ANY_ARGUMENTS, type Argument, isOneOf } from "./argument.ts";
import { type Doubt, quote, unproven } from "./doubt.ts";
import { MAX_DEPTH } from "./limits.ts";
import { judgeRedirect } from "./redirects.ts";
import { isHarmlessEnvironment, isScratchVariable } from "./variables.ts";
import { readWord, type ScriptRule } from "./words.ts";

export interface SimpleCommand {
  readonly words: readonly Argument[];
  /** The command is in a loop. */
  readonly repeats: boolean;
  /** The words that an enclosing `for` gives a variable, if nothing else in the loop sets it. */
  loopValues(name: string): readonly Argument[] | undefined;
}

export type ScriptStep = SimpleCommand | Doubt;

interface Loop {
  readonly variable?: string;
  values?: readonly Argument[];
}

interface Walk {
  readonly source: string;
  readonly steps: ScriptStep[];
  /** The enclosing loops, innermost first. */
  readonly loops: readonly Loop[];
  readonly depth: number;
}

// Left out of `[[ ]]`: -v, -t and the numeric comparisons, which evaluate their operands as arithmetic.
const UNARY_TESTS = names("-b -c -d -e -f -h -L -n -p -r -s -S -w -x -z");
const BINARY_TESTS = names("= == != < > -nt -ot -ef");

/** A script's simple commands, nested ones included, and a doubt for each piece of syntax that may do harm. */
export function listSteps(script: ParsedScript, source: string): ScriptStep[] {
  const steps: ScriptStep[] = [];
  visit(script, { source, steps, loops: [], depth: 0 });
  return steps;
}

function visit(node: SyntaxNode, outer: Walk): void {
  const walk = { ...outer, depth: outer.depth + 1 };
  if (outer.depth > MAX_DEPTH) doubt("it is nested too deeply to check", walk);
  else if (node.type === "Command") visitCommand(node, walk);
  else if (node.type === "For") visitFor(node, walk);
  else if (node.type === "Word") visitWord(node, walk);
  else {
    const text = walk.source.slice(node.pos, node.end);
    const children = harmlessChildren(node);
    if (!children) doubt(`${quote(text)} is not known to be read-only`, walk);
    if (node.type === "Statement" && node.background) doubt(`it runs ${quote(text)} in the background`, walk);
    const inner = node.type === "While" ? { ...walk, loops: [{}, ...walk.loops] } : walk;
    for (const child of children ?? []) visit(child, inner);
    if (node.type === "Redirected") visitRedirects(node.redirects, walk);
  }
}

/** The parts of a node that does nothing but run or expand them. */
function harmlessChildren(node: SyntaxNode): readonly SyntaxNode[] | undefined {
  switch (node.type) {
    case "Script":
      return node.errors?.length ? undefined : node.commands;
    case "Statement":
    case "Redirected":
      return [node.command];
    case "CompoundList":
    case "AndOr":
    case "Pipeline":
      return node.commands;
    case "Subshell":
    case "BraceGroup":
      return [node.body];
    case "If":
      return [node.clause, node.then, ...node.elif, ...(node.else ? [node.else] : [])];
    case "Elif":
      return [node.clause, node.then];
    case "While":
      return [node.clause, node.body];
    case "Case":
      return [node.word, ...node.items];
    case "CaseItem":
      return [...node.pattern, node.body];
    case "TestCommand":
    case "TestGroup":
      return [node.expression];
    case "TestLogical":
      return node.operands;
    case "TestNot":
      return [node.operand];
    case "TestUnary":
      return UNARY_TESTS.includes(node.operator) ? [node.operand] : undefined;
    case "TestBinary":
      return BINARY_TESTS.includes(node.operator) ? [node.left, node.right] : undefined;
    default:
      return undefined;
  }
}

function visitFor({ name, wordlist, body }: For, walk: Walk): void {
  if (!isScratchVariable(name.text)) doubtVariable(name.text, walk);
  forgetValues(name.text, walk);
  const values = wordlist?.length ? wordlist.map((word) => visitWord(word, walk)) : undefined;
  visit(body, { ...walk, loops: [{ variable: name.text, values }, ...walk.loops] });
}

function visitCommand(command: Command, walk: Walk): void {
  const { name, prefix, args, redirects } = command;
  if (hasDroppedParenthesis(command, walk.source)) doubt("it could not be parsed as a shell command", walk);
  for (const item of prefix) if (item.type === "Assignment") visitAssignment(item, name !== undefined, walk);
  if (name) {
    const words = [name, ...args].map((word) => visitWord(word, walk));
    if (words.some((word) => isOneOf(word, ["read"])))
      for (const { literal } of words) forgetValues(literal, walk);
    walk.steps.push({
      words,
      repeats: walk.loops.length > 0,
      loopValues: (wanted) => walk.loops.find(({ variable }) => variable === wanted)?.values,
    });
  }
  visitRedirects(redirects, walk);
  // Given only a redirect, zsh runs the program named in $NULLCMD or $READNULLCMD.
  if (!name && redirects.length > 0) doubt("it has a redirect with no command", walk);
}

/** The parser skips an unmatched `(` after a name without an error; zsh reads `ls (#$(cmd)` as a pattern. */
function hasDroppedParenthesis({ name }: Command, source: string): boolean {
  return name !== undefined && /^(?:[ \t]|\\\n)*\(/.test(source.slice(name.end));
}

function visitAssignment({ name, index, value }: Assignment, isForCommand: boolean, walk: Walk): void {
  forgetValues(name, walk);
  const word = !index && value.type === "Word" ? visitWord(value, walk) : undefined;
  if (!word) doubt(`it sets the array ${quote(name)}, whose subscripts can run commands`, walk);
  else if (!(isForCommand ? isHarmlessEnvironment(name, word) : isScratchVariable(name)))
    doubtVariable(name, walk);
}

function visitWord(word: Word | Assignment, walk: Walk): Argument {
  const argument = word.type === "Word" ? readWord(word, visitingScripts(walk)) : undefined;
  if (word.type === "Assignment") doubtVariable(word.name, walk);
  else if (!argument) doubt(`expanding ${quote(word.text)} is not known to be harmless`, walk);
  return { ...(argument ?? ANY_ARGUMENTS), text: word.text };
}

function visitRedirects(redirects: readonly Redirection[], walk: Walk): void {
  for (const redirect of redirects) {
    const found = judgeRedirect(redirect, walk.source, visitingScripts(walk));
    if (found) walk.steps.push(found);
  }
}

/** Accepts every substitution, since its commands become steps of their own. */
function visitingScripts(walk: Walk): ScriptRule {
  return (script) => {
    visit(script, walk);
    return true;
  };
}

function forgetValues(variable: string | undefined, { loops }: Walk): void {
  for (const loop of loops) if (loop.variable === variable) loop.values = undefined;
}

function doubtVariable(name: string, walk: Walk): void {
  doubt(`setting ${quote(name)} is not known to be harmless`, walk);
}

function doubt(reason: string, { steps }: Walk): void {
  steps.push(unproven(reason));
}
