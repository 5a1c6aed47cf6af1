import fs from "node:fs";
import { expect, test } from "vitest";
import { newSandbox, SIGN_IN, startCommand } from "../support/acting.ts";
import { act, newHarness } from "../support/harness.ts";

const outcomes = (results) =>
  Object.fromEntries(results.map(({ name, worktree, branch }) => [name, `${worktree} ${branch}`]));

test("`prune` and `remove` take only what has landed, squashed or not, and never for an agent", async () => {
  const sandbox = newSandbox();
  sandbox.setGitUser();
  const commit = (name) => `echo 1 > ${name} && git add . && git commit -qm ${name}`;
  const scripts = {
    squashed: commit("a"),
    unlanded: commit("b"),
    dirty: "touch c",
    loose: `git checkout -qd && ${commit("d")}`,
  };
  await Promise.all(
    Object.entries(scripts).map(([name, script]) => sandbox.tether(["wrap", "-w", name, "sh", "-c", script])),
  );
  sandbox.git("merge", "--squash", "squashed");
  sandbox.commit();
  const live = startCommand(sandbox, SIGN_IN, { flags: ["-w", "live"] });
  await expect.poll(() => live.stdout).toBe("started\n");

  for (const args of [["prune"], ["remove", "squashed"]]) {
    const asked = await sandbox.tether(["worktree", ...args], { env: { TETHER_WRAPPED: "session/1/1" } });
    expect(asked.stderr).toContain("is the user's decision");
  }
  const planned = await sandbox.json(["worktree", "prune", "--dry-run"]);
  expect(await sandbox.json(["worktree", "prune"])).toEqual(planned);
  expect(outcomes(planned)).toMatchObject({
    squashed: "removed removed",
    ...Object.fromEntries(["unlanded", "dirty", "loose", "live"].map((name) => [name, "kept kept"])),
  });
  expect(planned).toHaveLength(5);

  await live.finish();
  const removal = await sandbox.tether([
    "worktree",
    "remove",
    "--json",
    "unlanded",
    "dirty",
    "loose",
    "live",
  ]);
  expect(removal.code).toBe(1);
  expect(outcomes(JSON.parse(removal.stdout))).toEqual({
    unlanded: "removed kept",
    dirty: "kept kept",
    loose: "kept kept",
    live: "removed removed",
  });
  expect(sandbox.git("show", "unlanded:b")).toBe("1\n");
});

test("a headless run keeps its worktree while it waits for an answer, and has its port when it goes on", async () => {
  const { sandbox, run } = await newHarness(
    [[act("done --ask Which?")], [act("bash echo port $TETHER_PORT in $PWD")], [act("done Fine")]],
    { files: { "README.md": "" } },
  );
  sandbox.write("skills/mine.md", "Be brief.");
  const id = (await run("-w", "x", "--skill", "mine", "--headless", "Look")).stdout.trim();
  expect((await sandbox.tether(["wait", id])).code).toBe(2);
  const [{ why_kept }] = await sandbox.json(["worktree", "prune"]);
  expect(why_kept).toContain("is waiting there for an answer");

  const { port, path } = await sandbox.json(["worktree", "path", "x"]);
  expect((await sandbox.tether(["send", id, "This"])).stderr).toContain(`port ${port} in ${path}`);
});

test("a pipeline's file is found where the user is, and a wrong one leaves no worktree", async () => {
  const { sandbox } = await newHarness([[act("bash pwd")], [act("done Fine")]]);
  const pipeline = (file) => sandbox.tether(["pipeline", "-w", "x", file, "Look"]);
  expect((await pipeline("missing.yaml")).code).toBe(1);
  expect(fs.existsSync(`${sandbox.repo}-x`)).toBe(false);
  sandbox.write("mine.yaml", "stages:\n  - id: look\n    goal: Look\n");
  expect(await pipeline("mine.yaml")).toMatchObject({ code: 0, stderr: expect.stringMatching(/repo-x$/m) });
});
