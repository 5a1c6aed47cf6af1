// Giving a worktree its own copy of the node_modules of another that has the same dependencies.
import fs from "node:fs";
import { join } from "node:path";
import { listSome, names, unique } from "../../../core/text.ts";
import { isFolder } from "../../../system/folders.ts";
import { ignoredAmong } from "../../../system/git/ignored.ts";
import { listWorktrees } from "../../../system/git/worktree-list.ts";
import { gitsWords } from "../add.ts";
import { isInPlace } from "../records.ts";
import type { Site } from "../site.ts";
import { copyFolder, findIn, placeWhole, type Route, targetOfCopy } from "./copy.ts";
import { keyOf, missingDependencies, type Project } from "./projects.ts";

const NODE_MODULES = "node_modules";
/** `find`'s tests for symlinks, and for the files in which pnpm writes the path of the checkout. */
const MAY_LEAD_BACK = names(
  "-type l  -o -type f ( -path */.bin/* -o -path ./.modules.yaml -o -path ./.pnpm-workspace-state* )",
);

/** Copies each project's node_modules that the worktree lacks. Returns notes on any that could not be. */
export async function cloneNodeModules(site: Site, root: string, projects: Project[]): Promise<string[]> {
  const linked = listWorktrees(site.commonFolder).filter(isInPlace);
  const others = unique([site.worktree, ...linked.map((each) => each.root)]).filter((each) => each !== root);
  const notes: string[] = [];
  for (const project of projects) {
    const from = bestSource(project, others);
    if (!from) continue;
    await copyProject(site, project, { from, to: root }).catch((error) =>
      notes.push(`the ${NODE_MODULES} of ${from} could not be copied: ${gitsWords(error)}.`),
    );
  }
  return notes;
}

/** Notes on what is not installed, for the top project and for any other that the main checkout has installed. */
export function describeMissing(site: Site, root: string, projects: Project[]): string[] {
  return projects.flatMap((project) => {
    const isExpected = project.folder === "." || foldersIn(site.worktree, project).length > 0;
    // Yarn's Plug'n'Play has no node_modules.
    if (!isExpected || fs.existsSync(join(root, project.folder, ".pnp.cjs"))) return [];
    const missing = missingDependencies(project, root);
    if (missing.length === 0) return [];
    const same = project.lockfiles.length > 0 ? "lockfile" : "dependencies";
    return (
      `not installed in ${join(root, project.folder)}: ${listSome(missing, 3)}. ` +
      `To have them copied, install them in a worktree with the same ${same} first; or set \`worktree_setup\` to the command that installs them.`
    );
  });
}

/** The first checkout that has installed all of the project, or else the first that has installed it at all. */
function bestSource(project: Project, checkouts: string[]): string | undefined {
  return (
    checkouts.find((root) => hasInstalled(root, project)) ?? checkouts.find((root) => fits(root, project))
  );
}

/** Whether a checkout has this very project, with all of its dependencies. */
export function hasInstalled(root: string, project: Project): boolean {
  return fits(root, project) && missingDependencies(project, root).length === 0;
}

function fits(root: string, project: Project): boolean {
  return foldersIn(root, project).length > 0 && keyOf(project, root) === project.key;
}

function foldersIn(root: string, { packages }: Project): string[] {
  return packages.map((folder) => join(folder, NODE_MODULES)).filter((path) => isFolder(join(root, path)));
}

async function copyProject(site: Site, project: Project, route: Route): Promise<void> {
  const { from, to } = route;
  const folders = foldersIn(from, project).filter(
    (path) => !fs.lstatSync(join(to, path), { throwIfNoEntry: false }),
  );
  const ignored = await ignoredAmong(
    to,
    folders.map((path) => `${path}/`),
  );
  await placeWhole(site, to, folders, async (path, draft) => {
    await copyFolder(join(from, path), draft);
    for (const inner of await findIn(draft, MAY_LEAD_BACK))
      repoint(join(draft, inner), join(path, inner), route);
    if (!ignored.includes(`${path}/`)) fs.writeFileSync(join(draft, ".gitignore"), "*\n");
  });
}

/** Makes a copied symlink or script name its own worktree. `path` is where it will be in that. */
function repoint(copy: string, path: string, route: Route): void {
  const stats = fs.lstatSync(copy);
  if (stats.isSymbolicLink()) {
    const before = fs.readlinkSync(copy);
    const after = targetOfCopy(route, path, before);
    if (after === before) return;
    fs.rmSync(copy);
    fs.symlinkSync(after, copy);
    return;
  }
  const text = fs.readFileSync(copy, "utf8");
  if (text.includes("\0") || !text.includes(route.from)) return;
  const ownPath = new RegExp(`${route.from.replace(/[^\w/]/g, "\\$&")}(?=[/"'\n:])`, "g");
  fs.rmSync(copy);
  fs.writeFileSync(
    copy,
    text.replace(ownPath, () => route.to),
    { mode: stats.mode },
  );
}
