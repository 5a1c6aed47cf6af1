// A shop whose work is landed with the built command.
import fs from "node:fs";
import { join } from "node:path";
import { openShop } from "./shop.ts";

export async function openLandingShop(options) {
  const shop = await openShop(options);
  const { sandbox } = shop;
  sandbox.setGitUser();
  const runs = join(sandbox.root, "gate-runs");
  const start = (args, options) => sandbox.start(["tether", "land", ...args], options);
  return {
    ...shop,
    startLanding: start,
    /** Lands, and resolves to the JSON with the exit code, and with each entry's state by branch. */
    async land(...args) {
      const { stdout, stderr, code } = await start([...args, "--json"]).ended;
      if (!stdout) return { code, stderr };
      const view = JSON.parse(stdout);
      return {
        ...view,
        code,
        stderr,
        states: Object.fromEntries(view.entries.map(({ branch, state }) => [branch, state])),
      };
    },
    /** A branch that no agent has worked on, with these files committed in its worktree. */
    branch(name, files) {
      const worktree = shop.worktreeOf(name);
      for (const [path, content] of Object.entries(files)) sandbox.write(join(worktree, path), content);
      shop.gitOf(name, "add", "--all");
      shop.gitOf(name, "commit", "-m", `Work on ${name}`);
      return worktree;
    },
    /** An agent's finished and uncommitted work. Each step is the arguments of an edit, or a path and its content. */
    async finished(name, ...steps) {
      const agent = await shop.start(name);
      for (const step of steps) await (step.length === 3 ? agent.edit(...step) : agent.write(...step));
      await agent.finish();
    },
    /** The arguments for a gate that notes each of its runs. */
    gate: (check) => ["--verify", `echo >> ${runs}; ${check}`],
    gateRuns: () => (fs.existsSync(runs) ? fs.readFileSync(runs, "utf8").length : 0),
    tipOf: (branch) => sandbox.git("rev-parse", branch).trim(),
    subjects: () =>
      sandbox.git("log", "--no-merges", "--topo-order", "--format=%s", "main").trim().split("\n"),
  };
}
