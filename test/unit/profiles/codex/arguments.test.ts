import { expect, test } from "vitest";
import { CodexArguments } from "../../../../src/profiles/codex/arguments.ts";

const read = (line) => new CodexArguments(line.split(" ").filter(Boolean));

test.each(["--version", "exec -h", "-c a=b mcp list", "login", "app-server generate-ts"])(
  "`codex %s` starts no agent",
  (line) => expect(read(line).isHousekeeping).toBe(true),
);

test.each([
  "",
  "exec login",
  "-m update",
  "-- doctor",
  "-i a.png help",
  "exec -- --help",
  "debug app-server",
])("`codex %s` may start one", (line) => expect(read(line).isHousekeeping).toBe(false));

test("an empty value after `=` does not take the next word", () => {
  expect(read("--model= exec hi").operands).toEqual(["exec", "hi"]);
});

test("an override is found however it is spelled", () => {
  expect(read("-c a=1 -cb=2 -c=c=3 --config d=4 --config=e=5 -- -c f=6").overrides.join()).toBe(
    "a=1,b=2,c=3,d=4,e=5",
  );
});

test.each([
  ["resume --last", "-c ours resume --last --no-daemon"],
  ["-c a=1 fork -c b=2 id -- text", "-c a=1 fork -c b=2 -c ours id --no-daemon -- text"],
  ["--no-daemon", "-c ours --no-daemon"],
])("the guard goes into `%s` after the user's overrides", (line, guarded) => {
  expect(read(line).withOverrides(["ours"], ["--no-daemon"]).join(" ")).toBe(guarded);
});
