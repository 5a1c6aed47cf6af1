import { readdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { expect, test } from "vitest";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { newSandbox, reaches, startColleague, startCommand } from "../support/acting.ts";

test("a true log verifies, and ends in the head that is printed", async () => {
  const sandbox = newSandbox();
  expect(await sandbox.json(["log", "--verify"])).toEqual({
    ok: true,
    entries: 0,
    intents: 0,
    head: null,
    problems: [],
  });
  await startColleague(sandbox);
  startCommand(sandbox, { summary: "Waiter", changes: ["src/auth.js#signOut"] });
  await sandbox.tether(["allow", (await reaches(sandbox, "Waiter", "held")).id]);

  const { event, who, hash } = (await sandbox.json(["log"])).at(-1);
  expect([event, who]).toEqual(["allow", userInfo().username]);
  expect((await sandbox.tether(["log"])).stdout).toMatch(new RegExp(`allow +${who} +continues`));
  expect(await sandbox.tether(["log", "--verify"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(new RegExp(`^The log is sound.*head +${hash}\n$`, "s")),
  });
});

test("each thing that was tampered with is named", async () => {
  const sandbox = newSandbox();
  for (const name of ["a", "b", "c"]) await sandbox.tether(["wrap", "--plan", `Read ${name}`, "true"]);
  await expect.poll(async () => (await sandbox.json(["log"])).length).toBe(9);
  const [a, b, c] = (await sandbox.json(["status", "--all"])).intents.map(({ id }) => id.slice(0, 8));
  new (loadSqlite())(sandbox.path(".git/tether/tether.db"))
    .exec(`
      DROP TRIGGER log_is_not_updated;
      DROP TRIGGER log_is_not_deleted;
      UPDATE log SET event = 'nonsense', who = 'ci' WHERE seq = 3;
      DELETE FROM log WHERE seq = 9;
      UPDATE intents SET record = json_set(record, '$.plan.summary', 'Other') WHERE id LIKE '${a}%';
      UPDATE intents SET state = 'merged' WHERE id LIKE '${b}%'`)
    .close();

  const problems = [
    "Entry 3 does not match its hash: it, or the entry before, was changed or put in.",
    `Intent ${a} is stored with a plan that the log does not give it.`,
    `Intent ${b} is stored as "merged", but the log leaves it closed.`,
    `Intent ${c} is stored as "closed", but the log leaves it active.`,
    "Entry 9 is missing from the end.",
  ];
  const [plain, json] = [
    await sandbox.tether(["log", "--verify"]),
    await sandbox.tether(["log", "--verify", "--json"]),
  ];
  expect([plain.code, json.code]).toEqual([1, 1]);
  expect(plain.stdout).toContain(problems.join("\n  "));
  expect(JSON.parse(json.stdout)).toMatchObject({ ok: false, problems });
});

test("a secret in a plan is never stored, and a forgotten session's plan leaves the files", async () => {
  const sandbox = newSandbox();
  const folder = sandbox.path(".git/tether");
  const stored = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(`${entry.parentPath}/${entry.name}`, "latin1"))
      .join("");
  await sandbox.tether([
    "wrap",
    "--plan",
    "Set DB_PASSWORD to hunter22 for Rumpelstiltskin",
    "sh",
    "-c",
    "touch new.js # Rumpelstiltskin",
  ]);
  expect(stored()).not.toContain("hunter22");
  expect(stored()).toContain("Rumpelstiltskin");

  const [{ id }] = await sandbox.json(["list"]);
  const { plans } = await sandbox.json(["mem", "forget", "--session", id]);
  expect(stored().match(/.{0,40}rumpel.{0,40}/gi)).toBeNull();
  expect((await sandbox.json(["status"])).intents).toMatchObject([
    { id: plans[0], state: "unmerged", summary: "[forgotten]" },
  ]);
  expect(await sandbox.json(["log", "--verify"])).toMatchObject({ ok: true });
});

test("--verify takes no id and no limit", async () => {
  const sandbox = newSandbox();
  for (const extra of [["1a2b"], ["--limit", "3"]]) {
    expect(await sandbox.tether(["log", "--verify", ...extra])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("checks the whole log"),
    });
  }
});
