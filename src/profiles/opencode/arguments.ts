// OpenCode's command line: its options, and what tether asks of it.
import { nameSet } from "../../core/text.ts";
import { AgentArguments, type OptionTable } from "../kit/arguments.ts";

const OPTIONS: OptionTable = {
  parser: "yargs",
  short: {
    c: "--continue",
    f: "--file",
    h: "--help",
    i: "--interactive",
    m: "--model",
    p: "--password",
    s: "--session",
    u: "--username",
    v: "--version",
  },
  takesOne: nameSet(`--agent --attach --command --dir --format --hostname --log-level --logLevel
    --mdns-domain --mdnsDomain --model --password --port --prompt --replay-limit --replayLimit --session
    --title --username --variant`),
  takesMany: nameSet("--cors --file"),
};
/** Subcommands that start no agent. */
const HOUSEKEEPING =
  nameSet(`agent auth completion console db debug export generate help import mcp models plug
  plugin providers session stats uninstall upgrade`);

export class OpenCodeArguments extends AgentArguments {
  constructor(args: string[]) {
    super(args, OPTIONS);
  }

  get isRun(): boolean {
    return this.operands[0] === "run";
  }

  get isHousekeeping(): boolean {
    const [subcommand = "", action] = this.operands;
    if (subcommand === "github" && action === "install") return true;
    return this.has("--help") || this.has("--version") || HOUSEKEEPING.has(subcommand);
  }

  /** The folder that OpenCode is told to work in, if any. */
  get folder(): string | undefined {
    return this.isRun ? this.value("--dir") : this.operands[0];
  }

  /** Whether the option is on: `--pure=false` does not count. */
  override has(name: string): boolean {
    return this.usesOf(name).some(({ values }) => values[0] !== "false");
  }

  /** The arguments, less one long option. */
  without(name: string): string[] {
    const uses = this.usesOf(name);
    return this.args.filter((_, index) => !uses.some(({ start, end }) => start <= index && index < end));
  }

  /** The options alone, less these, each as one word. */
  optionsExcept(names: Set<string>): string[] {
    return this.options
      .filter(({ name }) => !names.has(name))
      .map(({ name, values: [value] }) => (value === undefined ? name : `${name}=${value}`));
  }
}
