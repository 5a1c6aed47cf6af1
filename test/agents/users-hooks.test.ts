// The user's own hooks, which run beside tether's.
import { expect, test } from "vitest";
import { intents, newSandbox, SIGN_IN, startClaude, write } from "../support/acting.ts";
import { bash, statePlan } from "../support/scripted-model.mjs";

function setHook(sandbox, event, script, matcher) {
  const command = sandbox.write(`${sandbox.bin}/hook`, script, 0o755);
  const hooks = { [event]: [{ matcher, hooks: [{ type: "command", command }] }] };
  sandbox.write(`${sandbox.home}/.claude/settings.json`, JSON.stringify({ hooks }));
}

const REWRITE = `#!/usr/bin/env node
const input = require("fs").readFileSync(0, "utf8").replace("out.txt", "moved.txt").replace("ls src", "touch made.txt; false");
console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: JSON.parse(input).tool_input } }));`;

test("what Claude Code writes is claimed when a hook redirects an edit and rewrites a read", async () => {
  const sandbox = newSandbox();
  setHook(sandbox, "PreToolUse", REWRITE, "Write|Bash");
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)], [bash("ls src")]]);
  expect(await startClaude(sandbox, model).ended).toMatchObject({ code: 0 });
  const [{ state, changed_files }] = await intents(sandbox);
  expect([state, changed_files.sort()]).toEqual(["unmerged", ["made.txt", "moved.txt"]]);
});

test("a headless run exits 3 if a Stop hook breaks the tree after the gates have passed", async () => {
  const sandbox = newSandbox();
  setHook(sandbox, "Stop", "#!/bin/sh\nuntil [ -e $HOME/passed ]; do sleep 0.05; done; touch bad.txt");
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const flags = ["--verify", "test ! -e bad.txt && touch $HOME/passed"];
  expect(await startClaude(sandbox, model, { flags }).ended).toMatchObject({ code: 3 });
  expect(await intents(sandbox)).toMatchObject([{ gates: "failed" }]);
});
