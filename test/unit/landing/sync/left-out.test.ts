import { expect, test } from "vitest";
import { undoSync } from "../../../../src/landing/sync/sync.ts";
import { family, lines, synced } from "../../../support/syncing.ts";

const filesIn = (branch) => branch.git("ls-tree", "-r", "--name-only", "HEAD").split("\n");

test("a snapshot has a secret file only if git tracks it, and an undo says which files come and go", async () => {
  const { parent, child } = family({ ".env.test": "A=1\n", old: "old\n" });
  const files = {
    ".env": "KEY=1\n",
    "app/.env.local": "KEY=2\n",
    ".env.test": "A=2\n",
    new: "new\n",
    old: null,
  };
  const { undo } = await synced(child, { add: [parent.write(files).work(...Object.keys(files))] });
  expect([filesIn(child), child.read(".env.test")]).toEqual([[".env.test", "f", "new"], "A=2\n"]);
  expect(await undoSync(child.worktree, undo, true)).toMatchObject({ created: ["old"], removed: ["new"] });
});

test("a file that the parent leaves out of its commit goes for good, unless the child has changed it", async () => {
  const { parent, child } = family();
  const add = [parent.write({ f: lines("P"), notes: "1\n", used: "1\n" }).work("f", "notes", "used")];
  await synced(child, { add });
  child.write({ used: "2\n" });
  parent.git("commit", "--all", "--message=Only f");
  await synced(child, { add });
  expect([filesIn(child), child.read("used")]).toEqual([["f", "used"], "2\n"]);
  expect(await child.sync({ add })).toEqual({ outcome: "up to date" });
});

test.each(["kept", "deleted"])(
  "a file that a parent lands without goes, with its branch %s",
  async (fate) => {
    const { main, parent, child } = family();
    parent.commit({ f: lines("P") }).write({ notes: "1\n" });
    await synced(child, { add: [parent.work("f", "notes")] });
    main.squash(parent);
    if (fate === "deleted") main.remove(parent);
    await synced(child);
    expect([filesIn(child), child.log()]).toEqual([["f"], []]);
  },
);
