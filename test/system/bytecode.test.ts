import { isAscii } from "node:buffer";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { PROJECT } from "../support/sandbox.mjs";

/** An install whose whole program is one statement. With `alwaysAdds`, chance picks every run to add bytecode. */
function install({ alwaysAdds = false } = {}) {
  const sandbox = newSandbox({ git: false, files: {} });
  fs.cpSync(join(PROJECT, "bin"), sandbox.path("bin"), { recursive: true });
  if (alwaysAdds)
    sandbox.env.NODE_OPTIONS = `--require ${sandbox.write("luck.cjs", "Math.random = () => 0;")}`;
  const kept = () =>
    fs
      .readdirSync(sandbox.path("dist"))
      .filter((name) => name !== "main.cjs")
      .map((name) => sandbox.path(`dist/${name}`));
  return {
    kept,
    build: (statement) => sandbox.write("dist/main.cjs", `(function () { ${statement} })`),
    tether: (...args) => sandbox.start(["node", "bin/tether.cjs", ...args]).ended,
    run: (...flags) => sandbox.start(["node", ...flags, "bin/tether.cjs"]).ended,
  };
}

test("bytecode is kept once, and never outlives its source, even one of the same length", async () => {
  const { build, run, kept } = install();
  build('console.log("old")');
  await run();
  const [first] = kept();
  const { ino } = fs.statSync(first);
  expect(await run()).toMatchObject({ code: 0, stdout: "old\n" });
  expect(fs.statSync(first).ino).toBe(ino);

  build('console.log("new")');
  expect(await run()).toMatchObject({ code: 0, stdout: "new\n" });
});

test("a later run adds what the first did not reach, and a run that reaches less takes nothing away", async () => {
  const { build, tether, kept } = install({ alwaysAdds: true });
  const rarelyUsed = Array.from({ length: 1000 }, (_, index) => `console.name${index};`).join("");
  build(`function rare() { ${rarelyUsed} } if (process.argv.includes("--all")) rare();`);
  await tether("status");
  const [file] = kept();
  const first = fs.statSync(file);
  await tether("status", "--all");
  const grown = fs.statSync(file);
  expect(grown.size).toBeGreaterThan(first.size);
  await tether("status");
  expect(fs.statSync(file).ino).toBe(grown.ino);
});

test("bytecode that is cut short, or was made under other flags, is replaced", async () => {
  const { build, run, kept } = install();
  build('console.log("ran")');
  await run("--no-opt");
  const [file] = kept();
  const foreign = fs.readFileSync(file);
  expect(await run()).toMatchObject({ code: 0, stdout: "ran\n", stderr: "" });
  const own = fs.readFileSync(file);
  expect(own).not.toEqual(foreign);

  for (const length of [0, 10, own.length - 8]) {
    fs.writeFileSync(file, own.subarray(0, length));
    expect(await run()).toMatchObject({ code: 0, stdout: "ran\n", stderr: "" });
    expect(fs.statSync(file).size).toBeGreaterThan(length);
  }
});

test("a run that fails keeps no bytecode, and one that cannot keep it still succeeds", async () => {
  const { build, run, kept } = install();
  build("process.exit(3)");
  expect(await run()).toMatchObject({ code: 3 });
  expect(kept()).toEqual([]);

  build('console.log("ran")');
  await run();
  const [file] = kept();
  fs.rmSync(file);
  fs.mkdirSync(file);
  expect(await run()).toMatchObject({ code: 0, stdout: "ran\n", stderr: "" });
  expect(kept()).toEqual([file]);
});

test("each command keeps bytecode of its own, and its help does not take that place", async () => {
  const { build, tether, kept } = install();
  build("");
  for (const args of [["status", "--help"], ["status"], ["status", "--all"], ["log"], ["../up"]])
    await tether(...args);
  expect(kept().map((file) => /main-(\w+)-/.exec(file)[1])).toEqual(["help", "log", "status"]);
});

test.each(["main", "wrap-agent", "passthrough"])(
  "%s.cjs is all ASCII, as the launcher takes it to be",
  (entry) => {
    expect(isAscii(fs.readFileSync(join(PROJECT, `dist/${entry}.cjs`)))).toBe(true);
  },
);
