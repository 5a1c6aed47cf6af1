import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { startBareAgent } from "../support/bare-agent.ts";
import { CART, SHOP } from "../support/shop.ts";

const FILES = {
  ...SHOP,
  "src/auth/store.ts": "export class SessionStore {\n  get(id: string) {}\n}\n",
  "src/cache/store.py": "class SessionStore:\n    pass\n",
};
const names = (concepts) => concepts.map(({ name }) => name);
const shop = (files = {}) => newSandbox({ files: { ...FILES, ...files } });

test("concepts are listed with no set-up, and follow the worktree", async () => {
  const sandbox = shop();
  expect(names(await sandbox.json(["concepts"]))).toEqual(
    expect.arrayContaining(["auth.SessionStore", "cart.Cart"]),
  );
  sandbox.write("src/auth/token.ts", "export function sign() {}\n");
  expect(names(await sandbox.json(["concepts", "list", "AUTH"]))).toEqual(["auth.SessionStore", "auth.sign"]);
  expect((await sandbox.tether(["concepts", "list", "token"])).stdout).toMatch(
    /^auth\.sign +function +src\/auth\/token\.ts$/m,
  );
  expect(sandbox.git("status", "--porcelain")).toBe("?? src/auth/token.ts\n");
});

test("one is shown by its name, its short name or a symbol, and its contract follows its signature alone", async () => {
  const sandbox = shop();
  const show = (name) => sandbox.json(["concepts", "show", name]);
  const cart = await show("cart.Cart");
  expect(cart).toMatchObject({ domain: "cart", kind: "class", files: [CART] });
  expect([await show("Cart"), await show(`${CART}#Cart.total`)]).toEqual([cart, cart]);
  sandbox.write(CART, SHOP[CART].replace("round(sum)", "sum"));
  expect((await show("Cart")).contract).toBe(cart.contract);
  sandbox.write(CART, SHOP[CART].replace("total()", "total(tax)"));
  expect((await show("Cart")).contract).not.toBe(cart.contract);
});

test("a concept that is only planned is listed and collides, until its plan ends", async () => {
  const sandbox = shop();
  const plan = { changes: ["src/auth/limit.ts#RateLimiter", `${CART}#total`] };
  const agent = await startBareAgent(sandbox, "Slow down guessing", { plan });
  await agent.shell("sh -c 'eval :'");
  const planned = async () => (await sandbox.json(["concepts"])).filter(({ kind }) => kind === "planned");
  expect(await planned()).toMatchObject([{ name: "auth.RateLimiter", files: ["src/auth/limit.ts"] }]);
  expect((await sandbox.json(["check", "--plan", "Add a RateLimiter"])).verdict).toBe("hold");
  await agent.finish();
  expect(await planned()).toEqual([]);
});

async function verdictBesideWorkOnMoney(sandbox) {
  const settings = { plan: { changes: ["src/money.js#round"] } };
  await (await startBareAgent(sandbox, "Round half to even", settings)).shell("sh -c 'eval :'");
  return () => sandbox.json(["check", "--plan", `Rewrite ${CART}#Cart.total`]);
}

test("an added concept makes its parts collide, in every worktree and after a restart, until it is removed", async () => {
  const sandbox = shop();
  const added = await sandbox.json(["concepts", "add", "pricing", "money.js", "cart.js#Cart.total"], {
    cwd: sandbox.path("src"),
  });
  expect(added).toMatchObject({ name: "pricing", kind: "declared", files: [CART, "src/money.js"] });
  await sandbox.tether(["master", "stop"]);
  expect(await sandbox.json(["concepts", "show", "pricing"], { cwd: sandbox.addWorktree("other") })).toEqual(
    added,
  );

  const check = await verdictBesideWorkOnMoney(sandbox);
  expect((await check()).conflicts).toMatchObject([
    { evidence: expect.stringContaining("part of the concept pricing") },
  ]);
  expect(await sandbox.json(["concepts", "remove", "pricing"])).toEqual({ removed: "pricing" });
  expect((await check()).verdict).toBe("continue");
});

test("tether.yaml declares them too", async () => {
  const sandbox = shop({ "tether.yaml": `concepts:\n  pricing: [src/money.js, "${CART}#Cart.total"]\n` });
  const run = sandbox.start(
    ["tether", "wrap", "--plan", "Rewrite src/money.js", "sh", "-c", "echo started; cat"],
    { input: null },
  );
  await expect.poll(() => run.stdout).toBe("started\n");
  expect((await sandbox.json(["check", "--plan", `Rewrite ${CART}#Cart.total`])).verdict).toBe("hold");
  expect((await sandbox.json(["check", "--plan", `Rewrite ${CART}#isEmpty`])).verdict).toBe("continue");
});

test.each([
  [["show", "Basket"], /no concept is named "Basket"/],
  [["show", "SessionStore"], /could be auth\.SessionStore, cache\.SessionStore/],
  [["add", "x", "src/nothing.js"], /nothing matches "src\/nothing\.js"/],
  [["add", "x", `${CART}#Basket`], /nothing matches/],
  [["add", "x", "../outside"], /is no path in/],
  [["add", " ", CART], /needs a name/],
  [["add", "cart.Cart", CART], /already has a concept/],
  [["add", "docs", CART], /declared under `concepts` in tether\.yaml/],
  [["remove", "docs"], /declared under `concepts` in tether\.yaml/],
  [["remove", "cart.Cart"], /cannot be removed/],
])("concepts %j is refused with the reason", async (args, message) => {
  const sandbox = shop({ "tether.yaml": "concepts:\n  docs: README.md\n" });
  expect(await sandbox.tether(["concepts", ...args])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("a name is only text", async () => {
  const sandbox = shop();
  const name = "x'); DROP TABLE concepts; --";
  await sandbox.json(["concepts", "add", name, "src/*.js"]);
  expect(names(await sandbox.json(["concepts", "list", "DROP"]))).toEqual([name]);
});

test("a base_branch that does not exist stops the launch", async () => {
  const sandbox = shop({ "tether.yaml": "base_branch: mian\n" });
  const run = await sandbox.tether(["wrap", "--plan", "Tidy", "touch", "out.txt"]);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('base_branch "mian" is no branch') });
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("a plan waits visibly for a slow first index, while another worktree gets its verdicts", async () => {
  const sandbox = shop();
  const slow = sandbox.addWorktree("slow");
  const stall = `case "$PWD $*" in ${slow}*ls-files*) while [ ! -e ${sandbox.root}/go ]; do sleep 0.05; done;; esac`;
  sandbox.write(`${sandbox.bin}/git`, `#!/bin/sh\n${stall}\nexec /usr/bin/git "$@"\n`, 0o755);

  const waiting = sandbox.start(["tether", "wrap", "--plan", "Rewrite isEmpty", "echo", "ran"], {
    cwd: slow,
  });
  await expect.poll(() => waiting.stderr).toContain("tether: indexing the repository");
  expect(await sandbox.tether(["wrap", "--plan", "Rewrite README.md", "true"])).toMatchObject({ code: 0 });
  expect(waiting.stdout).toBe("");
  sandbox.write(`${sandbox.root}/go`, "");
  expect(await waiting.ended).toMatchObject({ code: 0, stdout: "ran\n" });
});
