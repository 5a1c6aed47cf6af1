// Codex's command line, read as its own parser (clap) reads it.
import { nameSet } from "../../core/text.ts";
import { isOption } from "../kit/is-option.ts";

const SHORT_OPTIONS: Record<string, string> = {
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
};
const TAKES_VALUE = nameSet(`--add-dir --ask-for-approval --base --cd --color --commit --config
  --cyber-access-program --disable --enable --env --image --local-provider --model --output-last-message
  --output-schema --profile --remote --remote-auth-token-env --sandbox --thread-source --title`);

const HOUSEKEEPING = nameSet(`archive completion debug delete doctor features help login logout mcp
  migrate-nfs-db migrate-rollouts plugin sandbox unarchive update`);
const HEADLESS = nameSet("e exec review");

interface Option {
  name: string;
  value: string | undefined;
  /** The index after it and its value. */
  end: number;
}

export class CodexArguments {
  /** The subcommands, and then the prompt. */
  readonly operands: string[] = [];
  private readonly args: string[];
  private readonly options: Option[] = [];
  private readonly endOfOptions: number;

  constructor(args: string[]) {
    this.args = args;
    this.endOfOptions = args.includes("--") ? args.indexOf("--") : args.length;
    for (let index = 0; index < this.endOfOptions; ) index = this.read(index);
  }

  get isHousekeeping(): boolean {
    const [first = "", second = ""] = this.operands;
    if (this.has("--help") || this.has("--version")) return true;
    if (first === "app-server") return second.startsWith("generate-");
    return HOUSEKEEPING.has(first) && !(first === "debug" && second === "app-server");
  }

  get opensTui(): boolean {
    return !HEADLESS.has(this.operands[0] ?? "");
  }

  /** Each `-c`, as its `key=value`. */
  get overrides(): string[] {
    return this.values("--config");
  }

  has(name: string): boolean {
    return this.options.some((option) => option.name === name);
  }

  values(name: string): string[] {
    return this.options.flatMap((option) => (option.name === name ? (option.value ?? []) : []));
  }

  /** Adds `overrides` right after the user's last, so that they win and belong to the same subcommand, and `flags` last. */
  with(overrides: string[], flags: string[]): string[] {
    const after = this.options.findLast(({ name }) => name === "--config")?.end ?? 0;
    return this.args
      .toSpliced(this.endOfOptions, 0, ...flags.filter((flag) => !this.has(flag)))
      .toSpliced(after, 0, ...asFlags(overrides));
  }

  /** Returns the index of the first argument that it did not use. */
  private read(index: number): number {
    const arg = this.args[index] ?? "";
    if (!isOption(arg)) {
      this.operands.push(arg);
      return index + 1;
    }
    const [, long, short = "", attached] = /^(?:(--[^=]*)|-(.))=?(.+)?$/s.exec(arg) ?? [];
    const name = long ?? SHORT_OPTIONS[short] ?? arg;
    const takesNext = TAKES_VALUE.has(name) && attached === undefined;
    let end = Math.min(index + (takesNext ? 2 : 1), this.endOfOptions);
    // Only before a subcommand does it matter that this takes every word up to the next option.
    const takesMore = takesNext && name === "--image" && this.operands.length === 0;
    while (takesMore && end < this.endOfOptions && !isOption(this.args[end] ?? "")) end++;
    this.options.push({ name, value: takesNext ? this.args[index + 1] : attached, end });
    return end;
  }
}

export function asFlags(overrides: string[]): string[] {
  return overrides.flatMap((override) => ["-c", override]);
}
