// Commands that are held or refused because they would take away finished work, a worktree, a branch or a stash entry.
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { startBareAgent } from "../support/bare-agent.ts";
import { CART, FLOOR, FREEZE, openShop } from "../support/shop.ts";

/** What holds a command of a new agent's, which then gives it up. Nothing if the command would run. */
async function holdOf(sandbox, command, cwd = sandbox.repo) {
  const agent = await startBareAgent(sandbox, "Other", { cwd });
  const { held, run } = await agent.shell(command, { pause: true });
  await agent.finish();
  expect(held ?? run).toBeDefined();
  return held;
}

describe("finished work that is uncommitted", () => {
  test("holds a discard until the user allows it, and each later one again", async () => {
    const { sandbox, start, intentOf } = await openShop({ together: true });
    const [a, b] = [await start("A"), await start("B")];
    await a.edit(...FLOOR);
    await a.write("new.js", "new\n");
    const { later } = await b.shell(`git checkout -- ${CART}`);
    await a.finish();
    await expect.poll(() => b.conflicts).toMatchObject([{ summary: "A", discarded: true }]);
    expect(sandbox.read(CART)).toContain(FLOOR[2]);

    await sandbox.tether(["allow", (await intentOf("B")).id]);
    expect(await later).toMatchObject({ ran: true });
    expect(sandbox.read(CART)).toContain(FLOOR[1]);
    expect((await b.shell("git clean -fd")).held).toBe("has changes to new.js that git clean would discard");
  });

  test("refuses it every time with no terminal, but lets a plan build on that work", async () => {
    const { sandbox, start } = await openShop({ together: true });
    const a = await start("A");
    await a.edit(...FLOOR);
    for (const path of ["old.js", "notes.txt"]) await a.write(path, "by A\n");
    await a.finish();

    const plan = { changes: [CART, "notes.txt"], removes: ["old.js"] };
    const b = await start("B", { headless: true, plan });
    for (const command of ["git checkout -- .", "git checkout -- .", `rm ${CART}`]) {
      const { ran, told, endTurn } = await b.shell(command);
      expect([ran, endTurn]).toEqual([false, undefined]);
      expect(told).toContain(`has finished "A" and has changes to ${CART} that`);
    }
    expect(b.notes[0]).toContain("a call was refused, as it was held by bare");
    expect(await b.shell("rm old.js; echo 'by A and B' > notes.txt")).toMatchObject({ ran: true });

    expect(await sandbox.tether(["wrap", "--plan", "Reset", "sh", "-c", "git reset --hard"])).toMatchObject({
      code: 75,
      stderr: expect.stringMatching(/has changes to src\/cart.js that git reset --hard would discard: "A"/),
    });
    expect(sandbox.read(CART)).toContain(FLOOR[2]);
  });
});

test("a plain command's changes to the files that it claims hold a discard while it still runs", async () => {
  const { sandbox } = await openShop();
  const script = `echo '// more' >> ${CART}; echo started; cat`;
  const run = sandbox.start(["tether", "wrap", "--plan", `Extend ${CART}`, "sh", "-c", script], {
    input: null,
  });
  await expect.poll(() => run.stdout).toBe("started\n");
  expect(await holdOf(sandbox, "git stash")).toBe(`has changes to ${CART} that git stash would discard`);
  expect(await holdOf(sandbox, "git restore README.md; git clean -fd")).toBeUndefined();
});

test("a colleague's worktree is kept until its work is finished and committed", async () => {
  const { sandbox } = await openShop();
  const cwd = sandbox.path("build/trees/a");
  sandbox.git("worktree", "add", cwd);
  const a = await startBareAgent(sandbox, "A", { cwd });
  await a.edit(...FLOOR);
  for (const command of [
    "rm -rf build",
    'for tree in build/*/*; do rm -r "$PWD/$tree"; done',
    "mv build /tmp",
    "git clean -ffdX",
    "git worktree remove a",
  ])
    expect(await holdOf(sandbox, command), command).toMatch(`works in the worktree ${cwd}, which`);
  for (const command of [
    "rm -rf build/other",
    "git clean -fdx",
    "git clean -ffd",
    "git worktree remove trees",
  ])
    expect(await holdOf(sandbox, command), command).toBeUndefined();
  expect(await holdOf(sandbox, "rm -rf .git")).toContain("whose git folder rm would remove");

  await a.finish();
  expect(await holdOf(sandbox, "rm -rf build")).toBe(
    `has changes to ${CART} in ${cwd} that rm would discard`,
  );
  sandbox.git("-C", cwd, "commit", "-am", "Floor");
  expect(await holdOf(sandbox, "rm -rf build")).toBeUndefined();
});

test("the only branch of a colleague's commits is kept", async () => {
  const { sandbox, start, worktreeOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.shell("git commit -am Floor");
  expect(await holdOf(sandbox, "git checkout -B a")).toBe(
    "works on the branch a, which git checkout -B would move",
  );
  await a.finish();

  // B carries on from there, and may drop its own commit to the same file.
  const b = await startBareAgent(sandbox, "B", { cwd: worktreeOf("A") });
  await b.edit(...FREEZE);
  expect(await b.shell("git restore .")).toMatchObject({ ran: true });
  await b.edit(...FREEZE);
  await b.shell("git commit -am Freeze");
  expect(await b.shell("git reset --hard HEAD~1")).toMatchObject({ ran: true });
  await b.finish();

  sandbox.git("worktree", "remove", worktreeOf("A"));
  for (const command of [
    "git branch -D a",
    "git switch a && git reset --hard main",
    "echo a | xargs git branch -D",
  ])
    expect(await holdOf(sandbox, command), command).toMatch(
      /^has commits to src\/cart.js on a that git .* no branch$/,
    );
  sandbox.git("branch", "copy", "a");
  expect(await holdOf(sandbox, "git branch -D a")).toBeUndefined();
  expect(await holdOf(sandbox, "git branch -D a copy")).toContain("on a that git branch -D would leave");
});

describe("the shared stash", () => {
  test("gives each agent only its own entry, and says which that is", async () => {
    const { sandbox, start, contentOf } = await openShop();
    sandbox.write("README.md", "The user's\n");
    sandbox.git("stash");
    const [a, b] = [await start("A"), await start("B")];
    expect((await a.shell("git stash && git stash pop")).told).toMatch(
      /nothing to stash.*No entry is known to be/,
    );
    await a.edit(...FLOOR);
    await a.shell("git stash");
    await b.edit(...FREEZE);
    await b.shell("git stash");

    for (const command of ["git stash pop", "git stash clear"]) {
      const { ran, told } = await a.shell(command);
      expect(ran).toBe(false);
      expect(told).toMatch(/would take stash@\{0\} \("WIP on b: .* Yours is stash@\{1\} \("WIP on a: /);
    }
    expect(await a.shell("git stash pop stash@{1}")).toMatchObject({ ran: true });
    expect(await b.shell("git stash pop")).toMatchObject({ ran: true });
    expect([contentOf("A"), contentOf("B")]).toEqual(
      [FLOOR, FREEZE].map((edit) => expect.stringContaining(edit[2])),
    );
    expect((await b.shell("git stash drop")).told).toContain('would take stash@{0} ("WIP on main');
    expect(await sandbox.tether(["wrap", "--plan", "Tidy", "git", "stash", "clear"])).toMatchObject({
      code: 75,
    });
    expect(existsSync(sandbox.path(".git/refs/stash"))).toBe(true);
  });

  test("is not added to between another's stash and its pop", async () => {
    const { start } = await openShop();
    const [a, b] = [await start("A"), await start("B")];
    await a.edit(...FLOOR);
    await b.edit(...FREEZE);
    const { run } = await a.shell("git stash && true && git stash pop", { pause: true });
    const { held, later } = await b.shell("git stash");
    expect(held).toBe("has a command under way that uses the shared stash");
    await run();
    expect(await later).toMatchObject({ ran: true });
  });
});
