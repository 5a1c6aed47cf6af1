// The registry's concepts, as `tether concepts` asks the master for them.

import type { MasterClient } from "../protocol/client.ts";
import { filterConcepts } from "../registry/concept-filter.ts";
import type { Concept } from "../registry/registry.ts";
import { loadSettings } from "../system/settings/settings.ts";
import type { Workspace } from "../system/workspace.ts";
import { planContextHere } from "./plan-context.ts";
import { askWhileBusy } from "./with-master.ts";

/** The concepts whose name, files or symbols contain the text. */
export async function searchConcepts(
  master: MasterClient,
  workspace: Workspace,
  text: string,
): Promise<Concept[]> {
  return filterConcepts(await fetchConcepts(master, workspace), text).map(({ concept }) => concept);
}

export async function fetchConcepts(master: MasterClient, workspace: Workspace): Promise<Concept[]> {
  const context = planContextHere(workspace, await loadSettings(workspace));
  return askWhileBusy(() => master.request("concepts", { context }));
}
