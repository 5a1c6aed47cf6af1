// Programs that only run another command, which the read-only proof then judges in their place.
import { names } from "../../core/text.ts";
import { ANY_ARGUMENTS, type Argument, isOneOf, mayBeOption, programName } from "./argument.ts";
import { findExecuted } from "./find.ts";
import { type AllowedOptions, parseArguments } from "./options.ts";
import { isHarmlessEnvironment } from "./variables.ts";

/** What a program runs: a command's words, or a shell script. */
export type Launched = readonly Argument[] | string;
type Launcher = (args: readonly Argument[]) => Launched[] | undefined;

const XARGS_BATCH_SIZES = names("-L -n --max-args");
const XARGS_OPTIONS: AllowedOptions = {
  flags: names("-0 -r -t -x --no-run-if-empty --null --verbose"),
  valued: [...XARGS_BATCH_SIZES, ...names("-a -d -I -P -s --arg-file --delimiter --max-procs")],
  order: "options first",
};
const TIMEOUT_OPTIONS: AllowedOptions = {
  flags: names("-v --foreground --preserve-status"),
  valued: names("-k -s --kill-after --signal"),
  order: "options first",
};
// `sh` may be dash, in which `[[ a > b ]]` writes b and `ls &>/dev/null rm x` runs rm.
const NOT_POSIX = /\[\[(?!:)|&>|\$'|\+=|\\\n/;

const LAUNCHERS = new Map<string, Launcher>([
  ["bash", launchedByShell],
  ["command", (args) => launchedAfter(args, [], [])],
  ["env", launchedByEnv],
  ["find", findExecuted],
  ["nice", (args) => launchedAfter(args, [], ["-n"])],
  ["sh", (args) => (NOT_POSIX.test(args[1]?.literal ?? "") ? undefined : launchedByShell(args))],
  ["time", (args) => launchedAfter(args, ["-p"], [])],
  ["timeout", launchedByTimeout],
  ["xargs", launchedByXargs],
  ["zsh", launchedByShell],
]);

/** All that a command runs, if it is known to write nothing itself. */
export function findLaunched([program, ...args]: readonly Argument[]): Launched[] | undefined {
  return LAUNCHERS.get(programName(program))?.(args);
}

function launchedAfter(args: readonly Argument[], flags: string[], valued: string[]): Launched[] | undefined {
  const command = parseArguments(args, { flags, valued, order: "options first" })?.operands;
  return command?.length ? [command] : undefined;
}

function launchedByShell([flag, script]: readonly Argument[]): Launched[] | undefined {
  const source = script?.literal;
  return isOneOf(flag, ["-c", "-lc"]) && source !== undefined && !/^[-+]/.test(source) ? [source] : undefined;
}

function launchedByEnv(args: readonly Argument[]): Launched[] | undefined {
  const start = args.findIndex(({ literal }) => {
    const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(literal ?? "") ?? [];
    return !name || !isHarmlessEnvironment(name, { literal: value, prefix: value, isSingle: true });
  });
  const program = args[start];
  if (!program) return [];
  return mayBeOption(program) ? undefined : [args.slice(start)];
}

function launchedByTimeout(args: readonly Argument[]): Launched[] | undefined {
  const [duration, ...command] = parseArguments(args, TIMEOUT_OPTIONS)?.operands ?? [];
  return duration?.isSingle && command.length > 0 ? [command] : undefined;
}

function launchedByXargs(args: readonly Argument[]): Launched[] | undefined {
  const parsed = parseArguments(args, XARGS_OPTIONS);
  if (!parsed) return undefined;
  const { options, operands } = parsed;
  if (operands.length === 0) return [];
  const [replace, ...others] = options.filter(({ name }) => name === "-I");
  if (!replace) return [[...operands, ANY_ARGUMENTS]];
  const marker = replace.value;
  if (!marker || others.length > 0) return undefined;
  const command = operands.map((word) => withInput(word, marker));
  // In GNU xargs a batch size can cancel -I, and the input is then appended.
  const mayAppend = options.some(({ name }) => XARGS_BATCH_SIZES.includes(name));
  return [mayAppend ? [...command, ANY_ARGUMENTS] : command];
}

/** A word after a line of input has replaced `marker`, which an expansion may hold or complete. */
function withInput(word: Argument, marker: string): Argument {
  if (word.literal?.includes(marker) === false) return word;
  const [prefix = ""] = word.prefix.split(marker.charAt(0));
  return { literal: undefined, prefix, isSingle: word.isSingle, text: word.text };
}
