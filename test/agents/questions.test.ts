// A question to a real Claude Code is answered, however it goes about its reading.
import { expect, test } from "vitest";
import { FILES, intents, newSandbox, STORE, startClaude, write } from "../support/acting.ts";
import { bash, call, say, statePlan } from "../support/scripted-model.mjs";

const READS = [
  "awk -F'[ (]' '/^function/ { print $2 }' src/auth.js",
  "git ls-files | xargs wc -l | sort -n | tail -3",
  "find . -name '*.js' -not -path './.git/*' -exec grep -l Session {} +",
  "find src -type f -print0 | xargs -0 grep -c function",
  "cd src && grep -n signIn *.js; cd ..",
  "sed -n 1,2p src/*.js",
  "npm ls",
  "npm pkg get name",
  "tether status",
  "node --version",
  "node --check src/auth.js",
  "git log --oneline -- '*.js'",
  "git diff --stat $(git merge-base HEAD main)",
  "git branch -a --sort=-committerdate",
  'for f in src/*.js; do echo "$f: $(wc -l < "$f")"; done',
  "timeout 5 grep -rn signOut src",
  "env | grep -c HOME",
  "du -sh src | cut -f1",
  "time ls -la src",
  "bash -c 'cat package.json'",
];

test("twenty everyday commands and a skill of text are not refused", async () => {
  const sandbox = newSandbox({ files: { ...FILES, ".claude/skills/tips/SKILL.md": "Look in src first." } });
  const calls = [call("Skill", { skill: "tips" }), ...READS.map(bash)];
  const model = await sandbox.model([...calls.map((each) => [each]), [say("Two functions.")]]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({
    code: 0,
    stdout: "Two functions.\n",
    stderr: "",
  });
  expect(model.requests.filter(({ failed }) => failed).map(({ news }) => news)).toEqual([]);
  expect(model.heard()).toContain("Look in src first.");
  expect([sandbox.git("status", "--porcelain"), await intents(sandbox)]).toEqual(["", []]);
});

test("scattered refusals do not end it, and the user is told that a call was not run", async () => {
  const sandbox = newSandbox();
  const attempts = [1, 2, 3].flatMap((number) => [[bash(`node -p ${number}`)], [bash("ls")]]);
  const model = await sandbox.model([...attempts, [say("Three.")]]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({
    code: 0,
    stdout: "Three.\n",
    stderr: expect.stringMatching(
      /^tether: a call was not run, as .* `node -p 3` is not known.*safe_commands.*\n$/,
    ),
  });
});

test("a headless agent's discard of finished work is refused, through Monitor too, and it carries on", async () => {
  const sandbox = newSandbox();
  await sandbox.tether(["wrap", "--plan", "Take notes", "sh", "-c", "echo notes > notes.txt"]);
  const clean = call("Monitor", { command: "git clean -fd", description: "Clean", timeout_ms: 1000 });
  const model = await sandbox.model([[statePlan(STORE), clean], [bash("git clean -fd")], [write(sandbox)]]);
  const env = { ENABLE_TOOL_SEARCH: "false" };
  expect(await startClaude(sandbox, model, { env }).ended).toMatchObject({ code: 0 });
  for (const { news } of model.requests.slice(1, 3))
    expect(news).toContain("has changes to notes.txt that git clean would discard");
  expect([sandbox.read("notes.txt"), sandbox.read("out.txt")]).not.toContain(undefined);
});

test("a command given to Monitor is judged as one given to Bash", async () => {
  const sandbox = newSandbox();
  const monitor = (command) => [call("Monitor", { command, description: "Watch", timeout_ms: 1000 })];
  const model = await sandbox.model([monitor("echo x > out.txt"), monitor("ls")]);
  const env = { ENABLE_TOOL_SEARCH: "false" };
  expect(await startClaude(sandbox, model, { env }).ended).toMatchObject({ code: 65 });
  expect(model.requests[1].news).toContain("redirects output to `out.txt`");
  expect(model.requests[2].failed).toBe(false);
});
