import type { Busy } from "../intents/verdict.ts";
import { MasterClient, type noTeam } from "../protocol/client.ts";
import { tellUser } from "../system/stdio.ts";
import { openWorkspace, type Workspace } from "../system/workspace.ts";
import { clearProgress, showProgressNow } from "./views/progress.ts";

/** Runs one command against this clone's master, which is started if need be. */
export async function withMaster<T>(
  use: (master: MasterClient, workspace: Workspace) => Promise<T>,
  findTeam?: typeof noTeam,
): Promise<T> {
  const workspace = await openWorkspace();
  const master = new MasterClient(workspace, findTeam);
  try {
    return await use(master, workspace);
  } finally {
    master.close();
  }
}

/** Asks until the master has an answer, and says on stderr why that is taking a while. */
export async function askWhileBusy<T extends object>(ask: () => Promise<T | Busy>): Promise<T> {
  try {
    for (let attempt = 1; ; attempt++) {
      const answer = await ask();
      if (!isBusy(answer)) return answer;
      if (!showProgressNow(answer.reason) && attempt === 1) tellUser(answer.reason);
    }
  } finally {
    clearProgress();
  }
}

function isBusy(answer: object): answer is Busy {
  return "verdict" in answer && answer.verdict === "busy";
}
