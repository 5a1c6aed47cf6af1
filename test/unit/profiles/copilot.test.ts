import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { classify } from "../../../src/profiles/classify.ts";
import { CopilotArguments } from "../../../src/profiles/copilot/arguments.ts";
import { rejectOffSwitches } from "../../../src/profiles/copilot/off-switches.ts";
import { CallIds } from "../../../src/profiles/kit/call-ids.ts";
import { newSandbox } from "../../support/acting.ts";

const read = (line) => new CopilotArguments(line.split(" "));

test("GitHub's copilot is told from AWS's, though Homebrew calls both copilot-cli", () => {
  const sandbox = newSandbox({ git: false });
  const isAgent = (file, ...args) => classify({ file, args }) !== undefined;
  const binary = (path, megabytes) => {
    truncateSync(sandbox.write(path, "\x7fELF", 0o755), megabytes * 1e6);
    return sandbox.path(path);
  };
  const [github, aws] = [
    binary("Caskroom/copilot-cli/copilot", 197),
    binary("Cellar/copilot-cli/copilot", 60),
  ];
  const scriptFor = (path, target) => sandbox.write(path, `#!/bin/sh\nexec ${target} "$@"\n`, 0o755);
  expect([
    isAgent(github),
    isAgent(scriptFor("a/copilot", github)),
    isAgent("npx", "@github/copilot"),
  ]).toEqual([true, true, true]);
  expect([isAgent(aws, "svc", "deploy"), isAgent(scriptFor("b/copilot", aws))]).toEqual([false, false]);
});

test("only its own chores are housekeeping, and the guard's plugin comes after the user's", () => {
  const chores = ["login", "--model m mcp list", "-v", "help config"];
  const runs = ["-p login", "--resume update", "--allow-tool write version", "-C config", "init"];
  expect([...chores, ...runs].filter((line) => read(line).isHousekeeping)).toEqual(chores);
  expect(read("--plugin-dir a -p b").withPlugin("c").join(" ")).toBe("--plugin-dir a --plugin-dir=c -p b");
});

test.each([".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json"])(
  "disableAllHooks in %s refuses a launch in any folder of the project",
  (file) => {
    const sandbox = newSandbox();
    sandbox.write(file, '{"disableAllHooks": false}');
    rejectOffSwitches(read("-p Hi"), sandbox.path("src"));
    sandbox.write(file, '\ufeff// For now\n{"disableAllHooks": true,}');
    expect(() => rejectOffSwitches(read("-p Hi"), sandbox.path("src"))).toThrow(sandbox.path(file));
  },
);

test.each(["--cloud", "--connect=1", "--server", "-w", "workflow run x"])("%s is refused", (line) => {
  expect(() => rejectOffSwitches(read(line), "/")).toThrow(/cannot guard Copilot CLI.*Leave it out/);
});

test("a call that has run is known by its input, or by its tool if that was altered", () => {
  const ids = new CallIds();
  for (const [id, tool, input] of ["1 edit a", "2 bash b", "3 bash c"].map((line) => line.split(" ")))
    ids.add(id, { tool, input });
  expect(["c", "altered", "b"].map((input) => ids.take({ tool: "bash", input }))).toEqual(["3", "2", ""]);
});
