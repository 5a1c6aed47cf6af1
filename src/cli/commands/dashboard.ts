import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Command } from "commander";
import type { Sources } from "../../dashboard/sources.ts";
import { withRecords } from "../../harness/records.ts";
import type { TokenOwner } from "../../intents/origin.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { refuseIfWrapped } from "../../system/nesting.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import { tellUser } from "../../system/stdio.ts";
import { addCommand, parsePort } from "../declarations.ts";
import { knownAgents } from "../known-agents.ts";
import { planContextHere } from "../plan-context.ts";
import { stopSignal } from "../stop-signal.ts";
import { printLines } from "../views/output.ts";
import { askWhileBusy, withMaster } from "../with-master.ts";

export function declare(program: Command): void {
  addCommand(
    program,
    "dashboard",
    "serve a live page of who works on what, and who waits",
    "dashboard --open",
  )
    .option("--port <number>", "listen on this port of 127.0.0.1 (default: any free one)", parsePort)
    .option("--open", "open the page in your browser")
    .action(dashboard);
}

async function dashboard({ port = 0, open }: { port?: number; open?: boolean }): Promise<void> {
  refuseIfWrapped("dashboard");
  const { serveDashboard } = await import("../../dashboard/server.ts");
  const { Lander } = await import("../../dashboard/lander.ts");
  const stopped = once(stopSignal(), "abort");
  await withMaster((master, workspace) =>
    withRecords(workspace.worktree, async (records) => {
      const conceptClaims: Sources["conceptClaims"] = async (text, limit) => {
        const context = planContextHere(workspace, await loadSettings(workspace));
        return askWhileBusy(() => master.request("conceptClaims", { context, text, limit }));
      };
      const lander = new Lander(workspace.worktree);
      const { url, oneTimeUrl, close } = await serveDashboard(
        {
          ...records,
          master,
          tokenOwner: tokenOwnerReader(master),
          conceptClaims,
          agents: knownAgents,
          lander,
        },
        port,
      );
      printLines([url]);
      tellUser("the dashboard is at that address, for anyone on this machine who has it. Ctrl-C ends it.");
      if (open) openBrowser(oneTimeUrl);
      await stopped;
      close();
    }),
  );
  // A request to a master that has stalled would keep the process until it timed out.
  process.exit();
}

/** Asks the team master whose token this clone has. A token's name and rights never change, so the answer is kept. */
function tokenOwnerReader(master: MasterClient): Sources["tokenOwner"] {
  let known: TokenOwner | undefined;
  return async () => {
    if (!master.team) return undefined;
    const { greetTeam } = await import("../../team/link/greeting.ts");
    known ??= await greetTeam(master.team);
    return known;
  };
}

function openBrowser(url: string): void {
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  const advise = (): void => tellUser(`${opener} could not open a browser. Paste the address into one.`);
  spawn(opener, [url], { detached: true, stdio: "ignore" })
    .on("error", advise)
    .on("exit", (code) => code && advise());
}
