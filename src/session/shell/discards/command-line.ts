import { names } from "../../../core/text.ts";
import { literal, type ShellField } from "./fields.ts";

export interface OptionsAndOperands {
  /** Each option's value, by the last name in its table entry. A flag's value is empty. */
  readonly options: ReadonlyMap<string, ShellField>;
  readonly operands: readonly ShellField[];
  /** How many operands came before `--`, if there was one. */
  readonly beforeTerminator: number | undefined;
}

interface Option {
  readonly spellings: readonly string[];
  readonly name: string;
  readonly takesValue: boolean;
}

/**
 * Reads arguments as git and GNU tools do. `table` is like "-f/--force -m/--message= --hard", where `=` marks
 * an option with a value; any other option is skipped. A program that runs another has its options "first".
 */
export function readCommandLine(
  args: readonly ShellField[],
  table: string,
  optionsCome: "anywhere" | "first" = "anywhere",
): OptionsAndOperands {
  const known = names(`${table} --help`).map(readEntry);
  const options = new Map<string, ShellField>();
  const operands: ShellField[] = [];
  const remaining = args.values();
  for (const arg of remaining) {
    if (arg.text === "--")
      return { options, operands: [...operands, ...remaining], beforeTerminator: operands.length };
    if (!/^-./.test(arg.text)) {
      operands.push(arg);
      if (optionsCome === "first") operands.push(...remaining);
      continue;
    }
    if (arg.text.startsWith("--no-")) options.delete(`--${arg.text.slice("--no-".length)}`);
    for (const [option, attached] of optionsIn(arg.text, known)) {
      const value = attached === undefined ? undefined : { text: attached, isKnown: arg.isKnown };
      options.set(
        option.name,
        value ?? (option.takesValue ? remaining.next().value : undefined) ?? literal(""),
      );
    }
  }
  return { options, operands, beforeTerminator: undefined };
}

export function hasAny({ options }: OptionsAndOperands, optionNames: string): boolean {
  return names(optionNames).some((name) => options.has(name));
}

function readEntry(entry: string): Option {
  const spellings = entry.replace(/=$/, "").split("/");
  return { spellings, name: spellings.at(-1) ?? entry, takesValue: entry.endsWith("=") };
}

/** The known options in `--abbrev=value` or `-abc`, each with any value that is attached to it. */
function optionsIn(text: string, known: readonly Option[]): [Option, string | undefined][] {
  const spelled = (spelling: string): Option | undefined =>
    known.find(({ spellings }) => spellings.includes(spelling));
  if (text.startsWith("--")) {
    const [, start = text, value] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
    const option = spelled(start) ?? known.find(({ name }) => name.startsWith(start));
    return option ? [[option, value]] : [];
  }
  const found: [Option, string | undefined][] = [];
  for (let index = 1; index < text.length; index++) {
    const option = spelled(`-${text[index]}`);
    if (option?.takesValue) return [...found, [option, text.slice(index + 1) || undefined]];
    if (option) found.push([option, undefined]);
  }
  return found;
}
