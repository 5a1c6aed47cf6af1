import fs from "node:fs";
import { expect, test } from "vitest";
import { openSharedShop, undoIdIn } from "../../support/erasing.ts";
import { CART, CEIL, FLOOR, FREEZE, openShop, SHOP } from "../../support/shop.ts";

const WITH_FLOOR = SHOP[CART].replace(FLOOR[1], FLOOR[2]);

test("whatever command erases another's edit, it is put back, the rest stands, and all are told", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  sandbox.write(`${sandbox.bin}/proxy`, '#!/bin/sh\nexec "$@"\n', 0o755);
  const commands = [
    `f=${CART}; rm "$f"`,
    `echo ${CART} | xargs rm`,
    "find src -name 'c*.js' -delete",
    `sed -i /Math.floor/d ${CART}`,
    `sed -i 's/floor/ceil/' ${CART}`,
    `git diff src | git apply -R`,
    "git checkout-index -fa",
    "proxy git stash",
    script(`: > ${CART}`),
  ];
  for (const [count, command] of commands.entries()) {
    const { told } = await b.shell(`${command}; echo ${count} > count.txt`);
    expect([sandbox.read(CART), sandbox.read("count.txt")], command).toEqual([WITH_FLOOR, `${count}\n`]);
    expect(told).toMatch(
      /^While you ran .*src\/cart\.js were erased that are the work of .*"A"\. They have been put back/,
    );
    expect(told).not.toMatch(/Both changes|tether /);
    expect((await a.read()).told).toMatch(
      /^Your changes to src\/cart\.js were erased while .*"B", ran .* put back/,
    );
    for (const { notes } of [a, b])
      expect(notes.splice(0)).toEqual([expect.stringContaining("They were put back")]);
  }
});

test("the rest of what a command did to that very file stands", async () => {
  const { sandbox, b, script } = await openSharedShop();
  await b.shell(script(`git checkout ${CART}; sed -i 's/push(item)/unshift(item)/; s/price/cost/' ${CART}`));
  expect(sandbox.read(CART)).toBe(WITH_FLOOR.replace("push", "unshift").replace("price", "cost"));
});

test("a new file, a deletion, a mode, a link, a binary and an ignored file all come back", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  await a.write("build/settings.json", "{}\n");
  await a.shell(
    "echo new > new.txt; chmod 600 new.txt; rm README.md; chmod +x src/money.js; ln -s src link; printf 'a\\0b' > data.bin",
  );
  const state = () => sandbox.git("status", "--short") + sandbox.git("diff");
  const before = state();
  const { told } = await b.shell(script("git checkout . && git clean -fdxq"));
  expect(state()).toBe(before);
  expect(["build/settings.json", "data.bin"].map((path) => sandbox.read(path))).toEqual(["{}\n", "a\0b"]);
  expect([fs.statSync(sandbox.path("new.txt")).mode & 0o777, fs.readlinkSync(sandbox.path("link"))]).toEqual([
    0o600,
    "src",
  ]);
  expect(told.match(/put back/g)).toHaveLength(1);
});

test("so does a file whose name is not UTF-8", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  await a.shell(`echo kept > "$(printf 'caf\\351.txt')"`);
  await b.shell(script("git clean -fdq"));
  expect(fs.readFileSync(Buffer.from(sandbox.path("caf\xe9.txt"), "latin1"), "utf8")).toBe("kept\n");
});

test("an edit made in the middle of a rebase survives its abort", async () => {
  const { sandbox, start } = await openShop({ together: true });
  sandbox.git("switch", "-c", "topic");
  for (const branch of ["topic", "main"]) {
    sandbox.git("switch", branch);
    sandbox.write("README.md", `${branch}\n`);
    sandbox.commit();
  }
  expect(() => sandbox.git("rebase", "topic")).toThrow();
  await (await start("A")).edit(...FLOOR);
  const { told } = await (await start("B")).shell("g=git; $g rebase --abort");
  expect([sandbox.read(CART), sandbox.read("README.md"), told]).toEqual([
    WITH_FLOOR,
    "main\n",
    expect.stringContaining("put back"),
  ]);
});

test("so does one in a submodule that is updated by force", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  sandbox.git("-c", "protocol.file.allow=always", "submodule", "add", sandbox.repo, "lib");
  sandbox.git("commit", "-m", "Add lib", "lib", ".gitmodules");
  await a.edit(`lib/${CART}`, FLOOR[1], FLOOR[2]);
  sandbox.write("lib/README.md", "The user's.\n");
  await b.shell(script("git submodule update --force"));
  expect(sandbox.read(`lib/${CART}`)).toBe(WITH_FLOOR);
  expect(
    b.notes.filter((note) => note.startsWith("your uncommitted changes to lib/README.md ")),
  ).toHaveLength(1);
});

test("committed work that a reset takes off its branch comes back, and a switch of branch erases none", async () => {
  const { sandbox, b, script } = await openSharedShop();
  sandbox.git("branch", "old");
  sandbox.commit();
  await b.shell(script("git switch -q old"));
  expect([sandbox.read(CART), b.notes]).toEqual([SHOP[CART], []]);
  await b.shell(script("git switch -q main"));
  await b.shell(script("git reset -q --hard HEAD~"));
  expect(sandbox.read(CART)).toBe(WITH_FLOOR);
});

test("a formatter erases nothing, and the lines that it lays out stay their author's", async () => {
  const { sandbox, b, script } = await openSharedShop();
  const { told } = await b.shell(
    `sed -i 's/;$//; s/floor(sum)/floor(\\n      sum,\\n    )/; s/^  /\\t/' ${CART}`,
  );
  expect([told, sandbox.read(CART)]).toEqual([
    expect.not.stringContaining("erased"),
    expect.stringContaining("floor(\n"),
  ]);
  await b.shell(script(`git checkout ${CART}`));
  expect(sandbox.read(CART)).toBe(
    SHOP[CART].replace(`    ${FLOOR[1]}`, "\t  return Math.floor(\n      sum,\n    )"),
  );
});

test("after one reported collision, each loss is still mended and told", async () => {
  const { sandbox, a, b } = await openSharedShop();
  expect((await b.shell(`sed -i s/price/cost/ ${CART}`)).told).toContain("Both changes have been made");
  for (const erase of [
    () => b.shell(`sed -i s/floor/ceil/ ${CART}`),
    () => b.edit(CART, FLOOR[2], CEIL[2]),
  ]) {
    expect((await erase()).told).toContain("put back, in place of what had been written over them");
    expect(sandbox.read(CART)).toBe(WITH_FLOOR.replace("price", "cost"));
    expect((await a.read()).told).toContain("put back");
  }
});

test("finished work is put back too, unless the agent set out to build on it", async () => {
  const { sandbox, a, b, start, script } = await openSharedShop();
  await a.finish();
  await b.shell(`sed -i s/floor/ceil/ ${CART}`);
  expect(sandbox.read(CART)).toBe(WITH_FLOOR);
  await b.finish();
  const c = await start("C", { plan: { changes: [CART] } });
  await c.shell(script(`git checkout ${CART}`));
  expect(sandbox.read(CART)).toBe(WITH_FLOOR);
  expect((await c.shell(`sed -i s/floor/ceil/ ${CART}`)).told).toBe("");
  expect(sandbox.read(CART)).toContain("Math.ceil");
});

test("what the user allowed stands, is told as it is, and can be undone", async () => {
  const { sandbox, a, b, intentOf, master } = await openSharedShop();
  const { later } = await b.shell("git reset --hard");
  await master.ask("allow", { idPrefix: (await intentOf("B")).id });
  expect([(await later).told, sandbox.read(CART)]).toEqual([
    expect.not.stringMatching(/put back|Both/),
    SHOP[CART],
  ]);
  expect((await a.read()).told).toContain(
    'were erased while a colleague on branch main, whose task is "B", ran "git reset --hard". The user allowed that',
  );
  await master.ask("undo", { idPrefix: undoIdIn(a.notes.at(-1)), dryRun: false });
  expect(sandbox.read(CART)).toBe(WITH_FLOOR);
});

test("a file made by shell during another's long command is kept from that agent's clean", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  const long = await b.shell(script(":"), { pause: true });
  await a.shell("n=made; echo x > $n.txt");
  await long.run();
  const { told } = await b.shell(script("git clean -fdq"));
  expect([sandbox.read("made.txt"), told]).toEqual([
    "x\n",
    expect.stringContaining("that may be the work of"),
  ]);
});

test("work is back before its author's next call, though the command that erased it runs on", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  await b.shell(script(":"), { pause: true });
  sandbox.git("checkout", ".");
  expect((await a.edit(...FREEZE)).told).toContain("put back");
  expect(sandbox.read(CART)).toBe(WITH_FLOOR.replace(FREEZE[1], FREEZE[2]));
});

test("finished work that a running command has erased is not taken for reverted", async () => {
  const { sandbox, a, b, script, intentOf } = await openSharedShop();
  await b.shell(script(":"), { pause: true });
  for (const notice of [a.finish, () => {}]) {
    sandbox.git("checkout", ".");
    await notice();
    expect([(await intentOf("A")).state, sandbox.read(CART)]).toEqual(["unmerged", WITH_FLOOR]);
  }
});

test("where the author is unclear the tree is left, and undo gets the text", async () => {
  const { sandbox, a, b, script, master } = await openSharedShop();
  const long = await b.shell(script(":"), { pause: true });
  const { told } = await a.shell(script("git checkout ."));
  await long.run();
  expect([sandbox.read(CART), told]).toEqual([
    SHOP[CART],
    expect.stringContaining("It is not clear who did that"),
  ]);
  await master.ask("undo", { idPrefix: undoIdIn(a.notes.at(-1)), dryRun: false });
  expect(sandbox.read(CART)).toBe(WITH_FLOOR);

  // With no call running, it is the user's doing, or a background command's.
  sandbox.git("checkout", ".");
  await b.shell(script(":"));
  expect((await a.read()).told).toMatch(/^Your changes to src\/cart\.js were erased\. It is not clear/);
  expect(sandbox.read(CART)).toBe(SHOP[CART]);
});

test("an agent that takes back its own work is left alone", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  await a.shell("echo x > scratch.txt");
  expect((await a.shell(script("git checkout . && git clean -fdq"))).told).toBe("");
  expect([sandbox.git("status", "--short"), a.notes, b.notes]).toEqual(["", [], []]);
});

test("nothing is written through a link that has taken a folder's place", async () => {
  const { sandbox, b, script } = await openSharedShop();
  const { told } = await b.shell(script(`rm -r src; mkdir ../outside; ln -s ../outside src`));
  expect([fs.readdirSync(`${sandbox.root}/outside`), told]).toEqual([
    [],
    expect.stringContaining("could not be put back"),
  ]);
});

test("a call is refused if no snapshot can be taken", async () => {
  const { sandbox, b } = await openSharedShop();
  sandbox.write(".git/index", "damaged");
  const answer = await b.shell("touch made");
  expect(answer).toMatchObject({ ran: false, endTurn: expect.stringContaining("no snapshot can be taken") });
});
