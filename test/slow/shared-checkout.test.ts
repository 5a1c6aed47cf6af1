import { expect, test } from "vitest";
import { startBareAgent } from "../support/bare-agent.ts";
import { act, newHarness } from "../support/harness.ts";
import { CART, CEIL, FLOOR, FREEZE, openShop, SHOP } from "../support/shop.ts";

const README = ["README.md", "things", "hats"];
const RAN = { ran: true, told: "" };

/** A and B in one checkout. A has changed the cart, and B the README. */
async function pair() {
  const shop = await openShop({ together: true });
  const [a, b] = [await shop.start("A"), await shop.start("B")];
  await a.edit(...FLOOR);
  await b.edit(...README);
  const committed = () => shop.sandbox.git("show", "--name-only", "--format=").trim().split("\n");
  return { ...shop, a, b, committed };
}

async function expectRefused(agent, command, why) {
  expect({ command, ...(await agent.shell(command)) }).toMatchObject({
    command,
    ran: false,
    told: expect.stringContaining(why),
  });
}

test("an agent may not stage or commit a live colleague's work, and is given its own files to name", async () => {
  const { sandbox, a, b, committed } = await pair();
  await a.write("src/new.js", "new\n");
  sandbox.git("config", "alias.save", "commit -a -m");
  const why = /"A" has uncommitted changes in src\/cart.js.*Your own changed files are: README.md\./;
  for (const command of [
    "git add -A && git commit -m B",
    "cd src; git add .",
    "git commit -am B",
    "git save B",
  ])
    expect((await b.shell(command)).told).toMatch(why);
  expect(b.notes.at(-1)).toMatch(/could commit changes to src\/cart.js by bare \w{8} on main: "A"/);

  await a.shell("git add src");
  await expectRefused(b, "git add README.md && git commit -m B", "src/cart.js, src/new.js");
  expect(await b.shell("git add README.md && git commit -m B -- README.md")).toEqual(RAN);
  expect(committed()).toEqual(["README.md"]);
  expect(await a.shell("git commit -m A")).toEqual(RAN);

  // Committed work is nobody's to sweep up, though its file changes again.
  await b.edit(...FREEZE);
  expect(await b.shell("git commit -am B")).toEqual(RAN);
  expect((await b.fail()).told).toBe("");
});

test("an agent started above the repository is refused by that repository's master", async () => {
  const { sandbox, start } = await pair();
  const c = await start("C", { cwd: sandbox.root });
  await expectRefused(c, "git -C repo commit -am C", `changes in repo/${CART}`);
});

test("of a file that both have changed, an agent commits only its own hunks", async () => {
  const { sandbox, b } = await pair();
  await b.edit(...FREEZE);
  await expectRefused(b, `git commit -m B ${CART}`, `both changed ${CART}`);
  await b.shell(`git diff -U0 ${CART} | head -7 | git apply --cached --unidiff-zero`);
  expect(await b.shell("git commit -m B")).toEqual(RAN);
  expect(sandbox.git("show", `HEAD:${CART}`)).toBe(SHOP[CART].replace(FREEZE[1], FREEZE[2]));
});

test("finished work is committed only when that is plainly meant", async () => {
  const { start, a, b, committed } = await pair();
  await a.edit("src/money.js", "Math.round", "Math.trunc");
  await a.finish();
  for (const command of [`git commit -m B README.md ${CART}`, "git commit -am B", "git commit -am B"])
    await expectRefused(b, command, "If the user asked you to commit their work too");
  expect(await b.shell(`git commit -m B README.md ${CART}`)).toEqual(RAN);

  const c = await start("C");
  await expectRefused(c, "echo c > c.txt && git add -A && git commit -m C", "src/money.js");
  expect(await c.shell("git add -A && git commit -m C")).toEqual(RAN);
  expect(committed()).toEqual(["src/money.js"]);
});

test("an agent rewrites its own commits and not a colleague's, even one whose call still runs", async () => {
  const { sandbox, a, b } = await pair();
  const running = await a.call(
    { kind: "shell", command: `git commit ${CART}; make`, cwd: sandbox.repo },
    { pause: true },
  );
  sandbox.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "A", CART);
  const why = `made commit ${sandbox.git("rev-parse", "HEAD").slice(0, 8)}`;
  await expectRefused(b, "git commit --amend -m B", why);
  await running.run();
  for (const command of [
    "git reset --soft HEAD~",
    "git rebase -i HEAD~",
    "git reset --soft $(git merge-base a b)",
  ])
    await expectRefused(b, command, why);

  expect(await b.shell("git commit -am B && git commit --amend -m B2")).toEqual(RAN);
  await expectRefused(a, "git commit --amend -m A2", '"B" made commit');
  await expectRefused(b, "git reset HEAD~2", why);
  expect(await b.shell("git reset --soft HEAD~")).toEqual(RAN);

  await a.finish();
  await expectRefused(b, "git commit --amend -m B", "If the user asked you to rewrite");
  expect(await b.shell("git commit --amend -m B")).toEqual(RAN);
});

test("an agent hears that its branch was switched before a commit of its runs", async () => {
  const { sandbox, a, b } = await pair();
  const commit = `git commit --allow-empty -m A ${CART}`;
  expect(await b.shell("git switch -c x")).toEqual(RAN);
  await expectRefused(a, commit, "from branch main to branch x");
  expect(await a.shell(commit)).toEqual(RAN);

  sandbox.git("switch", "-c", "y");
  expect((await a.read()).told).toContain("from branch x to branch y");
  expect(await a.shell(commit)).toEqual(RAN);

  // The commit was written together with the read, before its notice could be seen.
  sandbox.git("switch", "--detach");
  await a.call({ kind: "none" }, { reply: 100 });
  expect(await a.shell(commit, { reply: 100 })).toMatchObject({ ran: false });
});

test("the first hold in a shared checkout suggests a worktree", async () => {
  const { sandbox, start, a, b } = await pair();
  const far = await start("Far", { cwd: sandbox.addWorktree("far") });
  expect(await far.edit(...CEIL)).toHaveProperty("held");
  const { later } = await b.shell("git reset --hard");
  await a.shell(`git commit -m A ${CART}`);
  await later;
  expect(await b.edit(CART, "floor", "trunc")).toHaveProperty("held");
  const advice = ({ notes }) => notes.filter((note) => note.includes("worktree"));
  expect([far, b].map(advice)).toEqual([[], [expect.stringContaining("`tether wrap -w NAME")]]);
});

test("a failed command is put down to a colleague's edits once for each state of them, with no plan too", async () => {
  const { start, a } = await pair();
  const c = await start("C", { plan: null });
  expect((await c.fail()).told).toMatch(/"A" has unfinished edits.*src\/cart.js.*why your command failed/);
  expect((await c.fail()).told).toBe("");
  await a.edit(...FREEZE);
  expect((await c.read()).told).toBe("");
  expect((await c.fail()).told).toMatch(/^A colleague working on "A"(?!.*"B")/);
});

test("tether's own agent hears of a colleague when its command fails", async () => {
  const { sandbox, model, run } = await newHarness([act("bash true"), act("bash false"), act("done")]);
  await (await startBareAgent(sandbox, "A")).write("half.js", "half(\n");
  await run("Look around");
  expect(model.requests.map(({ news }) => news.includes("theirs, not yours: half.js"))).toEqual([
    false,
    false,
    true,
  ]);
});

test("a plain command may not commit a live colleague's work, but may commit what is finished", async () => {
  const { sandbox, a, b, committed } = await pair();
  const identity = ["-c", "user.name=U", "-c", "user.email=u@example.com"];
  const commitAll = () =>
    sandbox.tether(["wrap", "--plan", "Save", "git", ...identity, "commit", "-am", "All"]);
  expect(await commitAll()).toMatchObject({ code: 75, stderr: expect.stringContaining("run git yourself") });
  await Promise.all([a.finish(), b.finish()]);
  expect(await commitAll()).toMatchObject({ code: 0 });
  expect(committed()).toEqual(["README.md", CART]);
});
