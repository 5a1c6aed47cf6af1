// The commands around `wrap`, and `wrap` on a plan of the user's own.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  intents,
  newSandbox,
  planFile,
  reaches,
  SIGN_IN,
  STORE,
  startColleague,
  startCommand,
} from "../support/acting.ts";

const TOUCH = ["touch", "out.txt"];

async function holderAndWaiter(options = {}) {
  const sandbox = newSandbox();
  const holder = await startColleague(sandbox);
  const waiter = startCommand(sandbox, { summary: "Waiter", changes: ["src/auth.js#signOut"] }, options);
  const { id } = await reaches(sandbox, "Waiter", "held");
  return { sandbox, holder, waiter, id };
}

test("a command on a plan claims its files whole, starts only after continue, and holds them until it exits", async () => {
  const { sandbox, holder, waiter, id } = await holderAndWaiter();
  await startColleague(sandbox, STORE);
  expect(waiter.stdout).toBe("");
  await holder.finish();
  await expect.poll(() => waiter.stdout).toBe("started\n");
  expect(waiter.stderr).toMatch(
    /^tether: held by .*\ntether: .*tether wrap -w.*\ntether: continuing: sh \w{8} on main has finished\n$/,
  );
  await waiter.finish();
  expect((await sandbox.json(["log", id])).map(({ event, state }) => `${event} ${state}`)).toEqual([
    "submit pending",
    "hold held",
    "continue active",
    "close closed",
  ]);
});

test("status --json has the public shape, and leaves out what has ended unless asked", async () => {
  const { sandbox, holder, waiter, id } = await holderAndWaiter();
  expect(await sandbox.json(["status", id.slice(0, 5)])).toMatchObject({
    master: { pid: expect.any(Number) },
    intents: [
      {
        id,
        state: "held",
        summary: "Waiter",
        steps: [],
        session: expect.any(String),
        agent: "sh",
        worktree: sandbox.repo,
        branch: "main",
        blocked_by: [holder.intent.id],
      },
    ],
  });
  expect((await sandbox.tether(["status", id])).stdout).toMatch(/^hold +held by sh/m);
  await Promise.all([holder.finish(), waiter.finish()]);
  expect((await sandbox.json(["status"])).intents).toEqual([]);
  expect(await intents(sandbox)).toHaveLength(2);
});

test("check gives the verdict and its evidence, and submits nothing", async () => {
  const sandbox = newSandbox();
  const { intent } = await startColleague(sandbox);
  expect(await sandbox.json(["check", "--plan", "Rename signOut()"])).toMatchObject({
    verdict: "hold",
    concepts: ["src/auth.js#signOut"],
    files: ["src/auth.js"],
    conflicts: [{ intent: intent.id, evidence: "claims all of src/auth.js" }],
    notices: [],
  });
  expect((await sandbox.tether(["check", "--plan-file", planFile(sandbox, STORE)])).stdout).toMatch(
    /^verdict +continue/,
  );
  expect(await intents(sandbox)).toHaveLength(1);
});

test("check --profile generic judges a plan as a plain command's, which claims files whole", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const check = ["check", "--plan", "Read src/auth.js"];
  expect(await sandbox.json(check)).toMatchObject({ verdict: "continue" });
  expect(await sandbox.json([...check, "--profile", "generic"])).toMatchObject({ verdict: "hold" });
});

test("manifests and shared_files never hold", async () => {
  const sandbox = newSandbox();
  sandbox.write("tether.yaml", "\uFEFF# Everyone edits these.\r\n\r\nshared_files:\r\n  - docs/**\r\n");
  const changes = ["package.json", "CHANGELOG.md", "docs/api.md"];
  await startColleague(sandbox, { summary: "First", changes });
  const second = await startColleague(sandbox, { summary: "Second", changes });
  expect(second.stderr).toBe("");
});

describe("overrides", () => {
  test("allow starts the waiter beside the holder", async () => {
    const { sandbox, waiter, id } = await holderAndWaiter();
    expect(await sandbox.json(["allow", id])).toMatchObject({ id, state: "active" });
    await expect.poll(() => waiter.stdout).toBe("started\n");
    expect((await sandbox.json(["log", "-n", "1"]))[0]).toMatchObject({ event: "allow", actor: "user" });
  });

  test("release frees the waiter and leaves the holder running until it is stopped", async () => {
    const { sandbox, holder, waiter } = await holderAndWaiter();
    await sandbox.tether(["release", holder.intent.id]);
    await expect.poll(() => waiter.stdout).toBe("started\n");
    await reaches(sandbox, "Rewrite sign-in", "abandoned");
    holder.stdin.write("still here\n");
    await expect.poll(() => holder.stdout).toContain("still here");
    await sandbox.tether(["stop", holder.intent.id]);
    expect(await holder.finish()).toMatchObject({ signal: "SIGTERM" });
  });

  test("stop ends the holder, and so frees the waiter", async () => {
    const { sandbox, holder, waiter } = await holderAndWaiter();
    expect(await sandbox.json(["stop", holder.intent.id])).toMatchObject({ state: "closed" });
    expect(await holder.finish()).toMatchObject({ signal: "SIGTERM" });
    await expect.poll(() => waiter.stdout).toBe("started\n");
  });

  test.each(["release", "replan"])("%s of a waiting command exits it with 75, unstarted", async (action) => {
    const { sandbox, waiter, id } = await holderAndWaiter();
    await sandbox.tether([action, id]);
    expect(await waiter.ended).toMatchObject({ code: 75, stdout: "" });
  });

  test("allow, replan, release and stop refuse to run inside a wrapped command", async () => {
    const { sandbox, id } = await holderAndWaiter();
    for (const action of ["allow", "replan", "release", "stop"]) {
      const run = await sandbox.tether(["wrap", "--plan", "Meddle", "tether", action, id]);
      expect(run, action).toMatchObject({ code: 1, stderr: expect.stringContaining("the user's decision") });
      await reaches(sandbox, "Waiter", "held");
    }
  });

  test("an id that is a wildcard, SQL or nobody's matches nothing", async () => {
    const { sandbox } = await holderAndWaiter();
    for (const id of ["%", "_", "' OR 1=1 --", "ffffffff"])
      expect(await sandbox.tether(["allow", id]), id).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("no intent"),
      });
  });
});

test("the flag beats the repository's setting, which beats the user's", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const attempt = async (...flags) => {
    const command = ["wrap", ...flags, "--plan", "Format src/auth.js", ...TOUCH];
    const { code, stderr } = await sandbox.tether(command, { env: { TETHER_HOLD_TIMEOUT_SECS: "0.2" } });
    expect({ code, written: sandbox.read("out.txt") }).toEqual({ code: 75, written: undefined });
    return stderr.includes("gave up after 0.2 s") ? "waited" : "failed";
  };
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, "on_conflict: fail\n");
  expect(await attempt()).toBe("failed");
  sandbox.write("tether.yaml", "on_conflict: wait\n");
  expect(await attempt()).toBe("waited");
  expect(await attempt("--on-conflict", "fail")).toBe("failed");
});

test("a nested wrap joins the outer session, unless that session's shim has gone", async () => {
  const sandbox = newSandbox();
  const wrap = ["wrap", "--on-conflict", "fail", "--plan", "Format src/auth.js"];
  const nested = await sandbox.tether([...wrap, "tether", ...wrap, "printenv", "TETHER_WRAPPED"]);
  expect(nested.code).toBe(0);
  const [outer, inner] = await intents(sandbox);
  expect(inner.session).toBe(outer.session);

  const env = { TETHER_WRAPPED: nested.stdout.trim() };
  await startColleague(sandbox, undefined, { env });
  expect(await sandbox.tether([...wrap, ...TOUCH], { env })).toMatchObject({ code: 75 });
});

test("control characters in a plan, a path or a command's name reach nobody's terminal", async () => {
  const sandbox = newSandbox();
  const hostile = "\x1b]0;owned\x07\x1b[2J\x9b31m\r\u202e";
  const plan = { summary: `Evil${hostile}`, steps: [hostile], changes: [`src/auth.js#x${hostile}`] };
  const program = sandbox.write(`${sandbox.root}/odd${hostile}`, "#!/bin/sh\necho started; cat\n", 0o755);
  const holder = sandbox.start(["tether", "wrap", "--plan-file", planFile(sandbox, plan), program], {
    input: null,
  });
  await expect.poll(() => holder.stdout).toBe("started\n");
  const [{ id }] = await intents(sandbox);

  const readers = [
    ["wrap", "--on-conflict=fail", "--plan=Edit src/auth.js", "true"],
    ["check", "--plan=Edit src/auth.js"],
    ["status"],
    ["status", id],
    ["status", "--json"],
    ["log"],
    ["log", "--json"],
  ];
  for (const args of readers) {
    const { stdout, stderr } = await sandbox.tether(args);
    expect(stdout + stderr).toContain("Evil");
    expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

describe("bad input exits 1 before the command starts, naming the place and the cause", () => {
  const PLAN = ["--plan", "Write"];
  test.each([
    [
      /plan file p\.json: line 2, column 12: invalid JSON/,
      ["--plan-file", "p.json"],
      { "p.json": '{"summary": "x",\n "steps": [}' },
    ],
    [/plan file p\.json: steps: missing/, ["--plan-file", "p.json"], { "p.json": '{"summary": "x"}' }],
    [/p\.json: it is empty/, ["--plan-file", "p.json"], { "p.json": "\n" }],
    [/p\.json does not exist/, ["--plan-file", "p.json"]],
    [/src: it is a folder/, ["--plan-file", "src"]],
    [
      /p\.json: it is not UTF-8/,
      ["--plan-file", "p.json"],
      { "p.json": Buffer.from('{"summary": "é"}', "latin1") },
    ],
    [/--plan: summary: expected words/, ["--plan", " "]],
    [/--plan.*cannot be used with.*--plan-file/, [...PLAN, "--plan-file", "p.json"]],
    [/--on-conflict.*wait, replan, fail/, [...PLAN, "--on-conflict", "panic"]],
    [/no profile "clod".*claude, opencode, codex, .*generic/, ["--profile", "clod"]],
    [/unknown option '--plann'/, ["--plann", "x"]],
    [
      /tether\.yaml, line 2: unknown key "on_conflct"/,
      PLAN,
      { "tether.yaml": "idle_release: 5\non_conflct: wait\n" },
    ],
    [/TETHER_TRANSCRIPT_TIMEOUT_SECS: .*"soon"/, PLAN, {}, { TETHER_TRANSCRIPT_TIMEOUT_SECS: "soon" }],
    [/TETHER_HOLD_TIMEOUT_SECS: .*"-1"/, PLAN, {}, { TETHER_HOLD_TIMEOUT_SECS: "-1" }],
  ])("%s", async (told, flags, files = {}, env = {}) => {
    const sandbox = newSandbox({ files: { "src/a.js": "", ...files } });
    const run = await sandbox.tether(["wrap", ...flags, ...TOUCH], { env });
    expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(told) });
    expect(sandbox.read("out.txt")).toBeUndefined();
  });
});

test.each([
  ["a BOM, CRLF and blank lines", (json) => `\uFEFF\r\n${json.replaceAll("\n", "\r\n")}\r\n\r\n`],
  ["UTF-16", (json) => Buffer.from(`\uFEFF${json}`, "utf16le")],
  ["a code fence", (json) => `\`\`\`json\n${json}\n\`\`\`\n`],
  ["its sentinels", (json) => `::tether-plan-ready::\n${json}\n::tether-plan-end::\n`],
])("a plan file with %s reads like a clean one", async (_name, save) => {
  const sandbox = newSandbox();
  const file = sandbox.write(
    "plan.json",
    save(JSON.stringify({ ...SIGN_IN, summary: "Sécuriser", steps: ["Один"] }, null, 2)),
  );
  expect(await sandbox.tether(["wrap", "--plan-file", file, "true"])).toMatchObject({ code: 0 });
  expect(await intents(sandbox)).toMatchObject([{ summary: "Sécuriser", steps: ["Один"] }]);
});

test("doctor tries the sandbox, and only warns if it does not work", async () => {
  const sandbox = newSandbox();
  for (const agent of ["claude", "opencode", "codex"]) rmSync(join(sandbox.bin, agent));
  expect((await sandbox.tether(["doctor"])).stdout).toMatch(/^ok +sandbox +bubblewrap confines commands$/m);
  sandbox.write(
    join(sandbox.bin, "bwrap"),
    "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied'; exit 1",
    0o755,
  );
  const { code, stdout } = await sandbox.tether(["doctor"]);
  expect(stdout).toMatch(/^warn +sandbox .*uid map.*\n.*AppArmor/m);
  expect(code).toBe(0);
});

test("doctor passes a sound set-up, and fails on what would stop an agent", async () => {
  const sandbox = newSandbox();
  for (const other of ["opencode", "codex"]) rmSync(join(sandbox.bin, other));
  expect((await sandbox.tether(["doctor"])).stdout).toMatch(
    /^ok +claude +\d+\.\d+\.\d+ .* its guard loads$/m,
  );
  sandbox.write("tether.yaml", "idle_release: never\n");
  const { code, stdout } = await sandbox.tether(["doctor", "--json"], { env: { CLAUDE_CODE_SIMPLE: "1" } });
  expect(code).toBe(1);
  const failed = JSON.parse(stdout).checks.filter(({ status }) => status === "fail");
  expect(failed.map(({ name }) => name)).toEqual(["settings", "claude"]);
});
