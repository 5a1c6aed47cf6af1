import { printable } from "../../../core/text.ts";
import { MasterClient } from "../../../protocol/client.ts";
import { loadSettings } from "../../../system/settings/settings.ts";
import { loadMembership, type Membership } from "../../../system/settings/team/membership.ts";
import { readTeamFile } from "../../../system/settings/team/team-file.ts";
import { holdsDatabase } from "../../../system/state-folder.ts";
import { commonGitFolder, openStateFolder, type Workspace } from "../../../system/workspace.ts";
import { CloneIntent } from "../clone-intent.ts";
import type { HoldDisplay } from "../hold.ts";
import type { AdmissionParts } from "../parts.ts";
import { planIn, type StatedPlans } from "./visiting-plan.ts";

/** A session's intent with the master of another clone than the one it was started in. */
export interface Visit {
  workspace: Workspace;
  intent: CloneIntent;
}

/** Nothing if tether cannot be used there, as in a checkout of another user's. Then it has no agents either. */
export async function openVisit(
  home: AdmissionParts,
  found: Workspace,
  stated: StatedPlans,
): Promise<Visit | undefined> {
  const workspace = commonGitFolder(found) ? await openCheckout(found) : { ...found };
  if (!workspace) return undefined;
  const { baseBranch, waitsForMerge, syncs, concepts, sharedFiles } = await loadSettings(workspace);
  const master = new MasterClient(workspace, findTeam);
  const parts: AdmissionParts = {
    ...home,
    // An agent visits with a call, so it is running by then.
    startsOnPlan: !home.editsAreSeen,
    master,
    workspace,
    settings: { ...home.settings, baseBranch, waitsForMerge, syncs, concepts, sharedFiles },
    display: displayOf(home.display, master, workspace),
    // The session's memory is of its own repository.
    memory: () => undefined,
  };
  return {
    workspace,
    intent: new CloneIntent(parts, [planIn(workspace.worktree, stated)], workspace.worktree),
  };
}

async function openCheckout(found: Workspace): Promise<Workspace | undefined> {
  try {
    const workspace = await openStateFolder(found.worktree);
    return workspace.worktree === found.worktree ? workspace : undefined;
  } catch (error) {
    if (holdsDatabase(found.stateFolder)) throw error;
    return undefined;
  }
}

/**
 * The clone's team. A team that only the environment names may be meant for the session's own repository, and not
 * fit this one. Its master still refuses to work alone beside agents that are on a team.
 */
async function findTeam(workspace: Workspace): Promise<Membership | undefined> {
  const membership = loadMembership(workspace);
  return readTeamFile(workspace).master ? membership : membership.catch(() => undefined);
}

function displayOf(display: HoldDisplay, master: MasterClient, { worktree }: Workspace): HoldDisplay {
  return {
    show: (intent, conflicts, fault) => display.show(intent, conflicts, fault, { master, worktree }),
    wait: (message) => display.wait(message),
    clear: (outcome) => display.clear(outcome),
    // A command that it names, such as `tether undo`, has to be run there.
    note: (message) => display.note(`in ${printable(worktree)}: ${message}`),
  };
}
