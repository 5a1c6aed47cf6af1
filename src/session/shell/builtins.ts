// Which uses of the shell's builtins only read.
import { names } from "../../core/text.ts";
import { type Argument, isOneOf, mayBeOption } from "./argument.ts";
import { parseArguments } from "./options.ts";
import { isScratchVariable } from "./variables.ts";

const EVALUATING_TESTS = names("-v -R -t");
const AFTER_OPERAND = names("] = == != -eq -ne -lt -le -gt -ge -nt -ot -ef -a -o");
const TEXT_DIRECTIVE = /%%|%-?\d*(?:\.\d+)?[bcqs]/g;
const TEXT_OR_NUMBER_DIRECTIVE = /%%|%-?\d*(?:\.\d+)?[bcqsdfiux]/g;

/** Whether a test is harmless. `test -v 'a[$(cmd)]'` runs cmd, so no argument may turn into such an operator. */
export function isReadOnlyTest(args: readonly Argument[]): boolean {
  return args.every((arg, index) => {
    if (!arg.isSingle || isOneOf(arg, EVALUATING_TESTS)) return false;
    if (arg.literal !== undefined || !mayBeOption(arg)) return true;
    const next = args[index + 1];
    return next === undefined || isOneOf(next, AFTER_OPERAND);
  });
}

/** Whether `printf` only prints. `-v` and `%n` assign, and zsh evaluates the argument of `%d` or `%*s`. */
export function isReadOnlyPrintf(args: readonly Argument[]): boolean {
  const isTerminated = args[0]?.literal === "--";
  const [format, ...values] = args.slice(isTerminated ? 1 : 0);
  if (format?.literal === undefined || (!isTerminated && mayBeOption(format))) return false;
  // A numeric escape could spell a percent sign.
  if (/\\[\duUx%]/.test(format.literal)) return false;
  const areNumbers = values.every(({ literal }) => /^-?[\d.]+$/.test(literal ?? ""));
  return !format.literal.replace(areNumbers ? TEXT_OR_NUMBER_DIRECTIVE : TEXT_DIRECTIVE, "").includes("%");
}

/** Whether `set` has only the options that decide when a script stops, and tracing. */
export function isReadOnlySet(args: readonly Argument[]): boolean {
  return /^(?:[-+](?:[eux]+|[eux]*o pipefail) )+$/.test(args.map(({ literal }) => `${literal} `).join(""));
}

/** Whether `exit`, `break` or `continue` has only a number. zsh evaluates anything else as arithmetic. */
export function isPlainJump(args: readonly Argument[]): boolean {
  return args.every(({ literal }) => /^\d+$/.test(literal ?? ""));
}

export function isReadOnlyRead(args: readonly Argument[]): boolean {
  const variables = parseArguments(args, { flags: ["-r"], valued: ["-d"] })?.operands;
  return variables?.every(({ literal }) => isScratchVariable(literal ?? "")) ?? false;
}
