// Installs the package outside the checkout, as a user would, and runs it from there.
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { MODES, newSandbox } from "../support/acting.ts";
import { checkScene } from "../support/check-scene.ts";
import { OFFLINE } from "../support/drivers/opencode.ts";
import { FASTIFY, PROJECT } from "../support/sandbox.mjs";
import { openTerminal } from "../support/terminal.ts";

const SQLITE_ADDON = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";

/** npm keeps the machine's own configuration, which is how it reaches the registry. */
const npm = (args, cwd) => promisify(execFile)("npm", [...args, "--loglevel=error"], { cwd });

/** A repository of the project's files as they are now, committed or not. */
function snapshot() {
  const source = newSandbox({ files: {} });
  const listing = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: PROJECT,
  });
  for (const file of String(listing)
    .split("\0")
    .filter((name) => name && fs.existsSync(`${PROJECT}/${name}`))) {
    fs.cpSync(`${PROJECT}/${file}`, source.path(file));
  }
  source.commit();
  return source.repo;
}

const SOURCES = {
  tarball: async (repo) => `${repo}/${(await npm(["pack"], repo)).stdout.trim()}`,
  "git URL": async (repo) => `git+file://${repo}`,
};

/** Without install scripts, which would spend minutes compiling SQLite again. */
async function install(source) {
  const prefix = fs.mkdtempSync("/tmp/tether-install-");
  onTestFinished(() => fs.rmSync(prefix, { recursive: true, force: true }));
  await npm(
    [
      "install",
      "--global",
      "--prefix",
      prefix,
      "--ignore-scripts",
      "--prefer-offline",
      await SOURCES[source](snapshot()),
    ],
    prefix,
  );
  const root = `${prefix}/lib/node_modules/tether-agents`;
  return {
    root,
    tether: `${prefix}/bin/tether`,
    addSqlite: () => fs.cpSync(`${PROJECT}/${SQLITE_ADDON}`, `${root}/${SQLITE_ADDON}`),
  };
}

describe("an installed tether", { timeout: 300_000 }, () => {
  test.each(Object.keys(SOURCES))(
    "from a %s compiles itself, even in a race, loads every guard, and plays the scene",
    async (source) => {
      const { tether, addSqlite } = await install(source);
      addSqlite();
      const racing = newSandbox({ tether });
      const firstUses = await Promise.all([1, 2, 3].map(() => racing.tether(["--version"])));
      expect(firstUses.map(({ code, stderr }) => ({ code, stderr }))).toEqual(
        Array(3).fill({ code: 0, stderr: "" }),
      );
      const { checks } = await racing.json(["doctor"], { env: OFFLINE });
      const guarded = checks
        .filter(({ detail }) => detail.endsWith("its guard loads"))
        .map(({ name }) => name);
      expect(guarded).toEqual(["claude", "opencode", "codex"]);
      for (const mode of MODES) await checkScene(mode, newSandbox({ tether, tree: FASTIFY, files: {} }));
    },
  );

  test("names the fix when a native module does not load", async () => {
    const { root, tether } = await install("tarball");
    const sandbox = newSandbox({ tether });
    const coordinated = await sandbox.tether(["wrap", "--plan", "Write", "touch", "out.txt"]);
    expect(coordinated).toMatchObject({
      code: 69,
      stderr: expect.stringContaining(`cd ${root} && npm rebuild better-sqlite3`),
    });

    fs.rmSync(`${root}/node_modules/node-pty/prebuilds`, { recursive: true });
    const terminal = openTerminal(sandbox, ["tether", "wrap", "touch", "out.txt"]);
    expect(await terminal.ended).toMatchObject({ code: 1 });
    expect(terminal.screen()).toContain("npm rebuild node-pty");
    expect(terminal.screen() + coordinated.stderr).not.toMatch(/^\s+at /m);
    expect(sandbox.read("out.txt")).toBeUndefined();
  });
});
