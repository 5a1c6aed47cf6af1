import { expect, test } from "vitest";
import { newSandbox } from "../../../support/acting.ts";
import { openTerminal } from "../../../support/terminal.ts";

test("long work says what it is doing on a terminal, and leaves only its result there", async () => {
  const sandbox = newSandbox();
  expect(await sandbox.tether(["mem", "export", "memory.json"])).toMatchObject({ code: 0, stderr: "" });
  // Only a large file is worth a progress line.
  sandbox.write("memory.json", sandbox.read("memory.json") + " ".repeat(5 * 1024 * 1024));
  const piped = await sandbox.tether(["mem", "import", "memory.json"]);
  expect(piped.stderr).toBe("");

  const terminal = openTerminal(sandbox, ["tether", "mem", "import", "memory.json"]);
  await terminal.ended;
  expect(String(terminal.output())).toContain("tether: importing memory.json…");
  expect(terminal.screen()).toBe(piped.stdout.trimEnd());
});
