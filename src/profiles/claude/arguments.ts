// Claude Code's command line, read as its own parser (commander) reads it.

import { nameSet } from "../../core/text.ts";
import { isOption } from "../kit/is-option.ts";

const SHORT_OPTIONS: Record<string, string> = {
  c: "--continue",
  d: "--debug",
  h: "--help",
  n: "--name",
  p: "--print",
  r: "--resume",
  v: "--version",
  V: "--version",
  w: "--worktree",
};
const TAKES_ONE = nameSet(`--agent --agents --append-system-prompt --append-system-prompt-file --autocompact
  --debug-file --effort --environment --fallback-model --input-format --json-schema --max-budget-usd --max-turns
  --model --name --output-format --permission-mode --permission-prompt-tool --permission-prompts --plugin-dir
  --plugin-url --remote-control-session-name-prefix --session-id --setting-sources --settings --system-prompt
  --system-prompt-file --system-prompt-snapshot`);
const TAKES_MANY =
  nameSet(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools
  --file --mcp-config --tools`);
const MAY_TAKE_ONE =
  nameSet(`--cloud --debug --from-pr --prompt-suggestions --remote-control --resume --teleport
  --worktree`);
const TAKES_NONE =
  nameSet(`--allow-dangerously-skip-permissions --bare --chrome --dangerously-skip-permissions
  --no-chrome --safe-mode --strict-mcp-config --verbose`);

const HOUSEKEEPING =
  nameSet(`accept-program agents auth auto-mode config doctor gateway import install kill logs mcp
  migrate-installer plugin plugins purge rm setup-token stop ultrareview update upgrade`);

interface Option {
  name: string;
  value: string | undefined;
  /** Where it stands in the arguments, with its values. */
  start: number;
  end: number;
}

export class ClaudeArguments {
  private readonly args: string[];
  private readonly options: Option[] = [];
  private firstOperand: { word: string; afterKnownOptions: boolean } | undefined;

  constructor(args: string[]) {
    this.args = args;
    for (let index = 0; index < args.length && args[index] !== "--"; ) index = this.read(index);
  }

  /** With `--print`, a subcommand's name is just a prompt. In doubt it is one too, and so is guarded. */
  get subcommand(): string | undefined {
    return this.firstOperand?.afterKnownOptions && !this.has("--print") ? this.firstOperand.word : undefined;
  }

  get isHousekeeping(): boolean {
    return this.has("--help") || this.has("--version") || HOUSEKEEPING.has(this.subcommand ?? "");
  }

  has(name: string): boolean {
    return this.options.some((option) => option.name === name);
  }

  /** The last one given wins. */
  value(name: string): string | undefined {
    return this.options.findLast((option) => option.name === name)?.value;
  }

  /** Every value that it was given, in all its uses. */
  values(name: string): string[] {
    return this.options
      .filter((option) => option.name === name)
      .flatMap(({ value, start, end }) =>
        end > start + 1 ? this.args.slice(start + 1, end) : (value ?? []),
      );
  }

  /** These options alone, with their values, as they were written. */
  only(names: string[]): string[] {
    return this.options
      .filter(({ name }) => names.includes(name))
      .flatMap(({ start, end }) => this.args.slice(start, end));
  }

  /** The arguments with one option's value replaced in place, or with the option put first. */
  with(name: string, value: string): string[] {
    const { start = 0, end = 0 } = this.options.findLast((option) => option.name === name) ?? {};
    return this.args.toSpliced(start, end - start, name, value);
  }

  /** Returns the index of the first argument that it did not use. */
  private read(index: number): number {
    const arg = this.args[index] ?? "";
    if (arg.startsWith("--")) {
      const equals = arg.indexOf("=");
      return equals === -1
        ? this.readOption(arg, index)
        : this.readOption(arg.slice(0, equals), index, arg.slice(equals + 1));
    }
    if (!isOption(arg)) {
      const afterKnownOptions = this.options.every(({ name }) => takesValue(name) || TAKES_NONE.has(name));
      this.firstOperand ??= { word: arg, afterKnownOptions };
      return index + 1;
    }
    for (const [position, letter] of [...arg].entries()) {
      const name = SHORT_OPTIONS[letter];
      if (position === 0) continue;
      if (!name) break;
      if (takesValue(name)) return this.readOption(name, index, arg.slice(position + 1) || undefined);
      this.options.push({ name, value: undefined, start: index, end: index + 1 });
    }
    return index + 1;
  }

  private readOption(name: string, index: number, attached?: string): number {
    const isPlainValue = (at: number): boolean => at < this.args.length && !isOption(this.args[at] ?? "");
    let end = index + 1;
    if (attached === undefined) {
      if (TAKES_ONE.has(name) || TAKES_MANY.has(name) || (MAY_TAKE_ONE.has(name) && isPlainValue(end))) end++;
      while (TAKES_MANY.has(name) && isPlainValue(end)) end++;
    }
    const value = attached ?? (end > index + 1 ? this.args[index + 1] : undefined);
    this.options.push({ name, value, start: index, end });
    return end;
  }
}

function takesValue(name: string): boolean {
  return TAKES_ONE.has(name) || TAKES_MANY.has(name) || MAY_TAKE_ONE.has(name);
}
