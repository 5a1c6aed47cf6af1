// pi's command line.
import { names } from "../../core/text.ts";
import { AgentArguments, type OptionTable } from "../kit/arguments.ts";

const SUBCOMMANDS = names("install remove uninstall update list config auth mcp");

const OPTIONS: OptionTable = {
  parser: "commander",
  short: { h: "--help", v: "--version", p: "--print", n: "--name", t: "--tools", e: "--extension" },
  takesOne: new Set(
    names(`--agent-dir --mode --provider --model --models --api-key --system-prompt --append-system-prompt --name
      --session --session-id --session-dir --fork --tools --exclude-tools --thinking --export --extension --skill
      --prompt-template --theme`),
  ),
  housekeeping: new Set(),
};

export function isHousekeeping(args: string[]): boolean {
  const parsed = parse(args);
  // Only the first word is a subcommand: `pi -p list` is a prompt.
  const [first = ""] = parsed.without("--agent-dir");
  return (
    SUBCOMMANDS.includes(first) ||
    parsed.isHousekeeping ||
    parsed.has("--list-models") ||
    Boolean(parsed.value("--export"))
  );
}

export function opensTui(args: string[]): boolean {
  const parsed = parse(args);
  return !parsed.has("--print") && (parsed.value("--mode") ?? "text") === "text";
}

function parse(args: string[]): AgentArguments {
  // It is one option, and no cluster of two.
  return new AgentArguments(
    args.map((word) => (word === "-xt" ? "--exclude-tools" : word)),
    OPTIONS,
  );
}
