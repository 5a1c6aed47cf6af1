// How long it takes to get a worktree of Fastify in which its tests can run: with `-w`, and by hand.

import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { FASTIFY, Sandbox } from "../../test/support/sandbox.mjs";
import { median } from "../speed/master-ground.mjs";

/** Fastify keeps no lockfile. The other options only spare npm work. */
const INSTALL = "install --no-package-lock --prefer-offline --ignore-scripts --no-audit --no-fund".split(" ");
const LOAD = ["node", "--eval", 'require("./"); require("tap/package.json")'];

/** The median seconds of `tether wrap -w`, and of `git worktree add` with an `npm install` from a warm cache. */
export async function timeReadyWorktree(rounds = 3) {
  const sandbox = new Sandbox({ tree: FASTIFY, files: { ".gitignore": "node_modules\n" } });
  try {
    install(sandbox.repo);
    const times = { tether: [], byHand: [] };
    for (let round = 0; round < rounds; round++) {
      const ready = () => succeed(sandbox, ["tether", "wrap", "-w", `ready-${round}`, "true"]);
      times.tether.push(await secondsOf(ready));
      times.byHand.push(await secondsOf(() => install(sandbox.addWorktree(`by-hand-${round}`))));
      for (const name of [`repo-ready-${round}`, `by-hand-${round}`]) {
        await succeed(sandbox, LOAD, join(sandbox.root, name));
        rmSync(join(sandbox.root, name, "node_modules"), { recursive: true });
      }
    }
    return { tetherSeconds: median(times.tether), byHandSeconds: median(times.byHand) };
  } finally {
    await sandbox.close();
  }
}

/** It runs in the user's own environment, which has their registry and npm's cache. */
function install(cwd) {
  execFileSync("npm", INSTALL, { cwd, stdio: "pipe" });
}

async function succeed(sandbox, command, cwd) {
  const { code, stderr } = await sandbox.start(command, { cwd }).ended;
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}: ${stderr}`);
}

async function secondsOf(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}
