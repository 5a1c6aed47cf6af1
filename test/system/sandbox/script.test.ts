import fs from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { confined, scratch } from "../../support/confined.ts";
import { PROJECT } from "../../support/sandbox.mjs";

let naps = 0;
/** A `sleep` that can be told from every other on the machine. */
function nap() {
  const seconds = `600.${process.pid}0${++naps}`;
  const isIt = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { sleep: `sleep ${seconds}`, count: () => fs.readdirSync("/proc").filter(isIt).length };
}
const SOON = { timeout: 20_000 };

describe.each(["none", "full-access", "workspace-write", "read-only"])("a script under %s", (mode) => {
  test("gives its status, and both streams in order", async () => {
    const { sh } = await confined(scratch(), mode);
    expect(await sh("echo a; echo b >&2; echo c >/dev/stderr; [[ 1 ]] && printf d; exit 7")).toMatchObject({
      ending: "exited",
      exitCode: 7,
      output: "a\nb\nc\nd",
    });
    expect(await sh("kill -TERM $$")).toMatchObject({ ending: "exited", exitCode: 143 });
    expect(await sh("kill -KILL 0")).toMatchObject({ ending: "exited", exitCode: 137 });
    expect(await sh("echo 'bwrap: no'; exit 1")).toMatchObject({ ending: "exited", exitCode: 1 });
    expect(await sh("\nnonesuch")).toMatchObject({
      exitCode: 127,
      output: "bash: line 2: nonesuch: command not found\n",
    });
  });

  test("may be long, and has no input, terminal or ignored signal unless given one", async () => {
    const { sh } = await confined(scratch(), mode);
    expect((await sh(`wc -c <<'END'\n${"x".repeat(500_000)}\nEND`)).output).toBe("500001\n");
    expect((await sh("cat; test -c /dev/stdin && echo none")).output).toBe("none\n");
    expect((await sh("awk '/Módulo/' /dev/stdin", { stdin: "a\nMódulo\n" })).output).toBe("Módulo\n");
    expect((await sh("true", { stdin: "x".repeat(2_000_000) })).exitCode).toBe(0);
    expect((await sh(": </dev/tty")).exitCode).toBe(1);
    expect((await sh("grep SigIgn /proc/self/status")).output).toMatch(/\t0+\n/);
  });

  test("past its limit, leaves no process", async () => {
    const { sh } = await confined(scratch(), mode);
    const { sleep, count } = nap();
    const result = await sh(`trap '' TERM; echo begun; ${sleep} & ${sleep}`, { timeoutMs: 1500 });
    expect(result).toMatchObject({ ending: "timed out", exitCode: null, output: "begun\n" });
    await expect.poll(count, SOON).toBe(0);
  });

  test("takes its background processes with it when it exits", async () => {
    const { sh } = await confined(scratch(), mode);
    const { sleep, count } = nap();
    const result = await sh(`${sleep} & setsid ${sleep} & timeout 900 ${sleep} & sleep 0.2; echo left`);
    expect(result).toMatchObject({ ending: "exited", exitCode: 0, output: "left\n" });
    await expect.poll(count, SOON).toBe(0);
  });

  test("ends on a signal, and on close", async () => {
    const { sh, close } = await confined(scratch(), mode);
    const { sleep, count } = nap();
    const stop = new AbortController();
    const [first, second] = [sh(sleep, { signal: stop.signal }), sh(sleep)];
    await expect.poll(count, SOON).toBe(2);
    stop.abort();
    expect((await first).ending).toBe("aborted");
    await expect.poll(count, SOON).toBe(1);
    close();
    expect((await second).ending).toBe("aborted");
    await expect.poll(count, SOON).toBe(0);
    expect((await sh("true")).ending).toBe("not started");
  });

  test("does not outlive a killed host, and lets a finished one exit", async () => {
    const box = scratch();
    const { sleep, count } = nap();
    box.write(join(box.root, "package.json"), "{}");
    const outfile = join(box.root, "host.mjs");
    const contents = `
      import { SandboxPolicy } from "./sandbox/policy.ts";
      import { openSandbox } from "./sandbox/sandbox.ts";
      import { findWorkspace } from "./workspace.ts";
      const policy = ${mode === "none" ? "undefined" : `new SandboxPolicy("${mode}")`};
      const sandbox = await openSandbox({ policy, workspace: await findWorkspace(), cwd: process.cwd() });
      await sandbox.run(process.argv[2], { timeoutMs: Infinity });
      sandbox.close();`;
    const stdin = { contents, resolveDir: join(PROJECT, "src/system") };
    buildSync({ stdin, outfile, bundle: true, platform: "node", format: "esm" });
    const before = fs.readdirSync(box.path(".git"));

    const host = box.start(["node", outfile, `(setsid ${sleep} &); env -i ${sleep} & ${sleep}`]);
    await expect.poll(count, SOON).toBe(3);
    host.kill("SIGKILL");
    await host.ended;
    await expect.poll(count, SOON).toBe(0);

    expect(await box.start(["node", outfile, "echo hi"]).ended).toMatchObject({
      code: 0,
      stdout: "",
      stderr: "",
    });
    expect(fs.readdirSync(box.path(".git")).filter((name) => name !== "tether")).toEqual(before);
    expect(fs.readdirSync("/tmp").filter((name) => name.startsWith(`tether-sandbox-${host.pid}.`))).toEqual(
      [],
    );
  });
});

test("a flood keeps both of its ends", async () => {
  const { sh } = await confined(scratch(), "none");
  const { output } = await sh("echo first; yes | head -c 100000000; echo last");
  expect(output).toMatch(/^first\n/);
  expect(output).toMatch(/last\n$/);
  expect(output).toContain(`[… ${100_000_011 - 512 * 1024} bytes cut …]`);
  expect(output.length).toBeLessThan(525_000);
});

test("a folder that has gone is no exit status", async () => {
  const box = scratch({ files: { "sub/a": "" } });
  const { sh } = await confined(box, "workspace-write", { cwd: box.path("sub") });
  fs.rmSync(box.path("sub"), { recursive: true });
  expect(await sh("true")).toMatchObject({ ending: "not started", output: expect.stringContaining("/sub") });
});
