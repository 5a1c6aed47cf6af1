import fs from "node:fs";
import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";

test("`wrap -w` runs in the same subfolder of the worktree, with its ports, and its setup once trusted", async () => {
  const sandbox = newSandbox({ files: { "src/a": "", "tether.yaml": "worktree_setup: echo ran > set-up" } });
  const root = `${sandbox.repo}-login`;
  sandbox.write(
    "src/mine.sh",
    "#!/usr/bin/env node\nconsole.log(process.env.PWD, process.env.TETHER_PORT)",
    0o755,
  );
  const first = await sandbox.tether(["wrap", "-w", "login", "./mine.sh"], { cwd: sandbox.path("src") });
  expect(first.stderr).toMatch(
    /^tether: made the worktree .*, on a new branch login from main\.\n.*tether trust/,
  );
  const [listed] = await sandbox.json(["worktree", "list"]);
  expect(listed).toEqual({
    name: "login",
    branch: "login",
    path: root,
    port: expect.any(Number),
    running: false,
  });
  expect(first.stdout).toBe(`${root}/src ${listed.port}\n`);
  expect(sandbox.read(`${root}/set-up`)).toBeUndefined();

  await sandbox.tether(["trust"]);
  expect(await sandbox.tether(["wrap", "--worktree=login", "cat", "set-up"])).toMatchObject({
    stdout: "ran\n",
    stderr: "",
  });
  expect((await sandbox.tether(["completion-answer", "--", "wrap", "-w", ""])).stdout).toBe("words\nlogin\n");
});

test("a command that is not found leaves nothing, and nor does a folder with no repository or no commit", async () => {
  const sandbox = newSandbox({ git: false });
  const refusal = async (command) => sandbox.tether(["wrap", "-w", "x", command]);
  expect((await refusal("true")).stderr).toContain("is not in a checkout of a git repository");
  expect(fs.existsSync(sandbox.path(".tether"))).toBe(false);
  sandbox.git("init", "--initial-branch=main");
  expect((await refusal("true")).stderr).toContain("has no commit");
  sandbox.commit();
  for (const command of ["nonsense", "./nonsense"]) expect((await refusal(command)).code).toBe(127);
  expect([sandbox.git("branch"), fs.existsSync(`${sandbox.repo}-x`)]).toEqual(["* main\n", false]);
});
