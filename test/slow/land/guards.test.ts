import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openLandingShop } from "../../support/landing.ts";
import { CART, FLOOR, FREEZE, SHOP } from "../../support/shop.ts";

test("bad input gets its cause, and nothing moves", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  const refusalOf = async (args, options) => {
    const { code, stderr } = await sandbox.tether(["land", ...args], options);
    expect(code).toBe(1);
    return stderr;
  };
  expect(await refusalOf(["--all"])).toContain("nothing to land on main");
  const agent = await shop.start("A");
  await agent.edit(...FLOOR);
  expect(await refusalOf(["a"])).toContain("is still being written");
  await agent.finish();

  expect(await refusalOf(["nobody"])).toContain("is no branch");
  expect(await refusalOf(["main"])).toContain("is the base branch");
  expect(await refusalOf(["a", "--push"])).toContain("no remote to push to");
  expect(await refusalOf(["a"], { env: { TETHER_WRAPPED: "session/1/1" } })).toContain("user's decision");
  sandbox.write("tether.yaml", `verify: touch ${sandbox.root}/ran\n`);
  expect(await refusalOf([], { cwd: shop.worktreeOf("A") })).toContain("run `tether trust`");
  sandbox.write(join(sandbox.home, ".gitconfig"), "[user]\nuseConfigOnly = true\n");
  expect(await refusalOf(["a", "--verify", "true"])).toContain("git has no identity");
  expect([shop.tipOf("a"), sandbox.read(`${sandbox.root}/ran`)]).toEqual([shop.tipOf("main"), undefined]);
});

test("a hook that refuses the commit leaves the index as it was, and a gate's secret is neither stored nor shown", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  await shop.finished("A", FLOOR, ["new", "new\n"]);
  await shop.finished("B", FREEZE);
  sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\n! git diff --cached | grep floor\n", 0o755);
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const landing = await shop.land(
    "--all",
    "--verify",
    `GITHUB_TOKEN=${secret} sh -c 'test \${#GITHUB_TOKEN} = 40'`,
  );
  expect(landing).toMatchObject({
    code: 3,
    entries: [{ state: "failed", output: expect.stringContaining("Math.floor") }, { state: "landed" }],
  });
  expect(shop.gitOf("A", "status", "--porcelain")).toBe(` M ${CART}\n?? new\n`);
  const stored = ["", "-wal"].map(
    (suffix) => sandbox.read(`${sandbox.stateFolder}/tether.db${suffix}`) ?? "",
  );
  expect(stored[0]).not.toBe("");
  expect([JSON.stringify(landing), ...stored].join()).not.toContain(secret);
});

test("--push lands on what the remote has by then, moves nothing if it is rejected, and cannot be undone", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  const [remote, other] = [join(sandbox.root, "remote.git"), join(sandbox.root, "other")];
  sandbox.git("clone", "--bare", ".", remote);
  sandbox.git("clone", remote, other);
  sandbox.git("remote", "add", "origin", remote);
  shop.branch("a", { a: "a\n" });
  const before = shop.tipOf("main");

  const hook = sandbox.write(
    join(remote, "hooks/pre-receive"),
    "#!/bin/sh\necho main is protected\nexit 1\n",
    0o755,
  );
  const rejected = await shop.land("a", "--push");
  expect(rejected).toMatchObject({
    code: 1,
    entries: [{ description: expect.stringMatching(/rejected.*main is protected/) }],
  });
  expect(shop.tipOf("main")).toBe(before);
  fs.rmSync(hook);

  const overtake = `test -e theirs || (cd ${other} && touch theirs && git add . && git commit -m Theirs && git push)`;
  expect(await shop.land("a", "--push", ...shop.gate(overtake))).toMatchObject({
    code: 0,
    pushed: true,
    undo: null,
    gate_runs: 2,
  });
  expect(sandbox.git("-C", remote, "rev-parse", "main").trim()).toBe(shop.tipOf("main"));
  expect(sandbox.git("ls-files", "a", "theirs")).toBe("a\ntheirs\n");
  expect((await sandbox.tether(["undo", "--yes"])).stderr).toContain("has been pushed");
});

test("only a clean, idle worktree of tether's own is removed, and an undo brings its branch back", async () => {
  const shop = await openLandingShop({
    files: { ...SHOP, ".gitattributes": "generated merge=ours\n", generated: "0\n" },
  });
  const { sandbox } = shop;
  sandbox.git("config", "merge.ours.driver", "true");
  const scripts = {
    plain: "echo 1 > generated",
    dropped: "echo 2 > generated",
    locked: "touch l",
    used: "touch u",
  };
  for (const [name, script] of Object.entries(scripts))
    await sandbox.tether(["wrap", "-w", name, "sh", "-c", script]);
  const pathOf = async (name) => (await sandbox.tether(["worktree", "path", name])).stdout.trim();
  sandbox.git("worktree", "lock", await pathOf("locked"));
  sandbox.start(["cat"], { cwd: await pathOf("used"), input: null });
  const branches = () => sandbox.git("branch", "--format=%(refname:short)").trim().split("\n");

  const landing = await shop.land(...Object.keys(scripts), "--squash");
  expect(landing.entries).toMatchObject([
    { removed: ["worktree", "branch"] },
    { removed: [], not_merged: ["generated"] },
    { removed: [], why_kept: expect.stringContaining("locked") },
    { removed: [], why_kept: expect.any(String) },
  ]);
  expect(branches()).toEqual(["dropped", "locked", "main", "used"]);

  sandbox.git("gc", "--prune=now");
  expect(await sandbox.json(["undo", landing.undo, "--yes"])).toMatchObject({ restored: ["plain"] });
  expect(sandbox.git("show", "plain:generated")).toBe("1\n");
});

test("a base branch that is checked out nowhere is moved too, but not undone once it has been built on", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  sandbox.git("switch", "-c", "here");
  sandbox.write("here", "");
  const typedInSubfolder = { cwd: sandbox.path("src") };
  expect(await sandbox.json(["land", "--verify", "test -e cart.js"], typedInSubfolder)).toMatchObject({
    after: expect.any(String),
    entries: [{ branch: "here", state: "landed", others: [] }],
  });
  sandbox.git("switch", "main");
  sandbox.commit();
  expect((await sandbox.tether(["undo", "--yes"])).stderr).toMatch(/no longer the tip of main.*git revert/);
});
