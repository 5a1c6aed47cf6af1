// The next release meets the master, the database and the agents of this one.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PROTOCOL } from "../../src/protocol/opening.ts";
import { CURRENT_FORMAT } from "../../src/store/database.ts";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { identityOf } from "../../src/system/processes.ts";
import { newSandbox } from "../support/acting.ts";
import { replaceMaster } from "../support/fake-master.ts";
import { query } from "../support/harness.ts";
import { PROJECT, Sandbox } from "../support/sandbox.mjs";

const WRAP = ["wrap", "--plan", "Create out.txt", "touch", "out.txt"];

/** Holds the next release: a copy of this one, with one more migration and a higher protocol. */
const install = new Sandbox({ git: false });
afterAll(() => install.close());

beforeAll(() => {
  for (const part of ["bin", "scripts", "src", "package.json", "tsconfig.json"])
    fs.cpSync(`${PROJECT}/${part}`, install.path(part), { recursive: true });
  fs.symlinkSync(`${PROJECT}/node_modules`, install.path("node_modules"));
  fs.appendFileSync(
    install.path("src/store/migrations.ts"),
    'MIGRATIONS.push("CREATE TABLE added (value)");',
  );
  const opening = "src/protocol/opening.ts";
  install.write(opening, install.read(opening).replace("const PROTOCOL = ", "$&1 + "));
  execFileSync(process.execPath, [install.path("scripts/compile.mjs")]);
});

/** Processes that only wait stand in for the earlier master and its agent, which `claim` puts on record. */
async function earlierRelease(claim) {
  const sandbox = newSandbox({ tether: install.path("bin/tether.cjs") });
  const [master, agent] = [0, 1].map(() => sandbox.start(["cat"], { input: null }));
  await replaceMaster(sandbox, () => ({}), PROTOCOL, master);
  const path = sandbox.path(".git/tether/tether.db");
  for (const suffix of ["", "-wal", "-shm"]) fs.rmSync(path + suffix, { force: true });
  const database = new (loadSqlite())(path).unsafeMode(true);
  database.exec(fs.readFileSync(`${PROJECT}/fixtures/database/format-${CURRENT_FORMAT}.sql`, "utf8"));
  expect(database.prepare(claim).run(identityOf(agent.pid)).changes).toBeGreaterThan(0);
  database.close();
  return { sandbox, master, agent };
}

const contents = (sandbox) => ({
  format: query(sandbox, "PRAGMA user_version")[0].user_version,
  intents: query(sandbox, "SELECT id FROM intents"),
  sessions: query(sandbox, "SELECT id FROM sessions"),
});

test.each([
  [
    "has an intent",
    `UPDATE intents SET record = json_set(record, '$.owner.pid', CAST(:pid AS INT), '$.owner.started', :started)
     WHERE state IN ('active', 'held')`,
    ["status"],
  ],
  [
    "has no plan yet",
    "UPDATE sessions SET state = 'RUNNING', owner_pid = :pid, owner_started = :started",
    ["list"],
  ],
])("an upgrade waits for an earlier agent that %s, and then takes over", async (_name, claim, first) => {
  const { sandbox, master, agent } = await earlierRelease(claim);
  const before = contents(sandbox);
  const refusal = {
    code: 69,
    stderr: expect.stringMatching(`earlier release.*pid ${agent.pid}\\).*Let those finish`),
  };
  for (const run of await Promise.all([WRAP, ["list"]].map((args) => sandbox.tether(args))))
    expect(run).toMatchObject(refusal);
  expect([master.signal, sandbox.read("out.txt"), contents(sandbox)]).toEqual([undefined, undefined, before]);

  agent.stdin.end();
  await agent.ended;
  expect(await sandbox.tether(first)).toMatchObject({ code: 0, stderr: "" });
  expect(await master.ended).toMatchObject({ signal: "SIGTERM" });
  expect(contents(sandbox)).toEqual({ ...before, format: CURRENT_FORMAT + 1 });
  expect(query(sandbox, "SELECT * FROM added")).toEqual([]);
  expect(await sandbox.json(["log", "--verify"])).toMatchObject({ ok: true });
});

test("stopping the earlier master does not let a new one migrate under its agents", async () => {
  const { sandbox } = await earlierRelease(
    "UPDATE sessions SET state = 'RUNNING', owner_pid = :pid, owner_started = :started",
  );
  await sandbox.tether(["master", "stop"]);
  expect(await sandbox.tether(WRAP)).toMatchObject({
    code: 69,
    stderr: expect.stringContaining("earlier release"),
  });
  expect(contents(sandbox).format).toBe(CURRENT_FORMAT);
});

test("commands say that a large database is being migrated, and wait for it", async () => {
  const { sandbox, master, agent } = await earlierRelease(
    "UPDATE sessions SET owner_pid = :pid, owner_started = :started",
  );
  for (const run of [master, agent]) await (run.stdin.end() && run.ended);
  // Its lock stands for a migration that lasts longer than anyone waits for an ordinary write.
  const migrating = new (loadSqlite())(sandbox.path(".git/tether/tether.db"));
  migrating.exec(`CREATE TABLE bulk AS SELECT zeroblob(30e6); DROP TABLE bulk;
    PRAGMA journal_mode = WAL; BEGIN IMMEDIATE`);
  const runs = [WRAP, ["list"]].map((args) => sandbox.start(["tether", ...args]));
  for (const run of runs) await expect.poll(() => run.stderr).toContain("upgrading the database");
  await sleep(6000);
  migrating.close();
  for (const run of runs) expect(await run.ended).toMatchObject({ code: 0 });
  expect([sandbox.read("out.txt"), contents(sandbox).format]).toEqual(["", CURRENT_FORMAT + 1]);
});

test("a database from before the first release is refused, and the advice leads to a new one", async () => {
  const sandbox = newSandbox();
  const path = sandbox.write(".git/tether/tether.db", "", 0o600);
  fs.chmodSync(sandbox.stateFolder, 0o700);
  new (loadSqlite())(path).exec("CREATE TABLE intents (id); PRAGMA user_version = 3").close();
  const before = fs.readFileSync(path, "hex");
  const refusal = { code: 69, stderr: expect.stringMatching(/before its first release.*move it aside/) };
  for (const args of [WRAP, ["list"]]) expect(await sandbox.tether(args)).toMatchObject(refusal);
  expect(await sandbox.tether(["master", "stop"])).toMatchObject({ code: 0 });
  expect([sandbox.read("out.txt"), fs.readFileSync(path, "hex")]).toEqual([undefined, before]);

  fs.renameSync(path, `${path}.old`);
  expect(await sandbox.tether(WRAP)).toMatchObject({ code: 0 });
});
