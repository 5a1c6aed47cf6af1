import fs from "node:fs";
import { expect, test } from "vitest";
import { masterOf, openSharedShop, undoIdIn } from "../../support/erasing.ts";
import { CART, FLOOR, FREEZE, openShop, SHOP } from "../../support/shop.ts";

const NOTES = `${SHOP["README.md"]}The user's own.\n`;
const plain = (...command) => ["wrap", "--plan", "Tidy up", ...command];

test("the user hears in one line that a plain command erased their work, and undo can be undone", async () => {
  const { sandbox } = await openShop({ together: true });
  sandbox.write("README.md", NOTES);
  sandbox.write("todo.txt", "Buy milk\n");
  const { stderr } = await sandbox.tether(plain("sh", "-c", "git checkout -q -- . && git clean -fdq"));
  expect(stderr).toMatch(
    /^tether: your uncommitted changes to README\.md, todo\.txt were erased during .*`tether undo \w+` brings them back\.\n$/,
  );
  const files = () => [sandbox.read("README.md"), sandbox.read("todo.txt")];

  expect(await sandbox.tether(["undo"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Add --yes"),
  });
  expect(files()).toEqual([SHOP["README.md"], undefined]);
  expect((await sandbox.tether(["undo", "--yes"])).stdout).toMatch(
    /change {2}README\.md\n {2}create {2}todo\.txt\n/,
  );
  expect(files()).toEqual([NOTES, "Buy milk\n"]);
  await sandbox.tether(["undo", "--yes"]);
  expect(files()).toEqual([SHOP["README.md"], undefined]);

  const { stdout } = await sandbox.tether(["snapshots"]);
  expect(stdout.split("\n")).toEqual([
    expect.stringMatching(new RegExp(`^${undoIdIn(stderr)} .* sh \\w{8} .*git clean -fdq`)),
    ...Array(2).fill(expect.stringMatching(/ you +undo README\.md, todo\.txt/)),
    "",
  ]);
});

test("undo keeps what is newer, and a snapshot outlives git's own clean-up and is in no ref", async () => {
  const { sandbox, b, script, master } = await openSharedShop();
  sandbox.write("README.md", NOTES);
  sandbox.git("add", "README.md");
  const gitState = () => [
    sandbox.git("for-each-ref"),
    sandbox.git("count-objects"),
    fs.readFileSync(sandbox.path(".git/index")),
  ];
  const before = gitState();
  await b.shell(script(":"));
  expect(gitState()).toEqual(before);

  await b.shell(script("git reset -q --hard; git reflog expire --expire=now --all; git gc -q --prune=now"));
  sandbox.write("README.md", SHOP["README.md"].replace("Start it.", "Start it up."));
  await master.ask("undo", { dryRun: false });
  expect(sandbox.read("README.md")).toBe(NOTES.replace("Start it.", "Start it up."));
  const blob = sandbox.git("hash-object", CART).trim();
  const env = { GIT_OBJECT_DIRECTORY: `${sandbox.stateFolder}/snapshots` };
  expect((await sandbox.start(["git", "cat-file", "blob", blob], { env }).ended).stdout).toBe(
    sandbox.read(CART),
  );
});

test("a chosen snapshot restores the files that it holds, and says what it holds", async () => {
  const { sandbox, a, script, master } = await openSharedShop();
  const edited = sandbox.read(CART);
  sandbox.write("README.md", NOTES);
  sandbox.git("add", "README.md");
  sandbox.write("README.md", `${NOTES}More.\n`);
  await a.shell(script(`git checkout -q ${CART}; echo newer > newer.txt`));
  const { id } = (await master.ask("snapshots", { limit: 1 }))[0];
  const shown = (await sandbox.tether(["snapshots", id])).stdout;
  expect(shown).toMatch(/holds +README\.md\n +src\/cart\.js\n/);
  expect(sandbox.git("cat-file", "blob", /git cat-file blob (\w+)/.exec(shown)[1])).toBe(NOTES);
  await master.ask("undo", { idPrefix: id.slice(0, 8), dryRun: false });
  expect([sandbox.read(CART), sandbox.read("newer.txt")]).toEqual([edited, "newer\n"]);
  await expect(master.ask("undo", { idPrefix: "zz", dryRun: false })).rejects.toThrow(
    'no snapshot\'s id starts with "zz"',
  );
});

test("an agent cannot undo", async () => {
  const { sandbox } = await openShop();
  const run = await sandbox.tether(["undo", "--yes"], { env: { TETHER_WRAPPED: "session/1/x" } });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("the user's decision") });
});

test("stop --revert ends a command, and takes out its changes alone", async () => {
  const { sandbox, a, intentOf, script } = await openSharedShop();
  sandbox.write("README.md", NOTES);
  const writes = `sed -i s/price/cost/ ${CART}; echo Its. >> README.md; echo x > new.txt; rm src/money.js; chmod +x ${CART}; git add new.txt`;
  const run = sandbox.start([
    "tether",
    ...plain(...script(`${writes}; echo done; exec sleep 600`).split(" ")),
  ]);
  await expect.poll(() => run.stdout).toContain("done");
  await a.edit(...FREEZE);
  const { stdout, code } = await sandbox.tether(["stop", "--revert", (await intentOf("Tidy up")).id]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/was stopped\.\nTook its changes out.*index still has changes to new\.txt/s),
  ]);
  await run.ended;
  expect([CART, "README.md", "new.txt", "src/money.js"].map((path) => sandbox.read(path))).toEqual([
    SHOP[CART].replace(FLOOR[1], FLOOR[2]).replace(FREEZE[1], FREEZE[2]),
    NOTES,
    undefined,
    SHOP["src/money.js"],
  ]);
  expect(fs.statSync(sandbox.path(CART)).mode & 0o100).toBe(0);
  await (await masterOf(sandbox)).ask("undo", { dryRun: false });
  expect(sandbox.read("new.txt")).toBe("x\n");
});

test("a wrap that is killed leaves its command's writes unmerged, and its erasures put back", async () => {
  const { sandbox, intentOf, script } = await openSharedShop();
  const edited = sandbox.read(CART);
  const run = sandbox.start([
    "tether",
    ...plain(...script(`rm ${CART}; echo x > new.txt; echo done; exec sleep 600`).split(" ")),
  ]);
  await expect.poll(() => run.stdout).toContain("done");
  run.kill("SIGKILL");
  await expect
    .poll(() => intentOf("Tidy up"))
    .toMatchObject({ state: "unmerged", changed_files: ["new.txt"] });
  expect(sandbox.read(CART)).toBe(edited);
});

test("under a git whose status does not count stashes, a popped file is not claimed", async () => {
  const { sandbox, start, intentOf } = await openShop({ together: true });
  const old = 'for a; do shift; [ "$a" = --show-stash ] || set -- "$@" "$a"; done; exec /usr/bin/git "$@"';
  sandbox.write(`${sandbox.bin}/git`, `#!/bin/sh\n${old}\n`, 0o755);
  sandbox.write("README.md", NOTES);
  const a = await start("A");
  for (const command of ["git stash", "git stash pop"]) await a.shell(command);
  expect([sandbox.read("README.md"), await intentOf("A")]).toMatchObject([
    NOTES,
    { claims: [], changed_files: [] },
  ]);
});
