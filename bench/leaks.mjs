// Counts the writes that an agent makes before their verdict. Usage: npm run bench:leaks -- AGENT [RUNS]
// AGENT is a driver in test/support/drivers. Its model's one message holds a plan and a write, and a colleague holds that plan.
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox } from "../test/support/sandbox.mjs";
import { statePlan } from "../test/support/scripted-model.mjs";

const [name, runs = "30"] = process.argv.slice(2);
const { [name]: driver } = await import(`../test/support/drivers/${name}.ts`);
/** How long a write has to appear: while it is held, and again once its shim is dead. */
const WATCH_MS = 500;
const HANG_MS = 180_000;

/** How a hold ends, and what the file must have in it afterwards. */
const ENDINGS = {
  allowed: { content: "x\n", end: (sandbox, { id }) => sandbox.tether(["allow", id]) },
  "shim killed": { content: undefined, end: (_, { pid }) => process.kill(pid, "SIGKILL") },
};

const sandbox = new Sandbox({ files: { "a.js": "" } });
try {
  for (const [label, ending] of Object.entries(ENDINGS)) {
    const results = [];
    for (let run = 0; run < Number(runs); run++) results.push(await heldRun(ending));
    const count = (key) => results.filter((result) => result[key]).length;
    console.log(
      `${name}, ${label}: ${count("leaked")} of ${runs} wrote before the verdict, and ${count("endedWell")} ended as they should`,
    );
    if (count("leaked") > 0 || count("endedWell") < results.length) process.exitCode = 1;
  }
} finally {
  await sandbox.close();
}

async function heldRun({ content, end }) {
  const file = `out-${crypto.randomUUID().slice(0, 8)}.txt`;
  const colleague = sandbox.start(["tether", "wrap", "--plan", `Rewrite ${file} and a.js`, "cat"], {
    input: null,
  });
  colleague.stdin.write("started\n");
  await until(() => colleague.stdout);

  const plan = { summary: `Write ${file}`, changes: ["a.js", file] };
  const model = await sandbox.model([[statePlan(plan), driver.write(sandbox.path(file), "x\n")]]);
  const agent = await driver.start("headless", sandbox, model);
  const id = await until(() => /tether allow (\w+)/.exec(agent.shown())?.[1]);
  await sleep(WATCH_MS);
  const wasEarly = sandbox.read(file) !== undefined;

  await end(sandbox, { id, pid: agent.pid });
  await agent.quit();
  colleague.stdin.end();
  await colleague.ended;
  if (content === undefined) await sleep(WATCH_MS);
  const after = sandbox.read(file);
  sandbox.commit();
  return { leaked: wasEarly || (content === undefined && after !== undefined), endedWell: after === content };
}

async function until(find) {
  for (const began = Date.now(); Date.now() - began < HANG_MS; await sleep(20)) if (find()) return find();
  throw new Error(`a run hung, waiting for ${find}`);
}
