import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { CART, CEIL, FLOOR, FREEZE, openShop, SHOP } from "../support/shop.ts";

const SYNCS = { syncs: true };
const TOTAL = { ...SYNCS, plan: { changes: [`${CART}#Cart.total`] } };
const NOW_CONFLICT = `has changes to ${CART} that git cannot merge with this work, so the two now conflict`;

/** A and B have changed one line, as B's user has allowed. */
async function override(options, optionsOfB = {}) {
  const shop = await openShop();
  const a = await shop.start("A", options);
  await a.edit(...FLOOR);
  const b = await shop.start("B", { ...options, ...optionsOfB });
  const { later } = await b.edit(...CEIL);
  await shop.sandbox.tether(["allow", (await shop.intentOf("B")).id]);
  return { ...shop, a, b, answer: await later };
}

test.each([
  ["an edit", SYNCS],
  ["a plan", TOTAL],
])(
  "after %s is allowed, all are told of the conflict, which the last at work resolves",
  async (_what, options) => {
    const { sandbox, a, b, answer, contentOf, intentOf } = await override(options);
    expect(answer).toMatchObject({ ran: true, told: expect.stringContaining(NOW_CONFLICT) });
    await expect.poll(() => a.notes).toEqual([expect.stringContaining(NOW_CONFLICT)]);
    expect(b.notes).toEqual([expect.stringContaining(NOW_CONFLICT)]);
    expect((await a.read()).told).toContain(NOW_CONFLICT);
    expect((await sandbox.tether(["status"])).stdout).toMatch(
      /conflicts with bare \w+ on b in src\/cart\.js.*conflicts with bare \w+ on a in src\/cart\.js/s,
    );

    await a.finish();
    expect((await b.edit("README.md", "things", "hats")).told).toContain("Resolve that now");
    expect(contentOf("B")).toMatch(/<{7}/);
    expect(await b.write(CART, SHOP[CART].replace(FLOOR[1], "return sum;"))).toEqual({ ran: true, told: "" });
    expect(await intentOf("B")).toMatchObject({ conflicts_with: [] });
  },
);

test("an allowed agent that cannot be synced is not held again, and a conflict ends when it is undone", async () => {
  const { sandbox, a, b, gitOf, intentOf, worktreeOf } = await override(SYNCS);
  gitOf("B", "switch", "--detach");
  await a.finish();
  expect(await b.edit(...FREEZE)).toMatchObject({ ran: true });
  expect(b.notes.at(-1)).toContain("cannot be synced");
  expect(await intentOf("A")).toMatchObject({
    conflicts_with: [{ branch: "b", files: [CART], certain: true }],
  });
  sandbox.write(`${worktreeOf("B")}/${CART}`, SHOP[CART].replace(FREEZE[1], FREEZE[2]));
  await expect.poll(() => intentOf("A")).toMatchObject({ conflicts_with: [] });
});

test("under handoff a conflict is told once it is written, and is over when the other work is", async () => {
  const { sandbox, start, intentOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.finish();
  const b = await start("B");
  expect(await b.edit(...CEIL)).toMatchObject({ ran: false });
  expect(b.notes).toEqual([]);
  expect(await b.edit(...CEIL)).toMatchObject({ ran: true, told: expect.stringContaining(NOW_CONFLICT) });
  expect(b.notes).toEqual([expect.stringContaining(NOW_CONFLICT)]);
  const { conflicts_with } = await intentOf("B");
  await sandbox.tether(["release", conflicts_with[0].intent]);
  expect(await intentOf("B")).toMatchObject({ conflicts_with: [] });
});

test("a command's write that does not merge is a known conflict too", async () => {
  const { start, intentOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  const b = await start("B");
  await b.shell(`sed -i.bak 's/round(sum)/sum/' ${CART} && rm ${CART}.bak`);
  await expect
    .poll(() => [...a.notes, ...b.notes])
    .toEqual(Array(2).fill(expect.stringContaining("so the two now conflict")));
  expect(await intentOf("A")).toMatchObject({ conflicts_with: [{ branch: "b", files: [CART] }] });
});

test("a command that exits at once is told of its conflict, however long git takes to find it", async () => {
  const sandbox = newSandbox({ files: { "a.txt": "one\n" } });
  sandbox.write(
    `${sandbox.bin}/git`,
    '#!/bin/sh\ncase "$*" in *merge-*) sleep 1 ;; esac\nexec /usr/bin/git "$@"\n',
    0o755,
  );
  const write = (name) =>
    sandbox.tether(["wrap", "--plan", `Tidy ${name}`, "sh", "-c", `echo ${name} >a.txt`], {
      cwd: sandbox.addWorktree(name),
    });
  await write("first");
  expect(await write("second")).toMatchObject({ code: 0, stderr: expect.stringContaining("now conflict") });
});
