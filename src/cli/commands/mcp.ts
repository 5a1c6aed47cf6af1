import { type Command, Option } from "commander";
import { type SandboxMode, SandboxPolicy } from "../../system/sandbox/policy.ts";
import { addCommand } from "../declarations.ts";
import { sessionNamed } from "../names/recorded.ts";

const MODES: SandboxMode[] = ["read-only", "workspace-write"];

export function declare(program: Command): void {
  addCommand(program, "mcp", "serve memory, status and runs to an agent, over MCP", "mcp --sandbox read-only")
    .option("--model <model>", "the model of the runs that it starts (default: as for `tether run`)")
    .addOption(
      new Option("--sandbox <mode>", "the most that those runs may write (default: workspace-write)").choices(
        MODES,
      ),
    )
    .option("--network", "let their commands and gates use the network")
    .action(mcp);
}

async function mcp(options: { model?: string; sandbox?: SandboxMode; network?: boolean }): Promise<void> {
  const { model, sandbox, network = false } = options;
  const { serve } = await import("../../mcp/server.ts");
  serve({
    model,
    widest: new SandboxPolicy(sandbox, { network }),
    addresseeOf: (records, name) => sessionNamed(records, name, "send"),
  });
}
