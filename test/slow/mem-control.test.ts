import { readFileSync, statSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { act, latestSession, newHarness, query } from "../support/harness.ts";
import { SAMPLE, sample, stateFiles } from "../support/remembered.ts";
import { say } from "../support/scripted-model.mjs";

test("what is imported can be listed, traced, corrected, exported and forgotten", async () => {
  const sandbox = newSandbox();
  const said = async (...args) => (await sandbox.tether(["mem", ...args])).stdout;
  expect(await said("list")).toBe("Nothing is remembered.\n");
  const fromWindows = Buffer.from(
    `\ufeff${readFileSync(SAMPLE, "utf8").replaceAll("\n", "\r\n")}`,
    "utf16le",
  );
  expect((await sandbox.json(["mem", "import", "-"], { input: fromWindows })).memories.added).toBe(2);

  const listed = await sandbox.json(["mem", "list", "--limit", "4"]);
  expect(listed.map(({ kind }) => kind)).toEqual(["memory", "observation", "pin", "summary"]);
  for (const { id, text } of listed)
    expect(await sandbox.json(["mem", "show", id])).toMatchObject({ id, text });
  expect(await said("search", "quokka")).toMatch(/^\[3e300002 memory\] Café prices/);
  expect(await said("show", "3e300001")).toMatch(
    /made of +0b500001 .*in session 5e55a001, failed call: bash npm test\n.*expected walrus.*5e55b002 opencode.*shown +never/s,
  );

  const [, trace] = /(\w{8}) in session 5e55a001, failed call/.exec(await said("show", "3e300001"));
  expect(await said("show", trace)).toMatch(/^trace .*failed call: bash npm test\n.*expected walrus/s);

  expect(await said("edit", "3e300002", "Use \x1b[31mcents")).toBe(
    "Corrected memory 3e300002: Use  [31mcents\n",
  );
  expect(await said("search", "31mcents")).toBe("[3e300002 memory] Use  [31mcents\n");
  sandbox.write("out.json", "");
  await said("export", "out.json");
  expect(await said("export", "out.json")).toContain("Wrote out.json");
  expect(statSync(sandbox.path("out.json")).mode & 0o777).toBe(0o600);
  expect(JSON.parse(sandbox.read("out.json"))).toEqual(JSON.parse(await said("export")));

  expect(await said("forget", "3e300002", "deploy_target")).toBe(
    "Forgot memory 3e300002, observation 0b500003, pin deploy_target.\n" +
      "These remain, and may hold some of the same words:\n" +
      "  session 5e55a001  tether mem forget --session 5e55a001\n",
  );
  expect(
    Object.values(stateFiles(sandbox))
      .join()
      .match(/uokka|celot|arwhal|eppelin/g),
  ).toContain("eppelin");
  expect(
    Object.values(stateFiles(sandbox))
      .join()
      .match(/uokka|celot|arwhal/g),
  ).toBeNull();
});

test("a thread is listed, and found by any of its words", async () => {
  const sandbox = newSandbox();
  const said = async (...args) => (await sandbox.tether(["mem", ...args])).stdout;
  const { id } = await sandbox.json(["thread", "create", "Expire sessions"]);
  const short = id.slice(0, 8);
  expect(await said("search", "Expire", "sessions")).toBe(`[${short} thread] Expire sessions\n`);
  await sandbox.json(["thread", "add-step", id, "Sweep the cookies"]);
  expect(await sandbox.json(["mem", "search", "cookie"])).toMatchObject([{ kind: "thread", id }]);
  expect(await said("search", "walrus")).toBe("No matches.\n");
  expect(await said("list")).toMatch(new RegExp(`${short} +thread .* \\(active\\) Expire sessions`));
  expect(await sandbox.json(["mem", "list", "--kind", "pin"])).toEqual([]);
});

test("a run is forgotten while the master has the database open, and the record still reads after a prune", async () => {
  const { sandbox, run } = await newHarness([
    [act("bash echo capybara")],
    [act("done", "It printed capybara.")],
    [say("Looking."), act("bash echo armadillo")],
    [act("done", "It printed armadillo.")],
  ]);
  // A goal is a plan, which stays in the log.
  await run("Print one");
  const first = await latestSession(sandbox);
  await run("Print another");
  const stored = () => Object.values(stateFiles(sandbox)).join();
  expect(stored().includes("capybara")).toBe(true);
  expect(await sandbox.json(["mem", "forget", "--session", first.id])).toMatchObject({ erased: true });
  expect([stored().includes("apybara"), stored().includes("rmadillo")]).toEqual([false, true]);

  await sandbox.json(["mem", "import", SAMPLE]);
  const { id } = (await sandbox.json(["list"])).find(({ goal }) => goal === "Print another");
  const [thread] = query(sandbox, "SELECT id FROM threads WHERE record LIKE '%armadillo%'");
  await sandbox.json(["thread", "drop", thread.id]);
  expect((await sandbox.json(["mem", "prune"])).sessions).not.toContain(id);
  expect((await sandbox.json(["mem", "prune", "--older-than", "0d"])).sessions).toEqual([id]);
  expect(stored().includes("rmadillo")).toBe(false);
  for (const args of [["stats"], ["list"], ["read", "5e55a001"], ["log"], ["mem", "show", "3e300001"]])
    expect(await sandbox.tether(args)).toMatchObject({ code: 0, stderr: "" });
});

test("bad input, and a wrapped command, are refused in words and change nothing", async () => {
  const sandbox = newSandbox();
  await sandbox.json(["mem", "import", SAMPLE]);
  const before = await sandbox.json(["mem", "export"]);
  truncateSync(sandbox.write("huge.json", ""), 257 * 1024 * 1024);
  sandbox.write("cut.json", JSON.stringify(sample()).slice(0, 900));
  const prose = 'An export has "format": "tether-memory".\n';
  sandbox.write("notes.md", prose);
  const refusals = [
    [["import", "huge.json"], "over the limit of 256 MB"],
    [["import", "cut.json"], "is cut short"],
    [["import", "absent.json"], "there is no such file"],
    [["export", ".tether/tether.db"], "a link"],
    [["export", "notes.md"], "is not an earlier export"],
    [["forget"], "nothing was named"],
    [["edit", "3e300001", " "], "the new text is empty"],
    [["prune", "--older-than", "90"], "and a unit"],
    ...[["forget", "3e300001"], ["edit", "3e300001", "No"], ["import", SAMPLE], ["prune"]].map((args) => [
      args,
      "does not run inside a wrapped command",
      { TETHER_WRAPPED: "a/1/1" },
    ]),
  ];
  for (const [args, message, env] of refusals)
    expect(await sandbox.tether(["mem", ...args], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  expect(await sandbox.json(["mem", "export"])).toEqual(before);
  expect(sandbox.read("notes.md")).toBe(prose);
});
