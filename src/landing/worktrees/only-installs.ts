// Worktrees that have installed dependencies which the main checkout needs and lacks, as after a new one has landed.
import { join } from "node:path";
import { listSome } from "../../core/text.ts";
import { type ListedWorktree, listWorktrees } from "../../system/git/worktree-list.ts";
import { hasInstalled } from "./readying/node-modules.ts";
import { listProjects, missingDependencies } from "./readying/projects.ts";
import { isInPlace } from "./records.ts";
import type { Site } from "./site.ts";

/** Why any of these has to stay: without it, gates and new worktrees would have no node_modules to copy. */
export async function findOnlyInstalls(
  site: Site,
  going: ListedWorktree[],
): Promise<Map<ListedWorktree, string>> {
  const reasons = new Map<ListedWorktree, string>();
  if (going.length === 0) return reasons;
  const others = listWorktrees(site.commonFolder).filter(
    (each) => isInPlace(each) && !going.some(({ root }) => root === each.root),
  );
  for (const project of await listProjects(site.worktree)) {
    const missing = missingDependencies(project, site.worktree);
    const last = missing.length > 0 && going.findLast(({ root }) => hasInstalled(root, project));
    if (!last || others.some(({ root }) => hasInstalled(root, project))) continue;
    reasons.set(
      last,
      `only it has ${listSome(missing, 3)} installed. Install the dependencies in ${join(site.worktree, project.folder)}, then run \`tether worktree prune\``,
    );
  }
  return reasons;
}
