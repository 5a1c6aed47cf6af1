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
  takesOne: nameSet(`--agent --attach --command --cwd --dir --format --hostname --log-level --logLevel
    --mdns-domain --mdnsDomain --model --password --port --prompt --replay-limit --replayLimit --session
    --title --username --variant`),
  takesMany: nameSet("--cors --file"),
  housekeeping: nameSet(`agent auth completion console db debug export generate help import mcp models plug
    plugin providers session stats uninstall upgrade`),
};

export class OpenCodeArguments extends AgentArguments {
  constructor(args: string[]) {
    super(args, OPTIONS);
  }

  get isRun(): boolean {
    return this.subcommand === "run";
  }

  get isAcp(): boolean {
    return this.subcommand === "acp";
  }

  override get isHousekeeping(): boolean {
    return super.isHousekeeping || (this.subcommand === "github" && this.operands[1] === "install");
  }

  /** The folder that OpenCode is told to work in, if any. */
  get folder(): string | undefined {
    if (this.isAcp) return this.value("--cwd");
    return this.isRun ? this.value("--dir") : this.operands[0];
  }

  /** The options alone, less these, each as one word. */
  optionsExcept(names: Set<string>): string[] {
    return this.options
      .filter(({ name }) => !names.has(name))
      .map(({ name, values: [value] }) => (value === undefined ? name : `${name}=${value}`));
  }
}
