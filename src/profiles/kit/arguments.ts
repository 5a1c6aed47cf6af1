// Reads an agent's command line as the agent's own parser would, given a table of its options.
import { parseArgs } from "node:util";

/** An agent's options, by their long names, and its subcommands. An option that is in no set takes no value. */
export interface OptionTable {
  /** The library that the agent parses with. They differ on short options, and on what can be a value. */
  parser: "commander" | "clap" | "yargs";
  /** The long name for each letter. */
  short: Record<string, string>;
  takesOne: Set<string>;
  mayTakeOne?: Set<string>;
  /** Options that take every word up to the next option. */
  takesMany?: Set<string>;
  /** Options that take many words before the first operand, and one after it. */
  takesManyAtFirst?: Set<string>;
  /** The subcommands that start no agent. */
  housekeeping: Set<string>;
}

/** One use of an option. With its values, it is the arguments from `start` up to `end`. */
interface GivenOption {
  name: string;
  values: string[];
  start: number;
  end: number;
}

/** An option within one word, and the value that is attached to it there. */
interface Spelling {
  name: string;
  attached?: string;
}

export class AgentArguments {
  /** The words before any `--` that are neither options nor values: subcommands, and then a prompt. */
  readonly operands: string[] = [];
  protected readonly args: string[];
  protected readonly options: GivenOption[] = [];
  protected readonly optionsBeforeOperands: GivenOption[] = [];
  /** The index of `--`, or else the number of arguments. */
  protected readonly endOfOptions: number;
  private readonly table: OptionTable;

  constructor(args: string[], table: OptionTable) {
    this.args = args;
    this.table = table;
    let index = 0;
    while (index < args.length && args[index] !== "--") index = this.read(index);
    this.endOfOptions = index;
  }

  get subcommand(): string | undefined {
    return this.operands[0];
  }

  /** Whether it starts no agent. */
  get isHousekeeping(): boolean {
    // The Tab completion of a yargs program runs the program.
    const onlyPrints = ["--help", "--version", "--get-yargs-completions"].some((name) => this.has(name));
    return onlyPrints || this.table.housekeeping.has(this.subcommand ?? "");
  }

  /** Whether the option is on. To yargs, `--pure=false` is not. */
  has(name: string): boolean {
    return this.usesOf(name).some(({ values }) => this.table.parser !== "yargs" || values[0] !== "false");
  }

  /** The option's value in its last use. */
  value(name: string): string | undefined {
    return this.usesOf(name).at(-1)?.values[0];
  }

  /** The option's values in all its uses. */
  values(name: string): string[] {
    return this.usesOf(name).flatMap(({ values }) => values);
  }

  /** These options alone, with their values, as they were written. */
  only(names: string[]): string[] {
    return this.options
      .filter(({ name }) => names.includes(name))
      .flatMap(({ start, end }) => this.args.slice(start, end));
  }

  /** The arguments with one option's value replaced in place, or with the option put first. */
  with(name: string, value: string): string[] {
    const { start = 0, end = 0 } = this.usesOf(name).at(-1) ?? {};
    return this.args.toSpliced(start, end - start, name, value);
  }

  /** The arguments, less one long option. */
  without(name: string): string[] {
    const uses = this.usesOf(name);
    return this.args.filter((_, index) => !uses.some(({ start, end }) => start <= index && index < end));
  }

  protected usesOf(name: string): GivenOption[] {
    return this.options.filter((option) => option.name === name);
  }

  /** Reads one word and the values that it takes. Returns the index of the next word. */
  private read(start: number): number {
    const word = this.args[start] ?? "";
    let end = start + 1;
    if (isPlain(word)) {
      this.operands.push(word);
      return end;
    }
    const spellings = splitWord(word, this.table);
    for (const spelling of spellings) {
      const following = spelling === spellings.at(-1) ? this.valuesFrom(end, spelling) : [];
      const { name, attached } = spelling;
      end += following.length;
      const option = {
        name,
        values: attached === undefined ? following : [attached, ...following],
        start,
        end,
      };
      this.options.push(option);
      if (this.operands.length === 0) this.optionsBeforeOperands.push(option);
    }
    return end;
  }

  /** The words from `first` on that are values of the option before them. */
  private valuesFrom(first: number, { name, attached }: Spelling): string[] {
    const { parser, takesMany, takesManyAtFirst } = this.table;
    const isList = takesMany?.has(name) || (takesManyAtFirst?.has(name) && this.operands.length === 0);
    let end = first;
    if (attached === undefined && takesAsValue(name, this.args[first], this.table)) end++;
    // Only yargs goes on with a list whose first value was attached.
    if (isList && (end > first || parser === "yargs")) while (isPlain(this.args[end])) end++;
    return this.args.slice(first, end);
  }
}

export function takesValue(name: string, table: OptionTable): boolean {
  const { takesOne, mayTakeOne, takesMany, takesManyAtFirst } = table;
  return [takesOne, mayTakeOne, takesMany, takesManyAtFirst].some((names) => names?.has(name));
}

/** Whether an option takes the word after it. That may look like an option, as in `--name --help`. */
function takesAsValue(name: string, word: string | undefined, table: OptionTable): boolean {
  if (word === undefined) return false;
  if (!takesValue(name, table)) return table.parser === "yargs" && (word === "true" || word === "false");
  if (table.parser === "yargs" || table.mayTakeOne?.has(name)) return isPlain(word);
  return table.parser === "commander" || word !== "--";
}

/** The options in one word, such as `--model=opus` or `-pc`. */
function splitWord(word: string, table: OptionTable): Spelling[] {
  if (word.startsWith("--")) return tokensOf(word);
  if (table.parser === "yargs") return splitYargsCluster(word, table);
  const lettersWithValue = Object.entries(table.short).flatMap(([letter, name]) =>
    takesValue(name, table) ? letter : [],
  );
  const spellings: Spelling[] = [];
  for (const { name: letter, attached } of tokensOf(word, lettersWithValue)) {
    const name = table.short[letter.slice(1)];
    // What follows an unknown letter may be its value.
    if (!name) break;
    spellings.push({ name, attached: table.parser === "clap" ? attached?.replace(/^=/, "") : attached });
  }
  return spellings;
}

/** yargs attaches a value only with `=`, and gives it to the last letter. */
function splitYargsCluster(word: string, { short }: OptionTable): Spelling[] {
  const [cluster = "", attached] = word.split(/=(.*)/s);
  const names = tokensOf(cluster).map(({ name }) => short[name.slice(1)] ?? "");
  // With an unknown letter it is no cluster, and an `h` or `v` in it must not pass for a request for help.
  if (names.includes("")) return [{ name: cluster, attached }];
  return names.map((name, index) => (index === names.length - 1 ? { name, attached } : { name }));
}

/**
 * A word's options as they are written, with an empty name for a part that is no option.
 * `parseArgs` gets one word at a time, since it knows neither optional values nor lists of them.
 */
function tokensOf(word: string, lettersWithValue: string[] = []): Spelling[] {
  const options = Object.fromEntries(lettersWithValue.map((letter) => [letter, { type: "string" as const }]));
  return parseArgs({ args: [word], options, strict: false, tokens: true }).tokens.map((token) =>
    token.kind === "option" ? { name: token.rawName, attached: token.value } : { name: "" },
  );
}

/** Whether there is a word, and it is no option. A lone `-` is an operand to every agent's parser. */
function isPlain(word: string | undefined): boolean {
  return word !== undefined && (word === "-" || !word.startsWith("-"));
}
