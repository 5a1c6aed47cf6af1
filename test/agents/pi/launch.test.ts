import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { newSandbox, SIGN_IN } from "../../support/acting.ts";
import { configurePi, pi } from "../../support/drivers/pi.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { statePlan } from "../../support/scripted-model.mjs";

test("doctor proves that the guard loads; an old pi, and a script that drops it, are refused", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([]);
  configurePi(sandbox, model);
  const env = { PATH: `${sandbox.root}/only:/usr/bin:/bin` };
  sandbox.write(`${sandbox.root}/only/pi`, `#!/bin/sh\nexec ${sandbox.bin}/pi "$@"\n`, 0o755);
  const doctor = await sandbox.start([`${sandbox.bin}/node`, `${sandbox.bin}/tether`, "doctor"], { env })
    .ended;
  expect(doctor.stdout).toMatch(/pi .*1\.11\.0 at .*its guard loads/);

  const old = `${sandbox.root}/node_modules/@mariozechner/pi-coding-agent/cli.js`;
  sandbox.write(old, "#!/bin/sh\necho 0.73.1 >&2\n", 0o755);
  const dropping = sandbox.write(`${sandbox.root}/mine`, "#!/bin/sh\nexec pi --version\n", 0o755);
  expect(await sandbox.tether(["wrap", old, "-p", "Go"])).toMatchObject({
    code: 78,
    stderr: expect.stringMatching(/version 0\.73\.1.*Node 22/),
  });
  expect(await sandbox.tether(["wrap", "--profile", "pi", dropping, "-p", "Go"])).toMatchObject({
    code: 78,
    stderr: expect.stringContaining("did not load tether's extension"),
  });
  expect(model.requests).toEqual([]);
});

test("--no-extensions leaves the guard on, a resumed session needs a new plan, and one of another repository is refused", async () => {
  const sandbox = newSandbox();
  const run = async (replies, args, cwd) => {
    const model = await sandbox.model(replies);
    return { model, ...(await (await pi.start("headless", sandbox, model, { args, cwd })).quit()) };
  };
  const session = ["--session", `${sandbox.root}/session.jsonl`];
  expect(await run([[statePlan(SIGN_IN), pi.write("one.txt", "")]], session)).toMatchObject({ code: 0 });
  const resumed = await run([[pi.write("two.txt", "")]], [...session, "--no-extensions"]);
  expect(resumed.model.requests[0].raw).toContain("one.txt");
  expect([resumed.code, sandbox.read("two.txt")]).toEqual([65, undefined]);

  sandbox.git("init", `${sandbox.root}/another`);
  const moved = await run([], session, `${sandbox.root}/another`);
  expect([moved.code, moved.model.requests]).toEqual([78, []]);
  expect(moved.stderr).toContain("outside this repository");
});

test("in RPC mode the guard holds, and stdout has only pi's JSON", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([
    [pi.write("no.txt", "")],
    [statePlan(SIGN_IN), pi.write("yes.txt", "")],
  ]);
  configurePi(sandbox, model);
  const run = sandbox.start(["tether", "wrap", "pi", "--mode", "rpc"], { input: null });
  run.stdin.write(`${JSON.stringify({ type: "prompt", message: "Go" })}\n`);
  await expect.poll(() => run.stdout).toContain('"agent_settled"');
  run.stdin.end();
  expect(await run.ended).toMatchObject({ code: 0 });
  for (const line of run.stdout.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("type");
  expect(sandbox.git("status", "--porcelain")).toBe("?? yes.txt\n");
});

test("the extension refuses a call whose answer is an error, is no JSON, or never comes", async () => {
  const sandbox = newSandbox();
  const failures = [
    (response) => response.writeHead(500).end("{}"),
    (response) => response.end("allow"),
    (response) => response.destroy(),
  ];
  const shim = createServer(async (request, response) => {
    const { type } = await json(request);
    return type === "tool_call" ? failures.shift()(response) : response.end("{}");
  });
  await once(shim.listen(0, "127.0.0.1"), "listening");
  sandbox.onClose(() => shim.close());
  const link = { port: shim.address().port, headers: "Authorization: none", cannotProceed: "No" };
  sandbox.write(`${sandbox.root}/link.json`, JSON.stringify(link));
  const extension = sandbox.write(
    `${sandbox.root}/guard.ts`,
    readFileSync(`${PROJECT}/src/profiles/pi/extension.ts`),
  );
  configurePi(sandbox, await sandbox.model([["a", "b", "c"].map((file) => pi.write(file, ""))]));
  await sandbox.start(["pi", "--extension", extension, "-p", "Go"]).ended;
  expect([failures, sandbox.git("status", "--porcelain")]).toEqual([[], ""]);
});
