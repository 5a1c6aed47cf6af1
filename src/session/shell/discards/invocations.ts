import { type Command, parse, type Redirect, type SyntaxNode } from "unbash";
import { isTooBigToParse, MAX_DEPTH, MAX_NESTED_TEXTS, MAX_SOURCE_BYTES } from "../limits.ts";
import { childrenOf } from "./children.ts";
import { fieldsOf } from "./fields.ts";
import { type Invocation, lookThroughLaunchers, scriptOf } from "./launchers.ts";
import { lost, type Place, placeAfter, type Surroundings } from "./location.ts";

/** In all, as each `eval` or `sh -c` has its text parsed again. */
const MOST_CHARACTERS_PARSED = 4 * MAX_SOURCE_BYTES;

interface Walk {
  readonly found: Invocation[];
  scriptsLeft: number;
  charactersLeft: number;
}

/** Every simple command and emptying redirect that `source` may run, in order, each with its folder. */
export function findInvocations(source: string, cwd: string, surroundings: Surroundings): Invocation[] {
  const walk: Walk = { found: [], scriptsLeft: MAX_NESTED_TEXTS, charactersLeft: MOST_CHARACTERS_PARSED };
  visitSource(source, { ...surroundings, folder: cwd, isCertain: true }, walk, 0);
  return walk.found;
}

/** A syntax error is no reason to stop: the shell runs the lines before it. */
function visitSource(source: string, place: Place, walk: Walk, depth: number): Place {
  if (walk.scriptsLeft-- <= 0 || source.length > walk.charactersLeft || isTooBigToParse(source)) return place;
  walk.charactersLeft -= source.length;
  return visit(parse(source), place, walk, depth);
}

/** Returns the shell's place after the node. */
function visit(node: SyntaxNode, start: Place, walk: Walk, depth: number): Place {
  if (depth > MAX_DEPTH) return start;
  let place = start;
  let mayHaveMoved = false;
  for (const [index, child] of childrenOf(node).entries()) {
    if (!child) continue;
    const after = visit(child, place, walk, depth + 1);
    if (runsApart(node)) continue;
    if (isBranch(node, index)) mayHaveMoved ||= after.folder !== place.folder || !after.isCertain;
    else place = after;
  }
  if (node.type === "Command") return visitCommand(node, place, walk, depth);
  if (node.type === "Redirect" && node.target && emptiesItsTarget(node))
    walk.found.push({ program: ">", args: fieldsOf(node.target, place.home), place });
  return mayHaveMoved ? lost(place) : place;
}

function visitCommand(command: Command, place: Place, walk: Walk, depth: number): Place {
  const words = [command.name, ...command.args].filter((word) => word?.type === "Word");
  const invocation = lookThroughLaunchers(
    words.flatMap((word) => fieldsOf(word, place.home)),
    place,
  );
  if (!invocation) return place;
  walk.found.push(invocation);

  const script = scriptOf(invocation, inputOf(command));
  if (script === undefined) return placeAfter(invocation.program, invocation.args, place);
  const after = visitSource(script, invocation.place, walk, depth + 1);
  return invocation.program === "eval" ? after : place;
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
