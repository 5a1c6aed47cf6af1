import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openLandingShop } from "../../support/landing.ts";
import { CART, FLOOR, SHOP } from "../../support/shop.ts";
import { openTerminal } from "../../support/terminal.ts";

const names = (count) => Array.from({ length: count }, (_, index) => `b${index}`);

/** A gate that waits to be let go, each time that it runs. */
function heldGate({ sandbox, gate, gateRuns }) {
  const go = join(sandbox.root, "go");
  return {
    args: gate(`until [ -e ${go} ]; do sleep 0.02; done`),
    started: (times = 1) => expect.poll(gateRuns).toBe(times),
    release: () => fs.writeFileSync(go, ""),
  };
}

test("one bad branch among eight costs a few runs, and what a gate wrote does not decide the next", async () => {
  const shop = await openLandingShop();
  for (const name of names(8)) shop.branch(name, { [name]: "x\n" });
  const gate = shop.gate("mkdir -p build; cp b* build 2>/dev/null; test ! -e build/b5");
  const landing = await shop.land(...names(8), ...gate);
  expect(landing.entries.filter(({ state }) => state !== "landed")).toMatchObject([
    { branch: "b5", state: "failed" },
  ]);
  expect(landing.gate_runs).toBe(shop.gateRuns());
  expect(shop.gateRuns()).toBeLessThanOrEqual(6);

  await shop.sandbox.json(["undo", "--yes"]);
  expect(shop.subjects()).toEqual(["Import"]);
});

test("a base that is red by itself blames nobody, a branch that mends it lands, and so does one past a flaky gate", async () => {
  const shop = await openLandingShop({ files: { ...SHOP, broken: "yes\n" } });
  shop.branch("a", { a: "a\n" });
  shop.branch("b", { b: "b\n" });
  const gate = shop.gate("grep -q no broken");
  expect(await shop.land("a", "b", ...gate)).toMatchObject({
    code: 3,
    after: null,
    states: { a: "red_base", b: "red_base" },
  });

  shop.branch("mend", { broken: "no\n" });
  const flaky = `test -e ${shop.sandbox.root}/flaked || ! touch ${shop.sandbox.root}/flaked`;
  expect(await shop.land("mend", ...gate, "--verify", flaky)).toMatchObject({
    code: 0,
    flaky_gates: [flaky],
  });
  expect(await shop.land("--all", ...gate)).toMatchObject({ code: 0, states: { a: "landed", b: "landed" } });
});

test("a gate that a branch has turned green is not taken for a red base when other work breaks it", async () => {
  const shop = await openLandingShop();
  shop.branch("feature", { feature: "new\n" });
  shop.sandbox.write("breaks-it", "");
  shop.sandbox.commit();
  const landing = await shop.land("feature", "--verify", "test -e feature -a ! -e breaks-it");
  expect(landing).toMatchObject({
    code: 3,
    entries: [{ state: "failed", others: [expect.stringMatching(/ Import$/)] }],
  });
});

test("a conflict, markers, and a dirty or ignored file each stop one branch, and a conflict with a bad branch stops none", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  shop.branch("bad", { shared: "bad\n", bad: "" });
  shop.branch("good", { shared: "good\n" });
  shop.branch("late", { shared: "late\n" });
  shop.branch("marked", { marked: "<<<<<<< ours\n1\n=======\n2\n>>>>>>> theirs\n" });
  shop.branch("readme", { "README.md": "Theirs\n" });
  shop.branch("forced", { "out/kept": "Theirs\n" });
  sandbox.write("README.md", "Mine\n");
  sandbox.write(".git/info/exclude", "out\n");
  sandbox.write("out/kept", "Mine\n");
  const [branches, late] = [["bad", "good", "late", "marked", "readme", "forced"], shop.tipOf("late")];

  const landing = await shop.land(...branches, "--verify", "test ! -e bad");
  expect(landing.entries.map(({ description }) => description)).toEqual([
    "failed `test ! -e bad` on top of main",
    "landed on main",
    "conflicts with main (good) in shared",
    "has conflict markers in marked",
    expect.stringMatching(/changes README.md, which is uncommitted in .*repo/),
    expect.stringMatching(/would overwrite out\/kept in .*repo/),
  ]);
  expect([sandbox.read("README.md"), sandbox.read("shared"), shop.tipOf("late")]).toEqual([
    "Mine\n",
    "good\n",
    late,
  ]);
  expect((await shop.land("late")).code).toBe(4);
});

test("a base that moves during the gates is tested again, and two commands at once share the queue", async () => {
  const shop = await openLandingShop();
  shop.branch("a", { a: "a\n" });
  shop.branch("b", { b: "b\n" });
  const gate = heldGate(shop);
  const first = shop.land("a", ...gate.args);
  await gate.started();
  const second = shop.land("b", ...gate.args);
  await expect.poll(async () => (await shop.sandbox.tether(["status"])).stdout).toMatch(/\bb\b.*waits/);
  shop.sandbox.write("by-hand", "");
  shop.sandbox.commit();
  gate.release();

  expect([(await first).states, (await second).states]).toEqual([{ a: "landed" }, { b: "landed" }]);
  expect(shop.gateRuns()).toBe(2);
  expect(shop.sandbox.git("ls-files", "a", "b", "by-hand")).toBe("a\nb\nby-hand\n");
});

test("a landing says that it waits for a command in the base branch's checkout, and goes on when that ends", async () => {
  const shop = await openLandingShop();
  shop.branch("a", { a: "a\n" });
  const command = shop.sandbox.start(["tether", "wrap", "--plan", "Change README.md", "cat"], {
    input: null,
  });
  command.stdin.write("started\n");
  await command.says(/started/);
  const terminal = openTerminal(shop.sandbox, ["tether", "land", "a", "--yes"]);
  await terminal.shows("a waits for a command in the checkout of main to end");
  command.stdin.end();
  await terminal.shows("a landed on main");
});

test("work that another command lands while this one is committing counts as landed, once", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  for (const name of ["early", "slow", "late"])
    await sandbox.tether(["wrap", "-w", name, "sh", "-c", `echo ${name} > ${name}`]);
  const hook = heldGate(shop);
  sandbox.write(".git/hooks/pre-commit", `#!/bin/sh\n[ -e slow ] || exit 0\n${hook.args[1]}\n`, 0o755);
  const first = shop.land("early", "slow", "late");
  await hook.started();
  expect(await shop.land("early", "late")).toMatchObject({ code: 0 });
  hook.release();

  const { code, entries } = await first;
  expect(code).toBe(0);
  expect(entries.map(({ files, others }) => [...files, ...others])).toEqual([["early"], ["slow"], ["late"]]);
});

test("Ctrl-C leaves the queue, and a kill does not: the next command lands the work, with the gates that it was given", async () => {
  const shop = await openLandingShop();
  shop.branch("a", { a: "a\n" });
  const gate = heldGate(shop);
  const stop = async (signal, runs) => {
    const run = shop.startLanding(["a", ...gate.args]);
    await gate.started(runs);
    run.kill(signal);
    return run.ended;
  };
  expect(await stop("SIGINT", 1)).toMatchObject({
    code: 130,
    stderr: expect.stringContaining("has left the queue"),
  });
  expect((await shop.land()).stderr).toContain("nothing to land here");

  await stop("SIGKILL", 2);
  gate.release();
  expect(await shop.land()).toMatchObject({ code: 0, states: { a: "landed" }, gate_runs: 1 });
  expect(shop.sandbox.git("worktree", "list").trim().split("\n")).toHaveLength(2);
});

test("work that a killed command left is shown and reported with its own gate and push, and the rest is not", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  const remote = join(sandbox.root, "remote.git");
  sandbox.git("clone", "--bare", ".", remote);
  sandbox.git("remote", "add", "origin", remote);
  sandbox.git("fetch", "origin");
  sandbox.git("commit", "--allow-empty", "-m", "Private");
  for (const name of ["a", "b"]) shop.branch(name, { [name]: "x\n" });
  const gate = heldGate(shop);
  const killed = shop.startLanding(["a", "--push", ...gate.args]);
  await gate.started();
  killed.kill("SIGKILL");
  await killed.ended;
  gate.release();

  const preview = await shop.land("b", "--dry-run");
  expect(preview).toMatchObject({ pushed: true, also_pushed: ["Private"], gates: [gate.args[1]] });
  const landing = await shop.land("b");
  expect(landing).toMatchObject({ code: 0, pushed: false, gates: [], states: { a: "landed", b: "landed" } });
  expect(landing.entries[0].description).toMatch(/left in the queue.*was pushed/);
  expect(await sandbox.json(["undo", "--yes"])).toMatchObject({ branches: ["b"] });
  expect(sandbox.git("-C", remote, "rev-parse", "main").trim()).toBe(shop.tipOf("main"));
});

test.each(["prepared", "committed"])(
  "a kill as the base branch's move is %s loses neither the landing nor its undo",
  async (step) => {
    const shop = await openLandingShop();
    const { sandbox } = shop;
    shop.branch("a", { a: "a\n", [CART]: "new\n" });
    const [before, pid] = [shop.tipOf("main"), join(sandbox.root, "pid")];
    const kill = `[ "$1" = ${step} ] && grep -q refs/heads/main && [ -e ${pid} ] && kill -9 $(cat ${pid}) && rm ${pid}`;
    sandbox.write(".git/hooks/reference-transaction", `#!/bin/sh\n${kill}\nexit 0\n`, 0o755);
    const run = shop.startLanding(["a", "--verify", "true"]);
    fs.writeFileSync(pid, String(run.pid));
    expect((await run.ended).signal).toBe("SIGKILL");

    expect(await shop.land()).toMatchObject({ code: 0, states: { a: "landed" } });
    expect([sandbox.read(CART), sandbox.git("status", "--porcelain")]).toEqual(["new\n", ""]);
    expect(sandbox.git("worktree", "list")).not.toContain("tether-trial");
    expect(await sandbox.json(["undo", "--yes"])).toMatchObject({ commit: before, branches: ["a"] });
  },
);

test("in a terminal it shows what it would do, and changes nothing unless the user agrees", async () => {
  const shop = await openLandingShop();
  await shop.finished("Floor", FLOOR);
  const answer = async (key, meanwhile = () => {}) => {
    const terminal = openTerminal(shop.sandbox, ["tether", "land", "--all"]);
    await terminal.shows("Go ahead?");
    expect(await terminal.screen()).toMatch(
      /floor +1 file, 1 to commit first: Floor.*Nothing would be tested/s,
    );
    meanwhile();
    terminal.press(`${key}\r`);
    return terminal.ended;
  };
  await answer("n");
  expect([shop.subjects(), shop.gitOf("Floor", "status", "--porcelain")]).toEqual([
    ["Import"],
    ` M ${CART}\n`,
  ]);
  const junk = join(shop.worktreeOf("Floor"), "junk");
  await answer("y", () => fs.writeFileSync(junk, ""));
  expect(shop.subjects()).toEqual(["Import"]);
  fs.rmSync(junk);
  await answer("y");
  expect(shop.subjects()).toEqual(["Floor", "Import"]);
});
