import { expect, test } from "vitest";
import { ClaudeArguments } from "../../../../src/profiles/claude/arguments.ts";
import { rejectOffSwitches } from "../../../../src/profiles/claude/off-switches.ts";
import { newSandbox } from "../../../support/acting.ts";

const read = (line) => new ClaudeArguments(line.split(" "));

test.each([
  "--version",
  "-v",
  "-p hi --help",
  "mcp list",
  "--verbose update",
  "--model opus doctor",
  "agents --json",
])("%s is housekeeping", (line) => {
  expect(read(line).isHousekeeping).toBe(true);
});

test.each([
  "-p update",
  "update -p",
  "fix mcp",
  "agents",
  "-- --help",
  "--model update",
  "--add-dir a doctor",
  "-r update",
  "--append-system-prompt --help",
  "--new-option update",
  "-n --help",
  "-xh",
  "-c-h",
])("%s starts an agent", (line) => {
  expect(read(line).isHousekeeping).toBe(false);
});

test("`claude agents` is refused, as the sessions that it starts would have no guard", () => {
  expect(() => rejectOffSwitches(read("agents"), {})).toThrow("agents runs the agent outside this process");
});

test.each(["-r --bare", "--add-dir a b --bare", "--name -- --bare", "-c- --bare"])(
  "an option is still seen at the end of %s",
  (line) => expect(read(line).has("--bare")).toBe(true),
);

test("short options combine, and take their values", () => {
  const args = read("-pc -rabc");
  expect([args.has("--print"), args.has("--continue"), args.value("--resume")]).toEqual([true, true, "abc"]);
});

test.each([
  ["-p hi", "--settings ours -p hi"],
  ["--tools a b --settings=theirs hi", "--tools a b --settings ours hi"],
  ["--settings one --settings two -- --settings three", "--settings one --settings ours -- --settings three"],
])("in %s, our --settings is the one that counts, and the prompt stays a prompt", (line, expected) => {
  expect(read(line).with("--settings", "ours").join(" ")).toBe(expected);
});

test("every option that the real --help shows with a value is read with one", async () => {
  const { stdout } = await newSandbox().start(["claude", "--help"]).ended;
  const withValue = [...stdout.matchAll(/^ {2}(?:-[\w-]+, )?(--[\w-]+) [<[]/gm)].map(([, name]) => name);
  expect(withValue.length).toBeGreaterThan(30);
  expect(withValue.filter((name) => read(`${name} x`).value(name) !== "x")).toEqual([]);
});
