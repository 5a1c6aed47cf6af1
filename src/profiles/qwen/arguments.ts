// Qwen Code's command line: its options, and what tether asks of it.
import { nameSet } from "../../core/text.ts";
import { AgentArguments, type OptionTable } from "../kit/arguments.ts";

const OPTIONS: OptionTable = {
  parser: "yargs",
  short: {
    c: "--continue",
    d: "--debug",
    e: "--extensions",
    h: "--help",
    i: "--prompt-interactive",
    l: "--list-extensions",
    m: "--model",
    o: "--output-format",
    p: "--prompt",
    r: "--resume",
    s: "--sandbox",
    v: "--version",
    y: "--yolo",
  },
  takesOne: nameSet(`--append-system-prompt --approval-mode --auth-type --channel --input-file --input-format
    --json-fd --json-file --json-schema --max-session-turns --max-subagent-depth --max-tool-calls --max-wall-time
    --mcp-config --model --openai-api-key --openai-base-url --openai-logging-dir --output-format --output-style
    --prompt --prompt-interactive --proxy --resume --sandbox-image --session-id --system-prompt --telemetry-otlp-endpoint
    --telemetry-otlp-protocol --telemetry-outfile --telemetry-target --worktree`),
  takesMany:
    nameSet(`--add-dir --allowed-mcp-server-names --allowed-tools --core-tools --disabled-slash-commands
    --exclude-tools --extensions --fallback-model --include-directories`),
  housekeeping: nameSet("auth board extensions hook hooks mcp sessions update"),
};

/** Options that a resumed run leaves out: they choose the conversation or the prompt. */
const NOT_REPEATED = nameSet("--continue --fork-session --prompt --prompt-interactive --resume --session-id");

export class QwenArguments extends AgentArguments {
  constructor(args: string[]) {
    super(args.map(usualSpelling), OPTIONS);
  }

  override get isHousekeeping(): boolean {
    return super.isHousekeeping || this.has("--list-extensions");
  }

  get opensTui(): boolean {
    return this.has("--prompt-interactive") || !(this.value("--prompt") || this.operands.length > 0);
  }

  /** The arguments that run a conversation again, on another prompt. */
  resuming(conversation: string, prompt: string): string[] {
    const kept = this.options
      .filter(({ name }) => !NOT_REPEATED.has(name))
      .flatMap(({ name, values }) => (values.length > 0 ? values.map((value) => `${name}=${value}`) : name));
    return [...kept, `--resume=${conversation}`, `--prompt=${prompt}`];
  }
}

/** yargs also takes `--safeMode` for `--safe-mode`, and `--s` for `-s`. */
function usualSpelling(word: string): string {
  return word
    .replace(/^--\w+/, (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`))
    .replace(/^--(\w)(?==|$)/, "-$1");
}
