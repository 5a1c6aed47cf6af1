import { expect, test } from "vitest";
import { createProgram } from "../../../src/cli/program.ts";
import { everyCommand, parseOnly, pathOf, tetherCalls } from "../../support/manual.ts";

const isListed = (command) =>
  !command.parent || command.createHelp().visibleCommands(command.parent).includes(command);
const COMMANDS = everyCommand(await createProgram()).filter(isListed);

test.each(COMMANDS.map((command) => [pathOf(command).join(" "), command]))(
  "`tether %s --help` explains every option, and has an example of itself that parses",
  async (_, command) => {
    const path = pathOf(command);
    const help = await parseOnly([...path, "--help"]);
    const [, example = ""] = /^Example:\n {2}(.*)$/m.exec(help.printed) ?? [];
    expect(tetherCalls(example)).toHaveLength(1);
    const { ran, printed } = await parseOnly(tetherCalls(example)[0]);
    expect(printed).toBe("");
    expect(ran.slice(0, path.length)).toEqual(path);

    expect(command.description()).not.toBe("");
    expect(command.options.filter(({ hidden, description }) => !hidden && !description)).toEqual([]);
  },
);

test("the help begins with the five commands of a normal day, and has every command under a heading", async () => {
  const { printed } = await parseOnly(["--help"]);
  const names = printed.match(/(?<=^ {2})[a-z]+(?= {2})/gm);
  expect(names.slice(0, 5)).toEqual(["wrap", "status", "allow", "diff", "land"]);
  expect(printed).toMatch(/^A normal day:\n( {2}.*\n){5}\n/m);
  expect(printed).not.toContain("Commands:");
});
