// Plays tether's main job with real Claude Code processes. It needs no account, key or network.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { styleText } from "node:util";
import { FASTIFY, Sandbox } from "../test/support/sandbox.mjs";
import { castScene, FILE } from "../test/support/scene.mjs";

const PATIENCE_MS = 60_000;

const narrate = (text) => console.log(`\n${styleText("bold", text)}`);
const quote = (text) => console.log(text.trimEnd().replace(/^/gm, "    "));

const sandbox = new Sandbox({ tree: FASTIFY });
sandbox.setGitUser();
const agents = [];
try {
  await play(await castScene(sandbox));
} catch (error) {
  console.error(`\nThe demo failed: ${error.message}\n${agents.map(({ stderr }) => stderr).join("")}`);
  process.exitCode = 1;
} finally {
  await sandbox.close();
}

async function play({ a, b, c, aFinishes }) {
  console.log("Three real Claude Code processes work on Fastify 4.20.0, each in its own git worktree.");
  console.log(
    "The model is scripted: a server on this machine plays back its replies. Everything else is real.",
  );

  narrate(`A, on ${a.branch}, changes Reply.prototype.code and keeps working.`);
  const agentA = launch(a);
  await until("A's edit", a.hasEdited);

  narrate(`B, on ${b.branch}, plans to change the same function, and sends its edit in the same message.`);
  const agentB = launch(b);
  await until("B's hold", () => agentB.stderr.includes("held by"));
  quote(agentB.stderr);

  narrate(`C, on ${c.branch}, changes another function of the same file, and does not wait.`);
  quote((await launch(c).ended).stdout);
  assert(c.hasEdited(), "C did not make its edit");

  narrate("B has still changed nothing, and tether says why.");
  assert(!b.hasEdited(), "B made its edit while it was held");
  quote(`$ tether status\n${(await sandbox.tether(["status"])).stdout}`);

  narrate("A finishes. Its change is brought into B's worktree, and B resumes by itself.");
  const saidWhileHeld = agentB.stderr.length;
  aFinishes.open();
  await Promise.all([agentA.ended, agentB.ended]);
  quote(agentB.stderr.slice(saidWhileHeld));

  narrate("B's model is told:");
  quote(/While you waited.*/.exec(b.model.heard())[0].replaceAll(". ", ".\n"));

  narrate("B reads again, and builds on A's change, in the very same line.");
  assert(b.hasEdited(), "B did not make its edit");
  assert(a.isIn(b.options.cwd), "B does not have A's change");
  quoteDiff("-C", b.options.cwd, "diff", "--unified=2");

  await mergeAll([a, b, c]);
}

async function mergeAll(cast) {
  narrate(
    "You commit in each worktree. A sync then gives B the real commit, in place of A's uncommitted work.",
  );
  for (const { summary, options } of cast) sandbox.git("-C", options.cwd, "commit", "-am", summary);
  const sync = await sandbox.tether(["sync", "--all"]);
  quote(`$ tether sync --all\n${sync.stdout}`);
  assert.equal(sync.code, 0, `the sync failed: ${sync.stderr}`);

  narrate("Plain git merges all three branches, with no conflict.");
  const start = sandbox.git("rev-parse", "HEAD").trim();
  for (const { branch } of cast)
    quote(`$ git merge ${branch}\n${sandbox.git("merge", "--no-edit", "--no-stat", branch)}`);

  narrate("main has all three changes.");
  for (const { branch, isIn } of cast) assert(isIn(sandbox.repo), `main lacks the change of ${branch}`);
  quoteDiff("diff", "--unified=0", start);
}

function quoteDiff(...args) {
  quote(sandbox.git(...args, "--", FILE).replace(/^[\s\S]*?(?=@@)/, ""));
}

function launch({ summary, options }) {
  quote(`$ tether wrap claude -p "${summary}" --permission-mode acceptEdits`);
  agents.push(
    sandbox.start(["tether", "wrap", "claude", "-p", summary, "--permission-mode", "acceptEdits"], options),
  );
  return agents.at(-1);
}

async function until(what, hasHappened) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!hasHappened()) {
    assert(Date.now() < deadline, `${what} never came`);
    await sleep(50);
  }
}
