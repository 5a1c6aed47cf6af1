import fs from "node:fs";
import { expect, test } from "vitest";
import { loadSqlite } from "../../../src/store/sqlite.ts";
import { act, events, newHarness } from "../../support/harness.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { httpError, say, think } from "../../support/scripted-model.mjs";

/** Gives the sandbox the database of 0.1.0, in which a run waits for an answer. Returns the run's id. */
function storeReleasedRun(sandbox) {
  const dump = fs.readFileSync(`${PROJECT}/fixtures/database/format-4.sql`, "utf8");
  fs.mkdirSync(sandbox.path(".git/tether"), { recursive: true, mode: 0o700 });
  const database = new (loadSqlite())(sandbox.path(".git/tether/tether.db")).unsafeMode(true);
  database.exec(dump.replace(/\/tmp\/tether-test-\w+\/repo/g, sandbox.repo));
  const echo = { openai: { reasoning: { reasoning_content: "Stored thought" }, callExtras: [null] } };
  const { id } = database.prepare("SELECT id FROM sessions WHERE kind = 'run'").get();
  database
    .prepare(
      "UPDATE turns SET replay = json_set(replay, '$.echo', json(?)) WHERE session_id = ? AND step = 1",
    )
    .run(JSON.stringify(echo), id);
  database.close();
  return id;
}

test("a run that 0.1.0 stored goes on with its model, and then with one provider after another", async () => {
  const asks = (name) => [think(`Thought of ${name}`), act(`done --ask From ${name}?`)];
  const { sandbox, model } = await newHarness([
    [httpError(400, "Unexpected role 'user' after role 'tool'")],
    ...["chat", "anthropic", "google", "responses", "ollama", "anthropic"].map(asks),
  ]);
  const id = storeReleasedRun(sandbox);
  const send = async (...flags) => (await sandbox.tether(["send", id, ...flags, "Go on"])).stdout;

  expect(await send()).toContain("From chat?");
  expect(await send("--model", "anthropic/scripted")).toContain("From anthropic?");
  expect(await send("--model", "google/gemini-3-pro")).toContain("From google?");
  sandbox.env.OPENAI_BASE_URL += "/responses";
  expect(await send("--model", "openai/gpt-5.6")).toContain("From responses?");
  expect(await send("--model", "ollama/scripted")).toContain("From ollama?");
  expect(await send("--model", "anthropic/scripted")).toContain("From anthropic?");

  const requests = model.requests.slice(1);
  for (const { raw } of requests) expect(raw).toMatch(/Describe the store.*class Store \{\}.*Go on/);
  expect(requests[0].body.messages.slice(-3).map(({ role }) => role)).toEqual(["tool", "assistant", "user"]);
  expect(requests.map(({ raw }) => raw.match(/Stored thought|Thought of \w+/g))).toEqual([
    ["Stored thought"],
    ...Array(4).fill(null),
    ["Thought of anthropic"],
  ]);
});

test("a model is told of a call that its server could not parse, and one written as text runs in the sandbox", async () => {
  const written = (cmd) => [
    say(`<tool_call>\n${JSON.stringify({ name: "act", arguments: { cmd } })}\n</tool_call>`),
  ];
  const { sandbox, model, run } = await newHarness([
    [httpError(500, "XML syntax error on line 3: unexpected EOF")],
    written("bash echo tried; touch made"),
    written("done Looked"),
  ]);

  const result = await run("--model", "ollama/scripted", "--sandbox", "read-only", "Look around");

  expect(result).toMatchObject({ code: 0, stdout: "Looked\n" });
  expect(model.requests[1].news).toContain(
    "could not be parsed, and was not run: XML syntax error on line 3",
  );
  expect(model.requests[2].news).toMatch(/tried.*Read-only file system/s);
  expect(events(sandbox)).toEqual(["syntax_error", "tool_error", "completed"]);
  expect(sandbox.read("made")).toBeUndefined();
});

test("the providers are compiled apart from the commands", () => {
  const bundles = fs.readdirSync(`${PROJECT}/dist`).filter((file) => file.endsWith(".cjs"));
  const hasProviders = (file) => fs.readFileSync(`${PROJECT}/dist/${file}`).includes("ai-sdk/provider-utils");

  expect(bundles.filter(hasProviders)).toEqual(["sdk.cjs"]);
});
