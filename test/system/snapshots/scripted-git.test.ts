// What a script does with git, where nothing could read it beforehand.
import { expect, test } from "vitest";
import { openSharedShop } from "../../support/erasing.ts";
import { CART, FLOOR } from "../../support/shop.ts";

test("a script's stash entry is its session's, which is told how to get its own part back", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  await b.write("README.md", "B's\n");
  const { told } = await b.shell(script("git stash"));
  await b.shell(/`(git restore \S+ --) FILE/.exec(told)[1].concat(" README.md"));
  expect([sandbox.read("README.md"), sandbox.read(CART)]).toEqual([
    "B's\n",
    expect.stringContaining(FLOOR[2]),
  ]);
  expect(await a.shell("git stash drop")).toMatchObject({ ran: false });
  expect(await b.shell("git stash drop")).toMatchObject({ ran: true });

  // Neither an entry from between calls nor one from during two sessions' commands is anybody's.
  const stashReadme = () => sandbox.git("stash", "--", sandbox.write("README.md", "The user's\n"));
  stashReadme();
  await b.shell(script("true"));
  expect(await b.shell("git stash drop")).toMatchObject({ ran: false });
  const running = [
    await a.shell(script("true"), { pause: true }),
    await b.shell(script("true"), { pause: true }),
  ];
  sandbox.git("stash", "--include-untracked", "--", sandbox.write("new.txt", "new\n"));
  for (const { run } of running) await run();
  for (const agent of [a, b]) expect(await agent.shell("git stash drop")).toMatchObject({ ran: false });
});

test("all are told when a script commits a live colleague's work, and only then", async () => {
  const { sandbox, a, b, script } = await openSharedShop();
  await b.write("README.md", "B's\n");
  expect((await b.shell(script("git commit -m own README.md"))).told ?? "").not.toContain("committed");

  const { told } = await b.shell(script("git commit -am all"));
  expect(told).toMatch(/changes to src\/cart\.js were committed that are the work of .*"A".* Do not push/);
  expect((await a.read()).told).toMatch(/^Your changes to src\/cart\.js were committed while .*"B"/);
  for (const { notes } of [a, b]) expect(notes).toEqual([expect.stringContaining("were committed during")]);
  expect(sandbox.git("status", "--short")).toBe("");

  await b.shell(script(`echo // more >> ${CART}`));
  expect((await b.shell(script("git commit -am more"))).told ?? "").not.toContain("were committed");
});
