import type { PlanContext } from "../registry/registry.ts";
import type { Settings } from "../system/settings/settings.ts";
import type { Workspace } from "../system/workspace.ts";

/** As an agent that was started in this folder would have it. */
export function contextHere({ worktree }: Workspace, { sharedFiles, concepts }: Settings): PlanContext {
  return { worktree, cwd: process.cwd(), editsAreSeen: true, sharedFiles, concepts };
}
