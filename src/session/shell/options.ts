import { type Argument, isOneOf, mayBeOption } from "./argument.ts";

/** The options known to be harmless, spelled in full: `-n`, `--quiet`. */
export interface AllowedOptions {
  readonly flags: readonly string[];
  /** Options that take the next argument unless a value is attached. */
  readonly valued: readonly string[];
  /**
   * Whether the first operand ends the options. By default no option may follow it, because GNU tools would
   * read `-c` there as an option and BSD tools as a file. "mixed" is for programs where both are harmless.
   */
  readonly order?: "options first" | "mixed";
}

export interface ParsedArguments {
  /** Each option's `value` is undefined if it has none or it is not a literal. */
  readonly options: readonly { readonly name: string; readonly value?: string }[];
  readonly operands: readonly Argument[];
}

/** Splits arguments as getopt does, or gives undefined unless every option is certainly an allowed one. */
export function parseArguments(
  args: readonly Argument[],
  allowed: AllowedOptions,
): ParsedArguments | undefined {
  const options: { name: string; value?: string }[] = [];
  const operands: Argument[] = [];
  const remaining = args.values();
  for (const arg of remaining) {
    if (operands.length > 0 && allowed.order !== "mixed" && mayBeOption(arg)) return undefined;
    if (arg.literal === "--") return { options, operands: [...operands, ...remaining] };
    if (!mayBeOption(arg)) {
      if (allowed.order === "options first") return { options, operands: [arg, ...remaining] };
      operands.push(arg);
      continue;
    }
    if (arg.literal === undefined) return undefined;
    for (const { name, attached } of splitOption(arg.literal)) {
      if (allowed.flags.includes(name)) {
        options.push({ name });
        continue;
      }
      if (!allowed.valued.includes(name)) return undefined;
      const next = attached === undefined ? remaining.next().value : undefined;
      if (next && !next.isSingle) return undefined;
      options.push({ name, value: attached ?? next?.literal });
      break;
    }
  }
  return { options, operands };
}

/** Whether there is no second operand, which some programs write to. A glob may supply one. */
export function hasOneOperandAtMost(args: readonly Argument[], allowed: AllowedOptions): boolean {
  const operands = parseArguments(args, allowed)?.operands;
  return operands !== undefined && operands.length <= 1 && operands.every(({ isSingle }) => isSingle);
}

/** For programs with too many options to list: whether no argument can be a `denied` one, in any spelling. */
export function lacksOptions(args: readonly Argument[], denied: readonly string[]): boolean {
  return args.every((arg) => {
    if (!mayBeOption(arg)) return true;
    if (arg.literal === "--") return true;
    if (arg.literal === undefined && !/^--[^=]+=/.test(arg.prefix)) return false;
    return splitOption(arg.prefix).every(({ name }) => !denied.some((option) => option.startsWith(name)));
  });
}

/** Drops what follows `--`, unless that `--` could be the value of the option before it. `flags` take none. */
export function beforeTerminator(args: readonly Argument[], flags: readonly string[]): readonly Argument[] {
  const index = args.findIndex(({ literal }) => literal === "--");
  if (index === -1) return args;
  const previous = args[index - 1];
  if (!previous || isOneOf(previous, flags)) return args.slice(0, index);
  const isComplete = !mayBeOption(previous) || /^(?:--[\w-]+=.|-\d+$)/.test(previous.literal ?? "");
  return previous.isSingle && isComplete ? args.slice(0, index) : args;
}

/** Each option that `-abc` or `--name=value` may hold, with the text that would be its value. */
function splitOption(text: string): { name: string; attached: string | undefined }[] {
  if (text.startsWith("--")) {
    const equals = text.indexOf("=");
    if (equals === -1) return [{ name: text, attached: undefined }];
    return [{ name: text.slice(0, equals), attached: text.slice(equals + 1) }];
  }
  const letters = text.slice(1).split("");
  return letters.map((letter, index) => ({
    name: `-${letter}`,
    attached: text.slice(index + 2) || undefined,
  }));
}
