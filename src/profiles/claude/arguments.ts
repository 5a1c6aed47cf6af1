// Claude Code's command line: its options, and what tether asks of it.
import { nameSet } from "../../core/text.ts";
import { AgentArguments, type OptionTable, takesValue } from "../kit/arguments.ts";

const OPTIONS: OptionTable = {
  parser: "commander",
  short: {
    c: "--continue",
    d: "--debug",
    h: "--help",
    n: "--name",
    p: "--print",
    r: "--resume",
    v: "--version",
    V: "--version",
    w: "--worktree",
  },
  takesOne: nameSet(`--agent --agents --append-system-prompt --append-system-prompt-file --autocompact
    --debug-file --effort --environment --fallback-model --input-format --json-schema --max-budget-usd
    --max-turns --model --name --output-format --permission-mode --permission-prompt-tool
    --permission-prompts --plugin-dir --plugin-url --remote-control-session-name-prefix --session-id
    --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot`),
  mayTakeOne: nameSet(`--cloud --debug --from-pr --prompt-suggestions --remote-control --resume --teleport
    --worktree`),
  takesMany: nameSet(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools
    --file --mcp-config --tools`),
  housekeeping: nameSet(`accept-program auth auto-mode config doctor gateway import install kill logs mcp
    migrate-installer plugin plugins purge rm setup-token stop ultrareview update upgrade`),
};
/** Flags that are known to take no value, so that the word after one can be a subcommand. */
const TAKES_NONE =
  nameSet(`--allow-dangerously-skip-permissions --bare --chrome --dangerously-skip-permissions
  --no-chrome --safe-mode --strict-mcp-config --verbose`);

export class ClaudeArguments extends AgentArguments {
  constructor(args: string[]) {
    super(args, OPTIONS);
  }

  /** The first operand, unless it may be a prompt, as with `--print` or after an unknown option. A prompt is guarded. */
  override get subcommand(): string | undefined {
    const areKnown = this.optionsBeforeOperands.every(
      ({ name }) => takesValue(name, OPTIONS) || TAKES_NONE.has(name),
    );
    return areKnown && !this.has("--print") ? this.operands[0] : undefined;
  }

  /** Whether a program drives it by messages, as the Agent SDK does. */
  get isDriven(): boolean {
    return this.value("--input-format") === "stream-json";
  }

  /** Whether that program answers its permission prompts. One that does not has nobody to ask. */
  get hasEditor(): boolean {
    return this.isDriven && this.value("--permission-prompt-tool") === "stdio";
  }

  override get isHousekeeping(): boolean {
    // `claude agents` starts sessions, unless it is only asked to list them.
    return super.isHousekeeping || (this.subcommand === "agents" && this.has("--json"));
  }
}
