// A scratch clone for making and removing ready worktrees in this process.
import { dirname } from "node:path";
import { vi } from "vitest";
import { openWorktree } from "../../src/landing/worktrees/open.ts";
import { removeLanded } from "../../src/landing/worktrees/remove.ts";
import { Branch, PLAIN_GIT } from "./branches.ts";
import { folderOf } from "./scratch-folder.ts";

/** `files` are committed, and `ignored` are written after that. */
export function newClone(files = {}, ignored = {}) {
  const folder = folderOf();
  const env = { ...PLAIN_GIT, HOME: folder, XDG_CONFIG_HOME: "", TETHER_TRUST: "1" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const main = Branch.init(folder, {
    ".gitignore": "node_modules\n.env*\nbuild\nnotes\n",
    f: "1\n",
    ...files,
  });
  main.write(ignored);
  const workspace = { worktree: main.worktree, stateFolder: main.path(".git/tether") };
  const notes = [];
  const progress = { doing() {}, note: (note) => note.startsWith("made ") || notes.push(note) };
  return {
    main,
    workspace,
    notes,
    folder: dirname(main.worktree),
    open: async (name) => new Branch(name, (await openWorktree(workspace, name, progress)).root),
    /** Removes these as landed. This process has opened them, and so would count as running there. */
    async remove(...branches) {
      const landed = branches.map(({ name, tip }) => ({
        branch: name,
        tip: tip ?? main.git("rev-parse", name),
      }));
      return Object.fromEntries(await removeLanded(workspace, landed, { exceptPid: process.pid }));
    },
  };
}

/** The files of a package that is installed in this node_modules. */
export const installed = (name, version = "1.0.0", folder = "node_modules") => ({
  [`${folder}/${name}/package.json`]: JSON.stringify({ name, version }),
});

export const manifest = (dependencies, rest = {}) => JSON.stringify({ dependencies, ...rest });
