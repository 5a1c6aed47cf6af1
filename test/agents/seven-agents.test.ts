// Every agent on one repository at once, each with `-w --land`.
import { expect, test } from "vitest";
import { newSandbox, reaches } from "../support/acting.ts";
import { claude } from "../support/drivers/claude.ts";
import { codex } from "../support/drivers/codex.ts";
import { copilot } from "../support/drivers/copilot.ts";
import { gemini } from "../support/drivers/gemini.ts";
import { opencode } from "../support/drivers/opencode.ts";
import { pi } from "../support/drivers/pi.ts";
import { qwen } from "../support/drivers/qwen.ts";
import { gate, statePlan } from "../support/scripted-model.mjs";

/** The agents of a row all change one line of its file, and so would conflict. The rows are unrelated. */
const ROWS = { "auth.js": [claude, gemini, qwen], "store.js": [codex, pi, copilot], "mail.js": [opencode] };
const LINE = /return \[.*?\];/;
const source = (names) =>
  `exports.parts = function parts() {\n  return [${names.map((name) => `'${name}'`).join(", ")}];\n};\n`;
/** Every part that a file lists must have its own file. */
const CHECK = `for (const file of ${JSON.stringify(Object.keys(ROWS))})
  for (const part of require("./" + file).parts()) require("./parts/" + part + ".js");\n`;

test("agents that collide wait for each other, the rest do not, and all land", {
  timeout: 400_000,
}, async () => {
  const files = Object.fromEntries(Object.keys(ROWS).map((file) => [file, source([])]));
  const sandbox = newSandbox({ files: { ...files, "check.js": CHECK } });
  sandbox.setGitUser();

  // Each first agent is at work, and each other one is held, before any may finish.
  const rows = await Promise.all(Object.entries(ROWS).map((row) => startRow(sandbox, ...row)));
  await Promise.all(
    rows.map(async (row) => {
      for (const [index, agent] of row.entries()) {
        await agent.finishing.reached;
        for (const waiter of row.slice(index + 1)) {
          const holder = expect.objectContaining({ agent: agent.name });
          await reaches(sandbox, waiter.summary, {
            state: "held",
            conflicts: expect.arrayContaining([holder]),
          });
          expect(sandbox.read(waiter.path)).not.toContain(waiter.name);
        }
        agent.finishing.open();
        expect(await agent.quit(), agent.name).toMatchObject({
          code: 0,
          stderr: expect.stringContaining("landed on main"),
        });
      }
    }),
  );

  for (const [file, drivers] of Object.entries(ROWS))
    expect(sandbox.read(file)).toBe(source(drivers.map(({ name }) => name)));
  expect(await sandbox.start(["node", "check.js"]).ended).toMatchObject({ code: 0 });
  expect([sandbox.git("branch"), sandbox.git("status", "--porcelain")]).toEqual(["* main\n", ""]);
  for (const [first, ...waiters] of rows) {
    expect(first.shown()).not.toContain("held by");
    for (const { model } of [first, ...waiters])
      expect(model.heard()).not.toMatch(/<<<<<<<|GATE FAILED|could not be added/);
  }
});

async function startRow(sandbox, file, drivers) {
  const row = [];
  for (const driver of drivers) {
    const agent = await startAgent(sandbox, file, driver, row.length > 0);
    if (row.length > 0) await reaches(sandbox, agent.summary, "held");
    else await agent.finishing.reached;
    row.push(agent);
  }
  return row;
}

/** It adds its name to the line as it has just read it. If it `waits`, that edit is refused, and it reads again. */
async function startAgent(sandbox, file, driver, waits) {
  const { name } = driver;
  const [path, part] = [file, `parts/${name}.js`].map((each) => `${sandbox.repo}-${name}/${each}`);
  const summary = `List ${name} in ${file}`;
  const plan = statePlan({ summary, changes: [`${file}#parts`, `parts/${name}.js`] });
  const edit = ({ news }) => {
    const line = `  ${LINE.exec(news)[0]}`;
    return driver.edit(path, line, line.replace("];", `${line.includes("'") ? ", " : ""}'${name}'];`));
  };
  const finishing = gate();
  const model = await sandbox.model([
    [driver.read(path)],
    (request) => [plan, edit(request)],
    ...(waits ? [[driver.read(path)], edit] : []),
    [driver.write(part, "// A part.\n")],
    finishing.before(),
  ]);
  const flags = ["-w", name, "--land", "--verify", "node check.js"];
  return {
    ...(await driver.start("headless", sandbox, model, { flags })),
    name,
    path,
    summary,
    model,
    finishing,
  };
}
