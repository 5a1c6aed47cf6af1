import fs from "node:fs";
import { expect, test } from "vitest";
import { logOf, startColleague } from "../support/acting.ts";
import { CART, CEIL, FLOOR, FREEZE, openShop, SHOP } from "../support/shop.ts";

const UNMERGEABLE = `has changes that git cannot merge with this edit to ${CART}`;

async function withHeldEdit() {
  const shop = await openShop();
  const [a, b] = [await shop.start("A"), await shop.start("B")];
  await a.edit(...FLOOR);
  const held = await b.edit(...CEIL);
  expect(held.held).toBe(UNMERGEABLE);
  return { ...shop, a, b, later: held.later };
}

test("an unplanned edit that is free becomes a claim, with no word to anyone and no entry in the log", async () => {
  const { sandbox, start, intentOf } = await openShop();
  expect(await (await start("A")).edit(...FLOOR)).toEqual({ ran: true, told: "" });
  expect(await intentOf("A")).toMatchObject({ claims: [`${CART}#Cart.total`], changed_files: [CART] });
  expect((await logOf(sandbox)).map(({ event }) => event)).toEqual(["submit", "continue"]);
  expect(await sandbox.json(["check", "--plan", `Rewrite ${CART}#Cart.total`])).toMatchObject({
    verdict: "hold",
    conflicts: [{ evidence: `has changed ${CART}#Cart.total` }],
  });
});

test("a held edit is refused once with the holder's diff, and runs when it is made again", async () => {
  const { a, b, later, contentOf } = await withHeldEdit();
  expect(contentOf("B")).toBe(SHOP[CART]);
  await a.finish();
  const answer = await later;
  expect(answer.ran).toBe(false);
  expect(answer.told).toContain('While you waited, a colleague on branch a finished "A".');
  expect(answer.told).toContain("-    return round(sum);\n+    return Math.floor(sum);");
  expect(answer.told).not.toMatch(/tether (allow|replan|release)|Ctrl/);
  expect(await b.edit(...CEIL)).toMatchObject({ ran: true });
});

test("a held edit goes ahead as soon as the holder undoes its own", async () => {
  const { a, later } = await withHeldEdit();
  await a.edit(CART, FLOOR[2], FLOOR[1]);
  expect(await later).toMatchObject({ ran: true });
});

test("work that its author has stashed for a moment still holds", async () => {
  const { start, intentOf } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR);
  await a.write("src/new.js", "new\n");
  await a.shell("git stash -u");
  expect((await b.edit(...CEIL)).held).toBe(UNMERGEABLE);
  await a.shell("git stash pop");
  expect((await intentOf("A")).changed_files).toEqual([CART, "src/new.js"]);
});

test("a held edit stays held, in its place, when the master is killed", async () => {
  const { sandbox, a, later, contentOf, intentOf } = await withHeldEdit();
  const before = await intentOf("B");
  process.kill((await sandbox.json(["status"])).master.pid, "SIGKILL");
  expect(await intentOf("B")).toMatchObject(before);
  expect(contentOf("B")).toBe(SHOP[CART]);
  await a.finish();
  expect((await later).told).toContain("While you waited");
});

test("an override covers that file for both agents, and no other file", async () => {
  const { sandbox, a, b, later, intentOf } = await withHeldEdit();
  await sandbox.json(["allow", (await intentOf("B")).id]);
  expect(await later).toMatchObject({ ran: true });
  expect(await b.edit(CART, "ceil", "trunc")).toMatchObject({ ran: true });
  expect(await a.edit(...FREEZE)).toMatchObject({ ran: true });
  await a.edit("README.md", "things", "hats");
  expect(await b.edit("README.md", "things", "socks")).toHaveProperty("held");
});

test("overriding a plan's hold lets through the edit that the plan was about", async () => {
  const { sandbox, start, intentOf } = await openShop();
  const plan = { changes: [`${CART}#Cart.total`] };
  await (await start("A", { plan })).edit(...FLOOR);
  const { later } = await (await start("B", { plan })).edit(...CEIL);
  await sandbox.json(["allow", (await intentOf("B")).id]);
  expect(await later).toMatchObject({ ran: true });
});

test("overriding a hold on wording alone does not let a colliding edit through", async () => {
  const { sandbox, start, intentOf } = await openShop();
  await (await start("Export orders as CSV", { plan: {} })).edit(...FLOOR);
  const b = await start("Add CSV export for orders", { plan: {} });
  expect((await b.edit(...CEIL)).held).toBe("plans the same work");
  await sandbox.json(["allow", (await intentOf(b.summary)).id]);
  await expect.poll(() => b.conflicts).toMatchObject([{ evidence: UNMERGEABLE }]);
});

test("of colliding edits that arrive together, exactly one passes", async () => {
  const { start } = await openShop();
  const agents = await Promise.all([..."ABCDEF"].map((name) => start(name)));
  const edit = (agent) => agent.edit(CART, "round(sum)", `${agent.summary}(sum)`, { pause: true });
  const answers = await Promise.all(agents.map(edit));
  expect(answers.filter((answer) => !answer.held)).toHaveLength(1);
});

test("waiters are served in order, and one that is told to make its edit again keeps its turn", async () => {
  const { a, b, later, start } = await withHeldEdit();
  const c = await start("C");
  await c.edit(CART, "round(sum)", "sum");
  await a.finish();
  expect(await later).toMatchObject({ ran: false });
  await b.read();
  await expect.poll(() => c.conflicts).toMatchObject([{ summary: "B", activity: "working" }]);
  expect(await b.edit(...CEIL)).toMatchObject({ ran: true });
});

test("an edit that would close a cycle of waits is refused with the reason", async () => {
  const { start } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR);
  await b.edit("README.md", "things", "hats");
  expect(await b.edit(...CEIL)).toHaveProperty("held");
  const answer = await a.edit("README.md", "things", "socks");
  expect(answer).toMatchObject({ ran: false, told: expect.stringContaining("They are waiting for you") });
});

test("an edit that was allowed and never made stops counting at the next prompt", async () => {
  const { start, intentOf } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR, { pause: true });
  const { later } = await b.edit(...CEIL);
  a.prompt();
  expect(await later).toMatchObject({ ran: true });
  expect(await intentOf("A")).toMatchObject({ claims: [], changed_files: [] });
});

test.each([
  ["package.json", '"a": "1"', (name) => `"a": "1",\n    "${name}": "1"`],
  ["CHANGELOG.md", "- First", (name) => `- ${name}\n- First`],
  ["README.md", "things", (name) => name],
])("%s is shared: nobody waits, and the second hears that it will conflict", async (path, old, by) => {
  const { start } = await openShop();
  const [a, b] = await Promise.all([..."AB"].map((name) => start(name, { sharedFiles: ["README.md"] })));
  await a.edit(path, old, by("b"));
  expect(await b.edit(path, old, by("c"))).toMatchObject({
    ran: true,
    told: expect.stringContaining(`has changes to ${path} that git cannot merge with this work`),
  });
});

test("files that git ignores, and files outside the clone, are nobody's business in another worktree", async () => {
  const { sandbox, start } = await openShop();
  for (const agent of [await start("A"), await start("B")]) {
    for (const path of ["build/out.js", `${sandbox.root}/notes.txt`]) {
      expect(await agent.write(path, `by ${agent.summary}\n`)).toMatchObject({ ran: true });
    }
  }
});

test.each([
  ["one new file", "src/new.js", "src/new.js"],
  ["a file and a folder of one name", "src/new", "src/new/index.js"],
  ["a folder and a file of one name", "src/new/index.js", "src/new"],
  ["a name that git could take for a pattern", ":(top)[a]* б.js", ":(top)[a]* б.js"],
])("creating %s in both is held", async (_what, first, second) => {
  const { start } = await openShop();
  await (await start("A")).write(first, "one\n");
  expect((await (await start("B")).write(second, "other\n")).held).toContain("git cannot merge");
});

test("a new file in a folder that the other has renamed is held, as git would stop to ask", async () => {
  const { start } = await openShop();
  await (await start("A")).shell("git mv src lib");
  expect((await (await start("B")).write("src/new.js", "one\n")).held).toContain("git cannot merge");
});

test("the repository's merge drivers and line-end rules count", async () => {
  const { start, worktreeOf } = await openShop({
    files: { ...SHOP, ".gitattributes": "*.md merge=union\n*.js text eol=crlf\n" },
  });
  const [a, b] = [await start("A"), await start("B")];
  expect(fs.readFileSync(`${worktreeOf("B")}/${CART}`, "utf8")).toContain("\r\n");
  await a.edit("README.md", "things", "hats");
  await a.edit(...FLOOR);
  expect(await b.edit("README.md", "things", "socks")).toMatchObject({ ran: true });
  expect(await b.edit(...FREEZE)).toMatchObject({ ran: true });
  expect(await b.edit(...CEIL)).toHaveProperty("held");
});

test("a trial merge leaves no object, index change or scratch folder behind", async () => {
  const { sandbox, gitOf } = await withHeldEdit();
  expect(sandbox.git("fsck", "--unreachable")).toBe("");
  expect(gitOf("A", "status", "--porcelain")).toBe(` M ${CART}\n`);
  await expect
    .poll(() => fs.readdirSync(`${sandbox.root}/tmp`).filter((name) => name.startsWith("tether-")))
    .toEqual([]);
});

test("an edit whose result cannot be told is held if anyone has changed the file", async () => {
  const { start } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR);
  expect(await b.unknownEdit("README.md")).toMatchObject({ ran: true });
  expect((await b.unknownEdit(CART)).held).toContain("no telling whether the edits merge");
});

test("an edit is held, with the reason, when git cannot try the merge", async () => {
  const { sandbox, start } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR);
  sandbox.write(".git/worktrees/a/index", "damaged");
  expect((await b.edit(...FREEZE)).held).toContain("git could not try the merge");
});

test("an edit to a file that a plain command has claimed whole is held", async () => {
  const { sandbox, start } = await openShop();
  await startColleague(sandbox, { summary: "Format it", changes: [CART] });
  expect((await (await start("B")).edit(...FREEZE)).held).toBe(`claims all of ${CART}`);
});

test.each([
  ["`..`", () => `../a/${CART}`],
  ["a symlink", () => "elsewhere/cart.js"],
])("an edit that reaches another worktree through %s is checked there", async (_how, pathOf) => {
  const { start, worktreeOf } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  fs.symlinkSync(`${worktreeOf("A")}/src`, `${worktreeOf("B")}/elsewhere`);
  await a.edit(...FLOOR);
  expect((await b.edit(pathOf(), "const sum", "let sum")).held).toBe(`has changed ${CART}#Cart.total`);
});

test("work done in a worktree inside the agent's own belongs to that worktree", async () => {
  const { sandbox, start, intentOf } = await openShop({ together: true });
  sandbox.git("worktree", "add", "-b", "inner", "build/inner");
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(`build/inner/${CART}`, FLOOR[1], FLOOR[2]);
  expect(await b.edit(CART, "  total() {", "  total(tax) {")).toMatchObject({ ran: true });
  await a.finish();
  expect(await intentOf("A")).toMatchObject({ state: "unmerged", branch: "inner" });
});
