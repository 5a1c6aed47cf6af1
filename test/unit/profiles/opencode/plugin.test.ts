// The plugin alone, against a shim that misbehaves.
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pino from "pino";
import { expect, onTestFinished, test } from "vitest";
import { serveHooks } from "../../../../src/shim/hooks/endpoint.ts";
import { gate } from "../../../support/scripted-model.mjs";

async function loadPlugin(answerCall) {
  const answer = async (request, signal) => (request.kind === "hello" ? {} : answerCall(signal));
  const endpoint = await serveHooks(answer, pino({ enabled: false }));
  const folder = mkdtempSync(join(tmpdir(), "tether-plugin-"));
  onTestFinished(() => {
    endpoint.close();
    rmSync(folder, { recursive: true });
  });
  const link = { port: Number(new URL(endpoint.url).port), headers: endpoint.headers, ownVariables: {} };
  writeFileSync(join(folder, "link.json"), JSON.stringify(link));
  copyFileSync("src/profiles/opencode/plugin.ts", join(folder, "plugin.ts"));
  const hooks = await (await import(join(folder, "plugin.ts"))).TetherGuard({});
  return {
    endpoint,
    call: () => hooks["tool.execute.before"]({ tool: "write", sessionID: "s", callID: "c" }, { args: {} }),
    become: (type) =>
      hooks.event({ event: { type: "session.status", properties: { sessionID: "s", status: { type } } } }),
  };
}

test.each([
  ["nothing", () => ({})],
  ["null", () => null],
  ["nonsense", () => ({ allowed: "yes" })],
  ["no JSON", () => undefined],
  ["an error", () => Promise.reject(new Error("broken"))],
])("a call is refused when the shim answers with %s", async (_name, answer) => {
  await expect((await loadPlugin(answer)).call()).rejects.toThrow("was not run");
});

test("a held call, and every later one, is refused when the shim goes", async () => {
  const hold = gate();
  const { endpoint, call } = await loadPlugin(hold.before({ allowed: true }));
  const held = call();
  await hold.reached;
  endpoint.close();
  await expect(held).rejects.toThrow("was not run");
  await expect(call()).rejects.toThrow("was not run");
});

test("a call that is allowed after an interrupt is refused, and the next turn's is not", async () => {
  const hold = gate();
  const { call, become } = await loadPlugin(hold.before({ allowed: true }));
  const held = call();
  await hold.reached;
  await become("idle");
  await become("busy");
  hold.open();
  await expect(held).rejects.toThrow("was not run");
  await expect(call()).resolves.toBeUndefined();
});
