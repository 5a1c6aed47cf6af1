import type { PlanContext } from "../registry/registry.ts";
import type { Settings } from "../system/settings/settings.ts";
import type { Workspace } from "../system/workspace.ts";

/** The context that a plan would have if its agent had been started in this folder. */
export function planContextHere({ worktree }: Workspace, { sharedFiles, concepts }: Settings): PlanContext {
  return { worktree, cwd: process.cwd(), editsAreSeen: true, sharedFiles, concepts };
}
