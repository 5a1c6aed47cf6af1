import { build } from "esbuild";
import { expect, test } from "vitest";
import { createProgram } from "../../../src/cli/program.ts";
import { PROJECT } from "../../support/sandbox.mjs";

const namesIn = (program) => program.commands.map((command) => command.name());
const EVERY_NAME = namesIn(await createProgram());
const COMPLETION = ["completion", "completion-answer"];

test.each(EVERY_NAME.filter((name) => !COMPLETION.includes(name)))(
  "`tether %s` declares that command alone",
  async (name) => {
    expect(namesIn(await createProgram(name))).toEqual([name]);
  },
);

test("printing a completion script declares no other command", async () => {
  expect(namesIn(await createProgram("completion"))).toEqual(COMPLETION);
});

test.each(["help", "--help", "completion-answer", "stauts", "constructor"])(
  "`tether %s` declares every command",
  async (word) => {
    expect(namesIn(await createProgram(word))).toEqual(EVERY_NAME);
  },
);

const SLOW_TO_LOAD =
  /node_modules\/(@ai-sdk|pg|hono|undici|web-tree-sitter|prom-client)\/|^src\/(harness\/loop\/|master\/|shim\/wrap\.ts)/;

test("declaring every command, as the help and Tab do, loads no server, parser, shim or agent loop", async () => {
  const { metafile } = await build({
    absWorkingDir: PROJECT,
    entryPoints: ["src/cli/program.ts"],
    bundle: true,
    platform: "node",
    format: "esm",
    write: false,
    metafile: true,
  });
  const importsOf = (file) => metafile.inputs[file].imports.filter(({ external }) => !external);
  const loaded = new Set(importsOf("src/cli/program.ts").map(({ path }) => path));
  for (const file of loaded)
    for (const { path, kind } of importsOf(file)) if (kind !== "dynamic-import") loaded.add(path);

  expect(loaded).toContain("src/cli/commands/mem/transfer.ts");
  expect([...loaded].filter((file) => SLOW_TO_LOAD.test(file))).toEqual([]);
});
