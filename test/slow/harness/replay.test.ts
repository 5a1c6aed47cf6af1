// `tether replay`, and `tether read --follow`.
import { chmodSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { act, newHarness, scriptModel } from "../../support/harness.ts";
import { gate } from "../../support/scripted-model.mjs";
import { openTerminal } from "../../support/terminal.ts";

const files = { "web/app.js": "old\n", "gone.txt": "gone\n" };

test("a replay starts on the files that the original did, whatever has become of them, and stays apart", async () => {
  const { sandbox } = await newHarness(
    [act("bash echo first > app.js"), act("done Chose the first way, with a guard")],
    { files },
  );
  sandbox.setGitUser();
  sandbox.git("switch", "-qc", "login");
  sandbox.write("committed.txt", "only on login\n");
  sandbox.commit();
  sandbox.write("web/app.js", "uncommitted\n");
  chmodSync(sandbox.write("new ü.sh", "untracked\n"), 0o755);
  symlinkSync("web/app.js", sandbox.path("link"));
  rmSync(sandbox.path("gone.txt"));
  await sandbox.tether(["mem", "pin", "app", "Rewrite with care"]);
  const flags = ["--sandbox", "full-access", "--no-network", "--verify", "test -s app.js"];
  const original = await sandbox.json(["run", ...flags, "Rewrite app.js"], { cwd: sandbox.path("web") });

  sandbox.git("commit", "-qa", "--amend", "-m", "Another commit");
  rmSync(sandbox.path("new ü.sh"));
  sandbox.git("reflog", "expire", "--expire=now", "--all");
  sandbox.git("gc", "-q", "--prune=now");
  await sandbox.tether(["mem", "pin", "app", "Rewrite the first way"]);
  const branches = sandbox.git("branch", "-v");
  const model = await scriptModel(sandbox, [
    act("bash cat app.js ../committed.txt"),
    act(`bash echo x > ${sandbox.path("web/app.js")}; git update-ref refs/heads/main HEAD; git branch more`),
    act("bash echo second > app.js && git commit -qm Second app.js && echo committed"),
    act("done Chose the second way, with a guard"),
  ]);
  const { replay, original: first } = await sandbox.json(["replay", "login", "--model", "openai/other"]);

  expect(first).toMatchObject({ id: original.id, steps: 2, changed_files: ["web/app.js"] });
  expect(replay).toMatchObject({
    state: "COMPLETED",
    goal: "Rewrite app.js",
    model: "openai/other",
    gates: "passed",
    friction: { tool_error: 1 },
    changed_files: ["web/app.js"],
  });
  const { turns } = await sandbox.json(["read", "login-replay"]);
  expect([turns[0].output, turns[2].output]).toEqual([
    expect.stringMatching(/^uncommitted\nonly on login/),
    expect.stringMatching(/^committed/m),
  ]);
  const there = (path) => `${replay.worktree}/${path}`;
  expect(statSync(there("new ü.sh")).mode & 0o777).toBe(0o755);
  expect([readlinkSync(there("link")), sandbox.read(there("gone.txt"))]).toEqual(["web/app.js", undefined]);
  expect(model.requests[0].raw).toContain("with care");
  expect(model.requests[0].raw).not.toContain("first way");

  expect([sandbox.read("web/app.js"), sandbox.git("branch", "-v")]).toEqual(["first\n", branches]);
  expect((await sandbox.json(["status", "--all"])).intents).toMatchObject([{ id: original.id }]);
  expect((await sandbox.json(["land", "--all", "--dry-run"])).entries).toMatchObject([{ branch: "login" }]);
  expect((await sandbox.json(["diff", "login-replay"])).patch).toContain("+second");
  expect(
    (await sandbox.json(["context", "New task: rewrite app.js the second way, with a guard"])).text,
  ).not.toContain("second way");
});

test("the replay of a pipeline that has landed does not land, and one that asks is answered by name", async () => {
  const pipeline = "name: p\nstages:\n  - id: write\n    goal: '{{goal}}'\n";
  const { sandbox } = await newHarness(
    [
      act("bash echo one > gone.txt"),
      act("done One"),
      act("done --ask 'Which\x1b[2J?'"),
      act("bash cat gone.txt; echo two > gone.txt"),
      act("done Two"),
    ],
    { files: { ...files, "p.yaml": pipeline } },
  );
  sandbox.setGitUser();
  await sandbox.json(["pipeline", "-w", "text", "--land", "p.yaml", "Change gone.txt"]);
  const { code, stdout, stderr } = await sandbox.tether(["replay", "text"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("`tether send text-replay TEXT`")]);
  expect(stdout).toMatch(/^state +COMPLETED +WAITING_INPUT$/m);
  expect(stdout).not.toContain("\x1b");
  expect((await sandbox.tether(["land", "text-replay"])).stderr).toContain("is on no branch");
  await sandbox.json(["send", "text-replay", "Two"]);
  expect((await sandbox.json(["read", "text-replay"])).turns[1].output).toMatch(/^gone/);
  expect([sandbox.read("gone.txt"), sandbox.read("../repo-text-replay/gone.txt")]).toEqual([
    "one\n",
    "two\n",
  ]);
});

test("what cannot be replayed is refused with the cause, and leaves no worktree", async () => {
  const { sandbox, run } = await newHarness([act("done Read")], { files });
  sandbox.write("notes.txt", "untracked\n");
  const { id } = JSON.parse((await run("--sandbox", "read-only", "--json", "Read")).stdout);
  await sandbox.tether(["wrap", "--plan", "Nothing", "true"]);
  const [wrapped] = await sandbox.json(["list"]);
  const refusalOf = async (...args) => {
    const { code, stderr } = await sandbox.tether(["replay", ...args]);
    return `${code} ${stderr}`;
  };
  expect(await refusalOf(wrapped.id)).toMatch(/^1 .*wrapped true session/);
  expect(await refusalOf(id, "--model", "nobody/x")).toMatch(/^1 .*nobody/);
  const broken = sandbox.write(`${sandbox.bin}/bwrap`, "#!/bin/sh\necho no namespace >&2; exit 1\n", 0o755);
  expect(await refusalOf(id)).toMatch(/^5 .*sandbox cannot start.*A replay always runs in one.\n$/s);
  rmSync(broken);
  rmSync(`${sandbox.stateFolder}/snapshots`, { recursive: true });
  expect(await refusalOf(id)).toMatch(/^1 .*cannot be replayed, as its starting tree lacks notes.txt/);
  expect(await sandbox.json(["worktree", "list"])).toEqual([]);
});

test("read --follow gives each event as it comes, and ends with the session, its reader or Ctrl-C", async () => {
  const [second, third] = [gate(), gate()];
  const { sandbox, run } = await newHarness([
    act("bash echo one"),
    second.before(act("bash echo two # \x1b]0;owned\x07")),
    third.before(act("done Over")),
  ]);
  await run("-w", "job", "--headless", "--verify", "true", "Count");
  const json = sandbox.start(["tether", "read", "job", "--follow", "--json"]);
  const piped = sandbox.start(["sh", "-c", "(tether read job -f; echo $? >&2) | head -1"]);
  const terminal = openTerminal(sandbox, ["tether", "read", "job", "--follow"]);
  await Promise.all([json.says(/"output":"one/), piped.says(/Count/), terminal.shows("| one")]);

  second.open();
  expect(await piped.ended).toMatchObject({ stderr: "0\n" });
  await terminal.shows(/\| two$/);
  terminal.press("\x03");
  await terminal.ended;
  expect([terminal.screen(), terminal.title()]).toEqual([expect.stringMatching(/\| two\s*\^C$/), ""]);

  third.open();
  expect(await json.ended).toMatchObject({ code: 0, stderr: "" });
  const events = json.stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.map(({ type }) => type).join(" ")).toBe(
    "session message action step action step action gate step end",
  );
  expect(events.at(-1)).toMatchObject({ state: "COMPLETED", result: "Over" });
});
