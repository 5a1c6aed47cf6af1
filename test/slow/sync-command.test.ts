import { expect, test } from "vitest";
import { CART, CEIL, FLOOR, FREEZE, openShop } from "../support/shop.ts";
import { openStackedShop, TAX } from "../support/stacked-shop.ts";

const statusOf = async ({ sandbox }, name) =>
  (await sandbox.json(["status"])).intents.find(({ summary }) => summary === name);

function changeBase({ sandbox }, path, from, to) {
  sandbox.write(path, sandbox.read(path).replace(from, to));
  sandbox.commit();
}

test("--all syncs parents first with their newer work, and leaves a worktree with no agent's work alone", async () => {
  const shop = await openStackedShop({ commits: false });
  const { sandbox, contentOf, gitOf } = shop;
  const release = gitOf("release", "rev-parse", "HEAD");
  const later = await shop.start("A2", { cwd: shop.worktreeOf("A") });
  await later.edit(TAX, "0.2", "0.25");
  await later.finish();
  changeBase(shop, ...FREEZE);
  expect(await statusOf(shop, "B")).toMatchObject({
    committed: false,
    stacked_on: ["a"],
    behind: 1,
    would_merge: true,
  });

  const preview = await sandbox.tether(["sync", "b", "--dry-run"]);
  expect(preview.stdout).toContain("b would take in a and 1 commit of the base branch.");
  expect(contentOf("B", TAX)).toContain("0.2;");

  expect(await sandbox.json(["sync", "--all"])).toMatchObject([
    { branch: "a", outcome: "synced", base_commits: 1, files: [CART] },
    { branch: "b", outcome: "synced", taken: [{ branch: "a" }], files: [CART, TAX] },
  ]);
  expect(contentOf("B")).toMatch(/freeze.*trunc/s);
  expect(contentOf("B", TAX)).toContain("0.25");
  expect(gitOf("release", "rev-parse", "HEAD")).toBe(release);
  expect((await sandbox.tether(["status"])).stdout).toMatch(
    / b +B\n +uncommitted, not verified, stacked on a, not behind, would merge\n/,
  );
});

test("a conflict shows in status, and sync exits 4 having changed nothing", async () => {
  const shop = await openShop();
  const a = await shop.start("A");
  await a.edit(...FLOOR);
  await a.finish();
  changeBase(shop, ...CEIL);
  const { id, ...state } = await statusOf(shop, "A");
  expect(state).toMatchObject({ behind: 1, would_merge: false, merge_conflicts: [CART] });

  const run = await shop.sandbox.tether(["sync", id.slice(0, 8)]);
  expect(run.code).toBe(4);
  expect(run.stdout).toContain(`conflict with the base branch in ${CART}`);
  expect(shop.gitOf("A", "status", "--short")).toBe(` M ${CART}\n`);

  shop.sandbox.write(
    `${shop.worktreeOf("A")}/${CART}`,
    shop.contentOf("A").replace("floor", "ceil").replace("push(", "unshift("),
  );
  expect(await statusOf(shop, "A")).toMatchObject({ would_merge: true, merge_conflicts: [] });
});

test("a released parent is taken out for the user and not for an agent, and undo brings it back", async () => {
  const shop = await openStackedShop({ childsEdit: FREEZE });
  const { sandbox, contentOf } = shop;
  const cwd = shop.worktreeOf("B");
  await sandbox.tether(["release", (await shop.intentOf("A")).id]);
  const script = "tether sync; tether sync --all";
  const wrapped = await sandbox.tether(["wrap", "--plan", "Catch up", "sh", "-c", script], { cwd });
  expect(wrapped.stdout).toBe("b is up to date.\n");
  expect(wrapped.stderr).toContain("`sync --all` is the user's decision");

  expect((await sandbox.tether(["sync"], { cwd })).stdout).toContain("b took out the dropped work of a.");
  expect(contentOf("B", TAX)).toBeUndefined();
  expect(contentOf("B")).toMatch(/freeze.*round\(sum/s);
  expect((await sandbox.json(["snapshots"])).at(-1)).toMatchObject({ before: "sync", worktree: cwd });

  expect((await sandbox.json(["undo", "--yes"])).files.map(({ path }) => path)).toEqual([CART, TAX]);
  expect(contentOf("B")).toMatch(/freeze.*floor/s);
});

test("work that is still being written is neither stacked on nor followed", async () => {
  const shop = await openStackedShop();
  const later = await shop.start("A2", { cwd: shop.worktreeOf("A") });
  await later.edit(TAX, "0.2", "0.");
  const refused = await shop.sandbox.tether(["sync", "--with", "a"], { cwd: shop.worktreeOf("C") });
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/still being written.*tether release/),
  });

  shop.gitOf("A", "commit", "-am", "Half");
  const blocked = await shop.sandbox.tether(["sync", "b"]);
  expect(blocked).toMatchObject({ code: 1, stdout: expect.stringContaining("stacked on a, where the work") });
  expect(shop.contentOf("B", TAX)).toContain("0.2;");
});

test("--with fetches a teammate's pushed branch", async () => {
  const { sandbox, worktreeOf, contentOf } = await openShop();
  const theirs = `${sandbox.root}/theirs`;
  sandbox.git("clone", ".", theirs);
  sandbox.git("remote", "add", "origin", theirs);
  sandbox.git("-C", theirs, "switch", "-c", "topic");
  sandbox.write(`${theirs}/README.md`, "Theirs\n");
  sandbox.git("-C", theirs, "commit", "-am", "Theirs");
  const cwd = worktreeOf("B");
  expect(await sandbox.json(["sync", "--with", "topic"], { cwd })).toMatchObject([
    { taken: [{ branch: "origin/topic" }] },
  ]);
  expect(contentOf("B", "README.md")).toBe("Theirs\n");
  expect((await sandbox.tether(["sync", "--with", "other"], { cwd })).stderr).toContain(
    "they have to push it",
  );
});
