import { MasterClient } from "../master/client.ts";
import { openWorkspace, type Workspace } from "../system/workspace.ts";

/** Runs one command against this clone's master, which is started if need be. */
export async function withMaster<T>(
  use: (master: MasterClient, workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = await openWorkspace();
  const master = new MasterClient(workspace);
  try {
    return await use(master, workspace);
  } finally {
    master.close();
  }
}
