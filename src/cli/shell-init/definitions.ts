// Puts `tether wrap` into an alias or function that the user has under an agent's name, and keeps all else in it.
import { nameSet } from "../../core/text.ts";
import { classify } from "../../profiles/classify.ts";
import { realPathOf } from "../../system/executable.ts";

export interface Definition {
  kind: "alias" | "function" | "fish-function";
  name: string;
  /** An alias's value, or a function as its shell prints it. */
  text: string;
}

/** A word, and where it starts in its text. Its value has no quotes. */
interface Word {
  value: string;
  start: number;
}

/** A function up to its body. */
const HEAD = { function: /^[^{]*\{/, "fish-function": /^.*?^function [^\n]*/ms };
/** A comment, a word with its quotes, or what ends a command. That much is alike in bash, zsh and fish. */
const TOKEN = /#.*|((?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s;&|()'"\\])+)|[\n;&|()]/g;
/** Words that may stand before a command's program. */
const KEYWORDS = nameSet("! { and begin do elif else if noglob not or then time until while");
/** Those that make the shell pass over a function, and run the program of that name. */
const SKIPS_FUNCTIONS = nameSet("command exec");

/** The lines that replace the definition. None if it is to stay as it is. */
export function guardDefinition({ kind, name, text }: Definition): string {
  const head = kind === "alias" ? "" : (HEAD[kind].exec(text)?.[0] ?? "");
  const body = text.slice(head.length);
  const programs = commandsIn(body).flatMap((words) => programOf(words, name));
  const starts = programs.flatMap(({ start, isAgent }) => (isAgent ? start : []));
  // It goes through the function of that name, which is guarded in its turn.
  if (kind === "alias" && programs.some(({ isOwnName }) => isOwnName)) return "";
  // The name is taken for something else, as in `alias pi='pip install'`.
  if (starts.length === 0 && realPathOf(name).length === 0 && !body.includes(`/${name}`)) return "";

  const guarded =
    starts.length > 0
      ? starts.reduceRight((rest, start) => `${rest.slice(0, start)}tether wrap ${rest.slice(start)}`, body)
      : `echo '${describeUnguarded(name)}' >&2\n${body}`;
  if (kind === "fish-function") return `${head}\n${guarded}`;
  if (kind === "function") return `function ${name} {\n${guarded}`;
  // zsh would complete an alias as the command that it stands for, which is now tether.
  return `unalias ${name}\nfunction ${name} {\n${guarded} "$@"\n}`;
}

/** The words of each simple command. */
function commandsIn(text: string): Word[][] {
  const commands: Word[][] = [[]];
  for (const { 1: word, index: start } of text.replaceAll("\\\n", "  ").matchAll(TOKEN)) {
    if (word) commands.at(-1)?.push({ value: word.replace(/['"\\]/g, ""), start });
    else commands.push([]);
  }
  return commands;
}

/** Where a command's program is, if it has one, and what that is. */
function programOf(words: Word[], name: string): { start: number; isAgent: boolean; isOwnName: boolean }[] {
  const index = words.findIndex(
    ({ value }) => !KEYWORDS.has(value) && !SKIPS_FUNCTIONS.has(value) && !/^\w+=/.test(value),
  );
  const program = words[index];
  if (!program) return [];
  const isOwnName = program.value === name && !SKIPS_FUNCTIONS.has(words[index - 1]?.value ?? "");
  const args = words.slice(index + 1).map(({ value }) => value);
  const isAgent = !isOwnName && classify({ file: program.value, args }) !== undefined;
  return [{ start: program.start, isAgent, isOwnName }];
}

function describeUnguarded(name: string): string {
  return `tether: your own alias or function ${name} is not guarded, as tether cannot see where it starts the agent. Put \`tether wrap --profile ${name}\` before that command.`;
}
