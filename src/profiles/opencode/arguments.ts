// OpenCode's command line, read as its own parser (yargs) reads it.
import { nameSet } from "../../core/text.ts";
import { isOption } from "../kit/is-option.ts";

const SHORT_OPTIONS: Record<string, string> = {
  c: "--continue",
  f: "--file",
  h: "--help",
  i: "--interactive",
  m: "--model",
  p: "--password",
  s: "--session",
  u: "--username",
  v: "--version",
};
const TAKES_ONE = nameSet(`--agent --attach --command --dir --format --hostname --log-level --logLevel
  --mdns-domain --mdnsDomain --model --password --port --prompt --replay-limit --replayLimit --session --title
  --username --variant`);
const TAKES_MANY = nameSet("--cors --file");
const HOUSEKEEPING =
  nameSet(`agent auth completion console db debug export generate help import mcp models plug
  plugin providers session stats uninstall upgrade`);

interface Option {
  name: string;
  value: string | undefined;
  /** Where it stands in the arguments, with its values. */
  start: number;
  end: number;
}

export class OpenCodeArguments {
  /** The subcommand or project folder, and then a message. */
  readonly operands: string[] = [];
  private readonly args: string[];
  private readonly options: Option[] = [];

  constructor(args: string[]) {
    this.args = args;
    for (let index = 0; index < args.length && args[index] !== "--"; ) index = this.read(index);
  }

  get isRun(): boolean {
    return this.operands[0] === "run";
  }

  get isHousekeeping(): boolean {
    const [subcommand = "", action] = this.operands;
    if (subcommand === "github" && action === "install") return true;
    return this.has("--help") || this.has("--version") || HOUSEKEEPING.has(subcommand);
  }

  /** Where it is told to work, if not here. */
  get folder(): string | undefined {
    return this.isRun ? this.value("--dir") : this.operands[0];
  }

  has(name: string): boolean {
    return this.options.some((option) => option.name === name && option.value !== "false");
  }

  /** The last one given wins. */
  value(name: string): string | undefined {
    return this.options.findLast((option) => option.name === name)?.value;
  }

  /** The arguments, less one long option. */
  without(name: string): string[] {
    const given = this.options.filter((option) => option.name === name);
    return this.args.filter((_, index) => !given.some(({ start, end }) => start <= index && index < end));
  }

  /** The options alone, less these, each as one word. */
  optionsExcept(names: Set<string>): string[] {
    return this.options
      .filter(({ name }) => !names.has(name))
      .map(({ name, value }) => (value === undefined ? name : `${name}=${value}`));
  }

  /** Returns the index of the first argument that it did not use. */
  private read(index: number): number {
    const arg = this.args[index] ?? "";
    if (!isOption(arg)) {
      this.operands.push(arg);
      return index + 1;
    }
    const [word = "", attached] = arg.split(/=(.*)/s);
    if (word.startsWith("--")) return this.readOption(word, index, attached);
    const names = [...word.slice(1)].map((letter) => SHORT_OPTIONS[letter] ?? `-${letter}`);
    // With an unknown letter it is no cluster, and an `h` or `v` in it must not pass for a request for help.
    if (names.some((name) => !name.startsWith("--"))) return this.readOption(word, index, attached);
    for (const name of names.slice(0, -1))
      this.options.push({ name, value: undefined, start: index, end: index + 1 });
    return this.readOption(names.at(-1) ?? word, index, attached);
  }

  private readOption(name: string, start: number, attached: string | undefined): number {
    const isValue = (at: number): boolean => at < this.args.length && !isOption(this.args[at] ?? "");
    const takesValue = TAKES_ONE.has(name) || TAKES_MANY.has(name);
    let end = start + 1;
    let value = attached;
    if (value === undefined && isValue(end) && (takesValue || /^(?:true|false)$/.test(this.args[end] ?? "")))
      value = this.args[end++];
    while (TAKES_MANY.has(name) && isValue(end)) end++;
    this.options.push({ name, value, start, end });
    return end;
  }
}
