import { describe, expect, test } from "vitest";
import { CART, FLOOR, FREEZE, openShop, SHOP } from "../support/shop.ts";

async function pair(options = {}) {
  const shop = await openShop({ together: true, ...options });
  return { ...shop, a: await shop.start("A", options.a), b: await shop.start("B") };
}

describe.each([
  ["in git", true],
  ["outside git", false],
])("%s", (_where, git) => {
  test("two methods of one class are edited freely, and one method is not", async () => {
    const { a, b } = await pair({ git });
    await a.edit(...FLOOR);
    expect(await b.edit(...FREEZE)).toMatchObject({ ran: true });
    expect(await b.edit(CART, "  add(item) {", "  clear() {}\n\n  add(item) {")).toMatchObject({ ran: true });
    expect((await b.edit(CART, "const sum", "let sum")).held).toBe(`has changed ${CART}#Cart.total`);
  });

  test("a Write from an old copy, which would undo the other's edit, is held", async () => {
    const { a, b } = await pair({ git });
    await a.edit("README.md", "It sells things.", "It sells hats.");
    const answer = await b.write("README.md", `${SHOP["README.md"]}More.\n`);
    expect(answer.held).toBe("wrote lines of README.md that this edit discards");
  });
});

test("a class's own lines and its methods are different things to edit", async () => {
  const { a, b } = await pair();
  await a.edit(CART, "class Cart {", "class Cart extends Base {");
  expect(await b.edit(...FLOOR)).toMatchObject({ ran: true });
});

test.each([`${CART}#Cart.total`, `${CART}#Cart`, `${CART}#total`])(
  "a plan for %s holds an edit to it",
  async (target) => {
    const { b, sandbox, intentOf } = await pair({ a: { plan: { changes: [target] } } });
    await expect.poll(() => intentOf("A")).toMatchObject({ state: "active" });
    expect(await b.edit(CART, "=== 0", "< 1")).toMatchObject({ ran: true });
    expect((await b.edit(...FLOOR)).held).toBe(`also changes ${target}`);
    expect(sandbox.read(CART)).toContain(FLOOR[1]);
  },
);

test("removing a symbol that another plan uses is held", async () => {
  const { b, intentOf } = await pair({
    a: { plan: { changes: ["README.md"], uses: ["src/money.js#round"] } },
  });
  await expect.poll(() => intentOf("A")).toMatchObject({ state: "active" });
  expect((await b.write("src/money.js", "")).held).toBe("uses src/money.js#round, which this edit removes");
});

test("other lines of a file with no symbols are free, and so is adding to the other's import", async () => {
  const { a, b } = await pair();
  await a.edit("README.md", "things", "hats");
  await a.edit(CART, "{ round }", "{ floor, round }");
  expect(await b.edit("README.md", "Start it.", "Run it.")).toMatchObject({ ran: true });
  expect(await b.edit(CART, "{ floor, round }", "{ ceil, floor, round }")).toMatchObject({ ran: true });
});

test("a Write does not pass an edit that is allowed and not yet made", async () => {
  const { a, b } = await pair();
  await a.edit("README.md", "things", "hats", { pause: true });
  const answer = await b.write("README.md", `${SHOP["README.md"]}More.\n`);
  expect(answer.held).toBe("is about to write the same part of README.md");
});

test("of edits to one symbol that arrive together, exactly one passes", async () => {
  const { start } = await openShop({ together: true });
  const agents = await Promise.all([..."ABCD"].map((name) => start(name)));
  const edit = (agent) =>
    agent.edit(CART, "  total() {", `  total() {\n    ${agent.summary}();`, { pause: true });
  expect((await Promise.all(agents.map(edit))).filter((answer) => !answer.held)).toHaveLength(1);
});

describe("a command that would discard the other's work", () => {
  test.each([
    ["git stash", CART],
    ["git reset --hard", CART],
    ["cd src && git checkout -- .", CART],
    ["git restore src/cart.js", CART],
    ["git switch other", CART],
    ["git clean -fd", "src/new.js"],
    ["rm -r src", `${CART}, src/new.js`],
    ["echo > src/cart.js", CART],
  ])("%s is held", async (command, lost) => {
    const { sandbox, a, b } = await pair();
    sandbox.git("branch", "other");
    await a.edit(...FLOOR);
    await a.write("src/new.js", "new\n");
    expect((await b.shell(command)).held).toContain(`has changes to ${lost} that`);
  });

  test.each([
    "git checkout -- README.md",
    "git clean -fd",
    "git checkout -b topic",
    "git reset",
    "rm README.md",
  ])("%s discards none of it, and runs", async (command) => {
    const { a, b } = await pair();
    await a.edit(...FLOOR);
    expect(await b.shell(command)).toMatchObject({ ran: true });
  });

  test("runs once that work is committed, or in another worktree", async () => {
    const { sandbox, a, b } = await pair();
    await a.edit(...FLOOR);
    expect(await b.shell(`git -C ${sandbox.addWorktree("other")} reset --hard`)).toMatchObject({ ran: true });
    const { later } = await b.shell("git reset --hard");
    await a.shell("git commit -am Floor");
    expect(await later).toMatchObject({ ran: true });
  });

  test("is held in a submodule, which a command outside it does not reach", async () => {
    const { sandbox, a, b } = await pair();
    sandbox.git("-c", "protocol.file.allow=always", "submodule", "add", sandbox.repo, "vendor");
    sandbox.commit();
    await a.edit(`vendor/${CART}`, FLOOR[1], FLOOR[2]);
    expect(await b.shell("git reset --hard")).toMatchObject({ ran: true });
    expect((await b.shell("git -C vendor reset --hard")).held).toContain(`has changes to ${CART}`);
  });

  test("is held if that work is only in a manifest", async () => {
    const { a, b } = await pair();
    await a.edit("package.json", '"1"', '"2"');
    expect((await b.shell("git reset --hard")).held).toContain("has changes to package.json that");
  });
});
