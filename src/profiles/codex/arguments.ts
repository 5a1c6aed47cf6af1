// Codex's command line: its options, and what tether asks of it.
import { nameSet } from "../../core/text.ts";
import { AgentArguments, type OptionTable } from "../kit/arguments.ts";

const OPTIONS: OptionTable = {
  parser: "clap",
  short: {
    a: "--ask-for-approval",
    c: "--config",
    C: "--cd",
    h: "--help",
    i: "--image",
    m: "--model",
    o: "--output-last-message",
    p: "--profile",
    s: "--sandbox",
    V: "--version",
  },
  takesOne: nameSet(`--add-dir --ask-for-approval --base --cd --color --commit --config
    --cyber-access-program --disable --enable --env --local-provider --model --output-last-message
    --output-schema --profile --remote --remote-auth-token-env --sandbox --thread-source --title`),
  takesManyAtFirst: nameSet("--image"),
  housekeeping: nameSet(`archive completion debug delete doctor features help login logout mcp
    migrate-nfs-db migrate-rollouts plugin sandbox unarchive update`),
};
/** Subcommands that run the agent with no TUI. */
const HEADLESS = nameSet("e exec review");

export class CodexArguments extends AgentArguments {
  constructor(args: string[]) {
    super(args, OPTIONS);
  }

  override get isHousekeeping(): boolean {
    const [first, second = ""] = this.operands;
    if (first === "debug" && second === "app-server") return this.has("--help") || this.has("--version");
    return super.isHousekeeping || (first === "app-server" && second.startsWith("generate-"));
  }

  get opensTui(): boolean {
    return !HEADLESS.has(this.subcommand ?? "");
  }

  /** Each `-c`, as its `key=value`. */
  get overrides(): string[] {
    return this.values("--config");
  }

  /** Adds `overrides` right after the user's last, so that they win and belong to the same subcommand, and `flags` last. */
  withOverrides(overrides: string[], flags: string[]): string[] {
    const after = this.usesOf("--config").at(-1)?.end ?? 0;
    return this.args
      .toSpliced(this.endOfOptions, 0, ...flags.filter((flag) => !this.has(flag)))
      .toSpliced(after, 0, ...asFlags(overrides));
  }
}

export function asFlags(overrides: string[]): string[] {
  return overrides.flatMap((override) => ["-c", override]);
}
