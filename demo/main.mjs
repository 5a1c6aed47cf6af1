// Plays a day with tether, with real Claude Code processes. It needs no account or key, and fails if any step does.
import assert from "node:assert/strict";
import { styleText } from "node:util";
import { castAgents, FILE, GATE, openProject } from "./cast.mjs";

const PATIENCE_MS = 300_000;

const sandbox = openProject();
const runs = [];
const narrate = (text) => console.log(`\n${styleText("bold", text)}`);
const quote = (text) => console.log(text.replaceAll(sandbox.root, "~").trimEnd().replace(/^/gm, "    "));

try {
  const tooLong = new Promise((_, reject) => {
    setTimeout(reject, PATIENCE_MS, new Error("its last step never ended")).unref();
  });
  await Promise.race([play(await castAgents(sandbox)), tooLong]);
} catch (error) {
  console.error(`\nThe demo failed: ${error.message}\n${runs.map(({ stderr }) => stderr).join("")}`);
  process.exitCode = 1;
} finally {
  await sandbox.close();
}

async function play({ strict, wider, redirect }) {
  console.log(`Three real Claude Code processes work on Fastify 4.20.0, whose gate is \`${GATE}\`.`);
  console.log("The model is scripted: a server on this machine plays back its replies. All else is real.");
  await sandbox.tether(["trust"]);
  const start = sandbox.git("rev-parse", "main").trim();

  narrate("1. An agent starts in a ready worktree, changes Reply.code, and keeps working.");
  await work(launch(strict));

  narrate("2. A second wants the same function. It is held, and has changed nothing.");
  assert(await launch(wider).run.says(/held by .*\n/), "the second agent was not held");
  quoteNews(wider);
  assert(!wider.isIn(wider.worktree), "the second agent made its edit while it was held");

  narrate("3. A third changes another function of that file, so it does not wait. It will land by itself.");
  await work(launch(redirect, "--land"));

  narrate("4. The first finishes. Its work is synced into the second's worktree, and that one builds on it.");
  await finish(strict);
  await finish(wider);
  assert(strict.isIn(wider.worktree) && wider.isIn(wider.worktree), "the second agent lacks a change");

  narrate("5. One command lands both, tested together.");
  quote("$ tether land --all");
  const land = await sandbox.tether(["land", "--all"]);
  quote(land.stdout + land.stderr);
  assert(land.code === 0 && strict.isIn(sandbox.repo) && wider.isIn(sandbox.repo), "they did not both land");

  narrate("6. The third finishes. Its work passes alone and merges cleanly, but gives Reply.code a string.");
  assert(await passes(redirect.worktree), "the third agent's work fails by itself");
  assert(await passes(sandbox.repo), "main fails by itself");
  await finish(redirect);
  const [told] = /The work on your branch could not be added.*finish again\./s.exec(
    redirect.model.heard(),
  ) ?? [""];
  assert.match(told, /a check failed on the two together.*should redirect, but gave 500/s);
  assert(told.includes(strict.summary), "the third agent was not told of the other's plan");
  narrate("   It was sent back with these words, and mended its work:");
  quote(told);

  narrate("7. main has all three changes and passes its gate. No worktree or branch is left.");
  quote(sandbox.git("diff", "--unified=0", start, "--", FILE).replace(/^.*?(?=@@)/s, ""));
  assert(redirect.isIn(sandbox.repo, 1), "main lacks the mended work");
  assert(await passes(sandbox.repo), "main fails its gate");
  assert.equal(sandbox.git("branch"), "* main\n");
}

function launch(agent, ...flags) {
  const { branch, summary, model } = agent;
  const wrap = ["tether", "wrap", "-w", branch, ...flags, "claude", "-p"];
  quote(`$ ${wrap.join(" ")} "${summary}" --permission-mode acceptEdits`);
  const run = sandbox.start([...wrap, summary, "--permission-mode", "acceptEdits"], {
    env: { ANTHROPIC_BASE_URL: model.url },
  });
  runs.push(run);
  return Object.assign(agent, { run, quoted: 0 });
}

/** Waits until the agent has made its edit. */
async function work(agent) {
  await Promise.race([agent.finishing.reached, agent.run.ended]);
  quoteNews(agent);
  assert(agent.isIn(agent.worktree), `the agent on ${agent.branch} did not make its edit`);
}

async function finish(agent) {
  agent.finishing.open();
  const { code } = await agent.run.ended;
  quoteNews(agent);
  assert.equal(code, 0, `the agent on ${agent.branch} exited with ${code}`);
}

/** Shows what tether has said in the agent's terminal since the last look. */
function quoteNews(agent) {
  const news = agent.run.stderr.slice(agent.quoted);
  agent.quoted += news.length;
  if (news) quote(news);
}

async function passes(cwd) {
  return (await sandbox.start(GATE.split(" "), { cwd }).ended).code === 0;
}
