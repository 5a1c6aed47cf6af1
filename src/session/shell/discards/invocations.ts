import { type Command, parse, type Redirect, type SyntaxNode, type Word } from "unbash";
import { isTooBigToParse, MAX_DEPTH, MAX_NESTED_TEXTS, MAX_SOURCE_BYTES } from "../limits.ts";
import { fieldsOf } from "./fields.ts";
import { type Invocation, lookThroughLaunchers, scriptOf } from "./launchers.ts";
import { locationAfter, type ShellLocation, type Surroundings, uncertain } from "./location.ts";
import { type Variables, valuesOf } from "./variables.ts";

/** The limit for all texts together, as each `eval` or `sh -c` has its text parsed again. */
const MOST_CHARACTERS_PARSED = 4 * MAX_SOURCE_BYTES;
const MOST_VARIABLES = 100;
const LOOPS = new Set(["For", "ArithmeticFor", "While", "Select"]);

interface Walk {
  readonly found: Invocation[];
  scriptsLeft: number;
  charactersLeft: number;
  variables: Variables;
  /** How many loops are around the node. */
  loops: number;
  /** The text on the node's standard input, if that is known. */
  input: string | undefined;
}

/** Every simple command and emptying redirect that `source` may run, in order, each with its folder. */
export function findInvocations(source: string, cwd: string, surroundings: Surroundings): Invocation[] {
  const limits = { scriptsLeft: MAX_NESTED_TEXTS, charactersLeft: MOST_CHARACTERS_PARSED };
  const walk: Walk = { found: [], ...limits, variables: new Map(), loops: 0, input: surroundings.input };
  visitSource(source, { ...surroundings, folder: cwd, isCertain: true }, walk, 0);
  return walk.found;
}

/** Parses and walks a script. A syntax error is no reason to stop: the shell runs the lines before it. */
function visitSource(source: string, location: ShellLocation, walk: Walk, depth: number): ShellLocation {
  if (walk.scriptsLeft-- <= 0 || source.length > walk.charactersLeft || isTooBigToParse(source))
    return location;
  walk.charactersLeft -= source.length;
  return visit(parse(source), location, walk, depth);
}

/** Returns the shell's location after the node. */
function visit(node: SyntaxNode, start: ShellLocation, walk: Walk, depth: number): ShellLocation {
  if (depth > MAX_DEPTH) return start;
  let location = start;
  let mayHaveMoved = false;
  const { input, loops } = walk;
  if (LOOPS.has(node.type)) walk.loops++;
  if (node.type === "For") assign(node.name.value, node.wordlist ?? [], location, walk);
  for (const [index, child] of childrenOf(node).entries()) {
    if (!child) continue;
    const after = visit(child, location, walk, depth + 1);
    if (node.type === "Pipeline") walk.input = printedBy(child);
    if (runsApart(node)) continue;
    if (isBranch(node, index)) mayHaveMoved ||= after.folder !== location.folder || !after.isCertain;
    else location = after;
  }
  Object.assign(walk, { input, loops });
  if (node.type === "Assignment" && node.value.type === "Word")
    assign(node.name, [node.value], location, walk);
  if (node.type === "Command") return visitCommand(node, location, walk, depth);
  if (node.type === "Redirect" && node.target && emptiesItsTarget(node))
    walk.found.push({ program: ">", args: fieldsOf(node.target, location.home), location });
  return mayHaveMoved ? uncertain(location) : location;
}

function visitCommand(command: Command, location: ShellLocation, walk: Walk, depth: number): ShellLocation {
  const words = [command.name, ...command.args].filter((word) => word?.type === "Word");
  const invocation = lookThroughLaunchers(
    words.flatMap((word) => fieldsOf(word, location.home)),
    location,
  );
  if (!invocation) return location;
  const repeats = walk.loops > 0 || words.some(({ value }) => value === "xargs");
  walk.found.push({ ...invocation, variables: walk.variables, repeats });

  const { input } = walk;
  const script = scriptOf(invocation, inputOf(command) ?? input);
  if (script === undefined) return locationAfter(invocation.program, invocation.args, location);
  // A shell that runs its input has used it up.
  if (script === input) walk.input = undefined;
  const after = visitSource(script, invocation.location, walk, depth + 1);
  return invocation.program === "eval" ? after : location;
}

function assign(name: string, words: readonly Word[], location: ShellLocation, walk: Walk): void {
  const { variables } = walk;
  if (variables.size >= MOST_VARIABLES && !variables.has(name)) return;
  const fields = words.flatMap((word) => fieldsOf(word, location.home));
  const values = fields.flatMap((field) => valuesOf(field, { variables, location }));
  walk.variables = new Map(variables).set(name, values);
}

/** The text that `echo`, `printf` or `cat` of a here-document gives to a pipe. */
function printedBy(node: SyntaxNode): string | undefined {
  if (node.type !== "Command") return undefined;
  if (node.name?.value === "cat") return inputOf(node);
  const words = node.args.flatMap((arg) =>
    arg.type === "Word" && !/^-[neE]+$/.test(arg.value) ? arg.value : [],
  );
  return /^(?:echo|printf)$/.test(node.name?.value ?? "")
    ? words.join(" ").replaceAll("\\n", "\n")
    : undefined;
}

/** Whether a `cd` inside has no effect on what follows. */
function runsApart(node: SyntaxNode): boolean {
  if (node.type === "Pipeline") return node.commands.length > 1;
  if (node.type === "Statement") return node.background === true;
  return ["Subshell", "Function", "Coproc", "CommandExpansion", "ProcessSubstitution"].includes(node.type);
}

/** Whether this child may well be skipped. What follows `&&` is expected to run. */
function isBranch(node: SyntaxNode, index: number): boolean {
  if (node.type === "AndOr") return node.operators[index - 1] === "||";
  return (node.type === "If" || node.type === "Case") && index > 0;
}

function emptiesItsTarget({ operator, target }: Redirect): boolean {
  if (operator === ">&") return !/^\d*-?$/.test(target?.value ?? "");
  return operator === ">" || operator === ">|" || operator === "&>";
}

function inputOf({ redirects }: Command): string | undefined {
  const input = redirects.findLast((redirect) => redirect.type !== "Redirect");
  return input?.type === "HereDoc" ? input.body.text : input?.target?.value;
}

/** The nodes directly inside one that can hold a command, in the order that the shell reaches them. */
function childrenOf(node: SyntaxNode): readonly (SyntaxNode | undefined)[] {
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
