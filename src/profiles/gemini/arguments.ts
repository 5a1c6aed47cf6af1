// Gemini CLI's command line.
import { nameSet, names } from "../../core/text.ts";
import { AgentArguments, type OptionTable } from "../kit/arguments.ts";

const OPTIONS: OptionTable = {
  parser: "yargs",
  short: {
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
    w: "--worktree",
    y: "--yolo",
  },
  takesOne:
    nameSet(`--admin-policy --allowed-mcp-server-names --allowed-tools --approval-mode --delete-session
    --extensions --fake-responses --fake-responses-non-strict --include-directories --model --output-format --policy
    --prompt --prompt-interactive --record-responses --resume --session-file --session-id --worktree`),
  housekeeping: nameSet("extension extensions gemma hook hooks mcp models skill skills"),
};
const LISTINGS = names("--list-extensions --list-models --list-sessions");

export class GeminiArguments extends AgentArguments {
  constructor(args: string[]) {
    super(args, OPTIONS);
  }

  override get isHousekeeping(): boolean {
    return (
      super.isHousekeeping || LISTINGS.some((name) => this.has(name)) || !!this.value("--delete-session")
    );
  }

  get isAcp(): boolean {
    return this.has("--acp") || this.has("--experimental-acp");
  }

  /** Whether it opens its TUI, if it has a terminal. In CI only `-i` makes it. */
  get opensTui(): boolean {
    const isCi = [process.env.CI, process.env.GITHUB_ACTIONS].includes("true");
    return this.has("--prompt-interactive") || !(isCi || this.has("--prompt"));
  }
}
