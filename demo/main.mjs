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

  narrate("A finishes. B resumes by itself, and its model is told:");
  aFinishes.open();
  await Promise.all([agentA.ended, agentB.ended]);
  quote(/While you waited.*/.exec(b.model.heard())[0].replaceAll(". ", ".\n"));

  narrate("B reads again, and makes its change.");
  assert(b.hasEdited(), "B did not make its edit");
  quote(sandbox.git("-C", b.options.cwd, "diff", "--unified=2", FILE).replace(/^[\s\S]*?(?=@@)/, ""));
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
