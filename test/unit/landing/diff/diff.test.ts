import { expect, test } from "vitest";
import { diffOf } from "../../../../src/landing/diff/diff.ts";
import { family, lines, synced } from "../../../support/syncing.ts";

function diff(branch, request = {}) {
  const source = { branch: branch.name, tip: branch.git("rev-parse", "HEAD"), worktree: branch.worktree };
  return diffOf({ here: branch.worktree, baseBranch: null, source, format: ["--patch"], ...request });
}

/** The changed lines. */
async function changes(branch, request) {
  const { output, hasLanded } = await diff(branch, request);
  return [...(output.toString().match(/^[+-]\w.*/gm) ?? []), ...(hasLanded ? ["landed"] : [])].join(" ");
}

test("a child's diff stays its own whatever becomes of its parent, and reading it changes nothing", async () => {
  const { main, parent, child } = family();
  parent.write({ f: lines("P"), p: "p\n" });
  await synced(child, { add: [parent.work("f", "p")] });
  child.commit({ f: lines("C") }).write({ new: "new\n", ".env": "KEY=hunter22\n" });
  const own = "-P +C +new";
  const state = () => [child.state(), child.git("count-objects")];
  const before = state();
  expect(await changes(child)).toBe(own);
  expect(await diff(child, { only: ["new"] })).toMatchObject({
    files: [{ path: "new", added: 1, removed: 0 }],
    others: ["f"],
    secrets: [".env"],
  });
  expect(state()).toEqual(before);

  main.squash(parent.commit()).commit({ m: "m\n" });
  expect(await changes(child)).toBe(own);
  child.git("merge", "-X", "ours", "main");
  expect(await changes(child)).toBe(own);
});

test("what the user has brought in by hand, from a parent or the base, is left out", async () => {
  const { main, parent, child } = family();
  await synced(child, { add: [parent.commit({ p: "p\n", q: "q\n" }).work()] });
  child.commit({ c: "c\n" });
  parent.commit({ p: "later\n", q: null });
  child.git("merge", "parent");
  expect(await changes(child)).toBe("+c");
  main.commit({ m: "m\n" });
  parent.git("rebase", "main");
  child.git("rebase", "parent");
  expect(await changes(child)).toBe("+c");
  main.squash(parent).remove(parent);
  expect(await changes(child)).toBe("+c");
});

test("two that have taken each other in each keep their own, even on one line", async () => {
  const { parent, child } = family();
  await synced(child, { add: [parent.commit({ f: lines("A1") }).work()] });
  await synced(parent, { add: [child.commit({ f: lines("B", "two", "B3"), b: "b\n" }).work()] });
  parent.write({ f: lines("A2", "two", "B3"), b: "A\n" });
  expect(await changes(parent)).toBe("-b +A -one +A2");
  expect(await changes(child)).toBe("+b -A1 +B -three +B3");
});

test("landed work is shown as it was, and only until the branch has more", async () => {
  const { main, parent: merged, child: squashed } = family();
  merged.commit({ a: "a\n" }).commit({ b: "b\n" });
  main.git("merge", "parent");
  main.squash(squashed.commit({ s: "s\n" }));
  expect(await changes(merged)).toBe("+a +b landed");
  expect(await changes(squashed)).toBe("+s landed");
  expect(await changes(squashed.write({ t: "t\n" }))).toBe("+t");
  expect(await changes(main.branch("fresh"))).toBe("");
  expect(await changes(main)).toBe("");
});
