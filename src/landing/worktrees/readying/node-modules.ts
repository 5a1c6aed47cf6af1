// Giving a worktree its own copy of the node_modules of another that has the same dependencies.
import fs from "node:fs";
import { join } from "node:path";
import { listSome } from "../../../core/text.ts";
import { isFolder } from "../../../system/folders.ts";
import { ignoredAmong } from "../../../system/git/ignored.ts";
import { listWorktrees } from "../../../system/git/worktree-list.ts";
import { gitsWords } from "../add.ts";
import { isInPlace } from "../records.ts";
import type { Site } from "../site.ts";
import { copyFolder, findIn, placeWhole, type Route, targetOfCopy } from "./copy.ts";
import { keyOf, missingDependencies, type Project } from "./projects.ts";

const NODE_MODULES = "node_modules";
/** Symlinks, and the files in which pnpm writes the path of the checkout. */
const MAY_LEAD_BACK = [
  "-type l",
  "-path */.bin/* -type f",
  "-path ./.modules.yaml",
  "-path ./.pnpm-workspace-state*",
]
  .join(" -o ")
  .split(" ");
const HOW_TO_INSTALL = "Install the dependencies there, or set `worktree_setup` to the command that does.";

/** Copies each project's node_modules that the worktree lacks. Returns notes on what is still missing. */
export async function cloneNodeModules(site: Site, root: string, projects: Project[]): Promise<string[]> {
  const linked = listWorktrees(site.commonFolder).filter(isInPlace);
  const others = [...new Set([site.worktree, ...linked.map((each) => each.root)])].filter(
    (each) => each !== root,
  );
  const notes: string[] = [];
  for (const project of projects) {
    const source = bestSource(project, others);
    const place = join(root, project.folder);
    try {
      if (source) await copyProject(project, { from: source, to: root });
    } catch (error) {
      notes.push(
        `${NODE_MODULES} could not be copied from ${source}: ${gitsWords(error)}. ${HOW_TO_INSTALL}`,
      );
      continue;
    }
    const isExpected = project.folder === "." || others.some((other) => foldersIn(other, project).length > 0);
    const missing = isExpected ? missingDependencies(project, root) : [];
    if (missing.length === 0) continue;
    const sameness = project.lockfiles.length > 0 ? "lockfile" : "dependencies";
    notes.push(
      source
        ? `${place} lacks ${listSome(missing, 3)}: the install in ${source}, which it was given, is out of date. ${HOW_TO_INSTALL}`
        : `${place} has no ${NODE_MODULES}, as no worktree with the same ${sameness} has one. ${HOW_TO_INSTALL}`,
    );
  }
  return notes;
}

/** The first checkout that has installed all of the project, or else the first that has installed it at all. */
function bestSource(project: Project, checkouts: string[]): string | undefined {
  const fits = (root: string): boolean =>
    foldersIn(root, project).length > 0 && keyOf(project, root) === project.key;
  return (
    checkouts.find((root) => fits(root) && missingDependencies(project, root).length === 0) ??
    checkouts.find(fits)
  );
}

function foldersIn(root: string, { packages }: Project): string[] {
  return packages.map((folder) => join(folder, NODE_MODULES)).filter((path) => isFolder(join(root, path)));
}

async function copyProject(project: Project, route: Route): Promise<void> {
  const { from, to } = route;
  const folders = foldersIn(from, project).filter(
    (path) => !fs.lstatSync(join(to, path), { throwIfNoEntry: false }),
  );
  const ignored = await ignoredAmong(
    to,
    folders.map((path) => `${path}/`),
  );
  await placeWhole(to, folders, async (path, draft) => {
    await copyFolder(join(from, path), draft);
    for (const inner of await findIn(draft, MAY_LEAD_BACK))
      repoint(join(draft, inner), join(path, inner), route);
    if (!ignored.includes(`${path}/`)) fs.writeFileSync(join(draft, ".gitignore"), "*\n", { flag: "w" });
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
