// Which commands are pi, and which of those start an agent.
import { expect, test, vi } from "vitest";
import { classify } from "../../../../src/profiles/classify.ts";
import { isHousekeeping, opensTui } from "../../../../src/profiles/pi/arguments.ts";
import { newSandbox } from "../../../support/acting.ts";

const PACKAGE = "@earendil-works/pi-coding-agent";

test("a program named pi is the agent only if it leads to the agent's package", () => {
  const sandbox = newSandbox({ git: false });
  vi.stubEnv("HOME", sandbox.home);
  const script = (path, body = "") => sandbox.write(path, `#!/bin/sh\n${body}\n`, 0o755);
  const isPi = (file, ...args) => classify({ file, args })?.profile.name === "pi";
  const installed = script(`${sandbox.home}/node_modules/${PACKAGE}/pi`);
  const digits = script("digits/pi", `echo 3.14 # ${sandbox.path("digits/pi")}`);
  sandbox.write("standalone/package.json", JSON.stringify({ name: PACKAGE }));
  script(`${sandbox.home}/bin/pi`, `exec ${installed} "$@"`);

  for (const file of [installed, script("standalone/pi"), script("mine/pi", 'exec "$HOME/bin/pi" "$@"')])
    expect(isPi(file), file).toBe(true);
  expect([isPi("npx", `${PACKAGE}@latest`), isPi("npx", "-p", PACKAGE, "pi")]).toEqual([true, true]);
  expect([isPi(digits, "100"), isPi("env", digits), isPi(script("other/pi", digits))]).toEqual([
    false,
    false,
    false,
  ]);
  expect(classify({ file: digits, args: [] }, "pi")).toBeDefined();

  const shim = script("shims/pi");
  expect(isPi(shim)).toBe(false);
  sandbox.write(`${sandbox.home}/.pi/agent/settings.json`, "{}");
  expect(isPi(shim)).toBe(true);
});

test("only pi's own spellings are housekeeping, or leave the TUI", () => {
  const chores = ["list", "--agent-dir x mcp add y", "-v", "-p -h", "--list-models", "--export s.jsonl"];
  const runs = ["-p list", "--offline update", "-xt -v", "--name --help", "-- --version", "-nt -ne"];
  expect([...chores, ...runs].filter((line) => isHousekeeping(line.split(" ")))).toEqual(chores);
  const lines = ["-np", "--mode text", "-p", "--mode rpc", "--mode json"];
  expect(lines.filter((line) => opensTui(line.split(" ")))).toEqual(["-np", "--mode text"]);
});
