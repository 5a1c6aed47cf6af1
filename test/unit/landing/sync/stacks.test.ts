import { expect, test } from "vitest";
import { undoSync } from "../../../../src/landing/sync/sync.ts";
import { readStack } from "../../../../src/system/git/stacks.ts";
import { expectBlocked, family, lines, synced } from "../../../support/syncing.ts";

const branchesOf = (parents) => parents.map(({ branch }) => branch);

test("a child gets its parent's commits and the intent's uncommitted files, and keeps all that is its own", async () => {
  const { parent, child } = family({ staged: "0\n", both: "0\n" });
  parent.commit({ f: lines("P") }).write({ new: "new\n", private: "not the intent's\n" });
  child.write({ own: "own\n" }).git("add", "own");
  child.git("commit", "--author=Bob <bob@example.com>", "--date=1000000000 +0200", "--message=Mine\n\nWhy.");
  child.write({ staged: "1\n", both: "1\n" }).git("add", "--all");
  child.write({ both: "2\n", f: lines("one", "C"), untracked: "u\n" });
  const [status, ofParent, before] = [child.status(), parent.status(), child.state()];
  const request = { add: [parent.work("f", "new")] };

  expect(await synced(child, { ...request, dryRun: true })).toMatchObject({
    files: ["f", "new"],
    undo: null,
  });
  expect(child.state()).toEqual(before);
  const result = await synced(child, request);
  expect(result).toMatchObject({ files: ["f", "new"], taken: request.add, baseCommits: 0 });
  expect(child.log()).toEqual(["Work on parent", "Uncommitted work from parent", "Mine"]);
  expect(child.git("rev-parse", "HEAD~2")).toBe(parent.git("rev-parse", "HEAD"));
  expect(child.git("log", "-1", "--date=raw", "--format=%an %ad %b")).toBe("Bob 1000000000 +0200 Why.");
  expect([child.read("f"), child.read("private"), child.git("show", ":both")]).toEqual([
    lines("P", "C"),
    undefined,
    "1",
  ]);
  expect([child.status(), parent.status()]).toEqual([status, ofParent]);
  expect(await child.sync(request)).toEqual({ outcome: "up to date" });

  expect((await undoSync(child.worktree, result.undo, false)).outcome).toBe("synced");
  expect(child.state()).toEqual(before);
});

test("an undo keeps what has been committed and written since", async () => {
  const { parent, child } = family();
  const { undo } = await synced(child, { add: [parent.commit({ f: lines("P") }).work()] });
  child.commit({ f: lines("P", "C") }).write({ f: lines("P", "C", "D") });
  await undoSync(child.worktree, undo, false);
  expect([child.log(), child.read("f"), child.status()]).toEqual([
    ["Work on child"],
    lines("one", "C", "D"),
    [" M f"],
  ]);
  expect(await readStack(child.worktree, "child")).toBeUndefined();
});

test("a parent's newer uncommitted work is taken only when asked for, and its commits always", async () => {
  const { parent, child } = family();
  await synced(child, { add: [parent.write({ f: lines("P") }).work("f")] });
  child.commit({ f: lines("P C") });
  parent.write({ other: "1\n", f: lines("P", "later") }).git("add", "other");
  parent.git("commit", "--message=Other");
  await synced(child);
  expect([child.read("f"), child.read("other")]).toEqual([lines("P C"), "1\n"]);
  parent.commit();
  await synced(child);
  expect([child.read("f"), child.log()]).toEqual([
    lines("P C", "later"),
    ["Other", "Work on parent", "Work on child"],
  ]);
});

test("a stack outlasts renames and the parent's worktree, and a copy of the branch has none", async () => {
  const { main, parent, child } = family();
  await synced(child, { add: [parent.commit({ f: lines("P", "P") }).work()] });
  child.commit({ f: lines("P C", "P") });
  parent.write({ f: lines("P") }).git("commit", "--all", "--amend", "--message=Amended");
  main.git("worktree", "remove", parent.worktree);
  for (const change of ["-m parent father", "-m child son", "-c son copy"])
    main.git("branch", ...change.split(" "));
  expect(await readStack(main.worktree, "copy")).toBeUndefined();
  expect(branchesOf((await synced(child)).taken)).toEqual(["father"]);
  expect([child.read("f"), child.log()]).toEqual([lines("P C"), ["Amended", "Work on child"]]);
});

test("a parent that was changed again, squashed and deleted has landed", async () => {
  const { main, parent, child } = family();
  await synced(child, { add: [parent.write({ f: lines("P") }).work("f")] });
  child.commit({ f: lines("P", "C") });
  main.squash(parent.commit({ f: lines("P, reviewed") })).remove(parent);
  const result = await synced(child, { withBase: false });
  expect([branchesOf(result.landed), result.baseCommits]).toEqual([["parent"], 1]);
  expect([child.read("f"), child.log()]).toEqual([lines("P, reviewed", "C"), ["Work on child"]]);
});

test("a dropped grandparent leaves the tree and the history, and does not come back with the parent", async () => {
  const { main, parent, child } = family();
  const grandparent = main.branch("grandparent").commit({ f: lines("G") });
  await synced(parent, { add: [grandparent.work()] });
  await synced(child, { add: [parent.commit({ f: lines("G", "P") }).work()] });
  const result = await synced(child, { isDropped: ({ branch }) => branch === "grandparent" });
  expect(branchesOf(result.dropped)).toEqual(["grandparent"]);
  expect([child.read("f"), child.log()]).toEqual([lines("one", "P"), ["Work on parent"]]);
  expect(await child.sync()).toEqual({ outcome: "up to date" });
});

test("two branches that have taken each other in lose nothing when one is dropped", async () => {
  const { parent, child } = family();
  await synced(child, { add: [parent.write({ f: lines("P") }).work("f")] });
  await synced(parent, { add: [child.write({ f: lines("P", "C") }).work("f")] });
  expect(parent.read("f")).toBe(lines("P", "C"));
  expect(branchesOf((await readStack(parent.worktree, "parent")).layers)).toEqual(["child"]);
  await synced(parent, { isDropped: () => true });
  expect(parent.read("f")).toBe(lines("P"));
});

test("a branch that the user has reset is not given its old parent again", async () => {
  const { main, parent, child } = family();
  await synced(child, { add: [parent.commit({ f: lines("P") }).work()] });
  child.git("reset", "--hard", "main");
  child.commit({ own: "1\n" });
  main.commit({ news: "1\n" });
  await synced(child);
  expect([child.read("f"), child.log()]).toEqual([lines(), ["Work on child"]]);
});

test("pushed commits are merged with, and a parent that was squashed on the remote is seen to have landed", async () => {
  const { main, parent, child } = family();
  main.git("remote", "add", "origin", "/nowhere");
  await synced(child, { add: [parent.commit({ f: lines("P") }).work()] });
  const pushed = child.commit({ f: lines("P C") }).git("rev-parse", "HEAD");
  const server = main
    .branch("server")
    .squash(parent)
    .commit({ f: lines("P", "M") });
  main.git("update-ref", "refs/remotes/origin/child", pushed);
  main.git("update-ref", "refs/remotes/origin/main", server.name);
  expect(branchesOf((await synced(child)).landed)).toEqual(["parent"]);
  expect([child.git("rev-parse", "HEAD^"), child.read("f")]).toEqual([pushed, lines("P C", "M")]);
  expect(await child.sync()).toEqual({ outcome: "up to date" });
  await synced(main);
  expect(main.git("rev-parse", "HEAD")).toBe(server.git("rev-parse", "HEAD"));
});

test("the base branch's checkout can be a parent, and never a child", async () => {
  const { main, parent, child } = family();
  await expectBlocked(main, /main is the base branch/, { add: [parent.commit({ other: "1\n" }).work()] });
  await synced(child, { add: [main.write({ f: lines("M") }).work("f")] });
  child.commit({ f: lines("M C") });
  main.commit();
  expect(branchesOf((await synced(child)).landed)).toEqual(["main"]);
  expect([child.read("f"), child.log()]).toEqual([lines("M C"), ["Work on child"]]);
});

test("a conflict changes nothing, or leaves markers that are not committed", async () => {
  const { main, parent, child } = family();
  const add = [parent.commit({ f: lines("P") }).work()];
  const before = child.commit({ f: lines("C", "C") }).state();
  expect(await child.sync({ add })).toEqual({ outcome: "conflict", files: ["f"], with: add[0] });
  expect(child.state()).toEqual(before);
  expect((await synced(child, { add, onConflict: "markers" })).conflicts).toEqual(["f"]);
  expect(child.read("f")).toBe(lines("<<<<<<< incoming\nP\n=======\nC\n>>>>>>> yours", "C"));
  expect([child.status(), child.git("show", "HEAD:f")]).toEqual([[" M f"], lines("P").trimEnd()]);
  child.commit({ f: lines("P C", "C") });
  main.squash(parent);
  await synced(child);
  expect(main.squash(child).read("f")).toBe(lines("P C", "C"));
});

test("a conflict with a branch that is stacked on this one is left in markers too", async () => {
  const { parent, child } = family();
  await synced(child, { add: [parent.commit({ f: lines("P") }).work()] });
  parent.commit({ f: lines("P2") });
  await synced(parent, { add: [child.commit({ f: lines("P C") }).work()], onConflict: "markers" });
  expect(parent.read("f")).toBe(lines("<<<<<<< incoming\nP C\n=======\nP2\n>>>>>>> yours"));
  parent.commit({ f: lines("P2 C") });
  expect((await synced(child, { add: [parent.work()] })).conflicts).toEqual([]);
  expect(child.read("f")).toBe(lines("P2 C"));
});

test("work has landed when a branch that rewrote it is squashed and deleted, and not when that is only deleted", async () => {
  const { main, parent, child } = family();
  await synced(child, { add: [parent.commit({ f: lines("P") }).work()] });
  const last = child.commit({ f: lines("C") }).git("rev-parse", "HEAD");
  main.remove(child);
  main.commit({ f: lines("M") });
  expect(await parent.sync()).toEqual({ outcome: "conflict", files: ["f"], with: null });
  main.git("reset", "--hard", "HEAD^");
  main.squash({ name: last });
  await synced(parent);
  expect([parent.read("f"), parent.log()]).toEqual([lines("C"), []]);
});

test("a parent whose work has landed is not followed into its next task", async () => {
  const { main, parent, child } = family();
  await synced(child, { add: [parent.commit({ f: lines("P") }).work()] });
  main.squash(parent);
  parent.commit({ next: "1\n" });
  expect(branchesOf((await synced(child)).landed)).toEqual(["parent"]);
  expect(child.log()).toEqual([]);
});

test("uncommitted work is followed to the branch that its agent then makes for it", async () => {
  const { main, child } = family();
  await synced(child, { add: [main.write({ f: lines("M") }).work("f")] });
  main.git("switch", "-c", "topic");
  const add = [{ ...main.commit({ f: lines("M2") }).work("f"), branch: "topic" }];
  expect(await synced(child, { add })).toMatchObject({ taken: add, dropped: [], landed: [] });
  expect(child.read("f")).toBe(lines("M2"));
});

test("many children take one parent at once", async () => {
  const { main, parent } = family();
  const add = [parent.write({ f: lines("P") }).work("f")];
  const children = Array.from({ length: 5 }, (_, index) => main.branch(`child${index}`));
  await Promise.all(children.map((child) => synced(child, { add })));
  const stacks = await Promise.all(children.map(({ name }) => readStack(main.worktree, name)));
  expect(new Set(stacks.map(({ foundation, layers }) => `${foundation} ${layers[0].id}`)).size).toBe(1);
});
