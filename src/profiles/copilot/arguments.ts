// Copilot CLI's command line: its options, and what tether asks of it.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { nameSet } from "../../core/text.ts";
import { AgentArguments, type OptionTable } from "../kit/arguments.ts";

const OPTIONS: OptionTable = {
  parser: "clap",
  short: {
    C: "-C",
    h: "--help",
    i: "--interactive",
    n: "--name",
    p: "--prompt",
    r: "--resume",
    s: "--silent",
    v: "--version",
    w: "--worktree",
  },
  takesOne:
    nameSet(`-C --add-dir --add-github-mcp-tool --add-github-mcp-toolset --additional-mcp-config --agent
    --attachment --auto-tier --config-dir --context --disable-mcp-server --dynamic-retrieval --effort
    --enable-mcp-server --extension-sdk-path --interactive --log-dir --log-level --max-ai-credits
    --max-autopilot-continues --mcp-github-auth --mode --model --name --output-format --plugin-dir --prefer-version
    --prompt --reasoning-effort --session-id --stream --usage-output-file`),
  mayTakeOne: nameSet("--bash-env --connect --mouse --resume --share --worktree"),
  takesMany: nameSet(
    "--allow-tool --allow-url --available-tools --deny-tool --deny-url --excluded-tools --secret-env-vars",
  ),
  housekeeping:
    nameSet(`completion config help instruction login lsp mcp memories plugin plugins sandbox sessions
    skill update version`),
};

export class CopilotArguments extends AgentArguments {
  constructor(args: string[]) {
    super(args, OPTIONS);
  }

  get opensTui(): boolean {
    return !this.has("--prompt") && this.subcommand !== "init";
  }

  /** The folder of its user's settings and conversations. */
  homeIn(env: NodeJS.ProcessEnv): string {
    return resolve(this.value("--config-dir") || env.COPILOT_HOME || join(env.HOME || homedir(), ".copilot"));
  }

  /** Adds a plugin after the user's last, so that its hooks see a call as theirs have left it. */
  withPlugin(folder: string): string[] {
    return this.args.toSpliced(this.usesOf("--plugin-dir").at(-1)?.end ?? 0, 0, `--plugin-dir=${folder}`);
  }
}
