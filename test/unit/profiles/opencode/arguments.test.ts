import { expect, test } from "vitest";
import { LaunchEnvironment } from "../../../../src/profiles/kit/launch-environment.ts";
import { OpenCodeArguments } from "../../../../src/profiles/opencode/arguments.ts";
import { rejectOffSwitches } from "../../../../src/profiles/opencode/off-switches.ts";

const read = (line) => new OpenCodeArguments(line.split(" "));
const behind = (line) => {
  const [file, ...args] = line.split(" ");
  return new LaunchEnvironment({ file, args });
};

test.each([
  "--version",
  "run -h",
  "--get-yargs-completions opencode ru",
  "models",
  "--log-level DEBUG auth list",
  "github install",
  "debug config --pure",
])("`%s` starts no agent", (line) => expect(read(line).isHousekeeping).toBe(true));

test.each([
  "run models",
  "--agent stats",
  "run -- --help",
  "--prompt db",
  "run -mvendor/x",
  "run -h-",
  "run --help=false",
])("`%s` starts an agent", (line) => expect(read(line).isHousekeeping).toBe(false));

test.each([
  ["-c ../other", "../other"],
  ["--auto true -cs id other", "other"],
  ["run Fix it --dir=sub", "sub"],
  ["run Fix it", undefined],
])("`%s` works in %s", (line, folder) => expect(read(line).folder).toBe(folder));

test.each([
  ["opencode", "run hi --pure", "--pure"],
  ["opencode", "run --attach=http://127.0.0.1:1 hi", "--attach"],
  ["opencode", "--mini", "--mini"],
  ...["attach", "serve", "web", "pr", "github"].map((name) => ["opencode", `--print-logs ${name}`, name]),
  ["env OPENCODE_PURE=yes opencode", "run hi", "OPENCODE_PURE"],
  ["nice env -i opencode", "run hi", "`env -i`"],
])("`%s %s` is refused, naming %s", (launcher, line, name) => {
  expect(() => rejectOffSwitches(read(line), behind(launcher))).toThrow(`cannot guard OpenCode: ${name} `);
});

test.each([
  ["env OPENCODE_PURE=0 opencode", "run --pure=false serve"],
  ["npx -y opencode-ai", "run --no-pure -- --pure"],
])("`%s %s` switches nothing off", (launcher, line) => {
  expect(() => rejectOffSwitches(read(line), behind(launcher))).not.toThrow();
});

test("`env` is read for variables and a folder, and cannot override the guard's", () => {
  const environment = behind("env -u A -C /srv B=1 C=2 opencode");
  expect(environment).toMatchObject({ cwd: "/srv", env: { B: "1", C: "2" } });
  expect(environment.launcherKeeping(["A", "B"]).args).toEqual(["-C", "/srv", "C=2", "opencode"]);
});
