// Memory in tether's own agent, and `tether feedback` on what it was shown.
import { expect, test } from "vitest";
import { openDatabase } from "../../../src/store/database.ts";
import { act, latestSession, newHarness, query } from "../../support/harness.ts";

const NOTES = "<project-notes>";
const threads = (sandbox) =>
  query(sandbox, "SELECT record FROM threads ORDER BY rowid").map(({ record }) => JSON.parse(record));
const pin = (sandbox) => sandbox.tether(["mem", "pin", "cookie_name", "the session cookie is called sid"]);
const labels = (episodes) =>
  episodes.flatMap(({ shown }) =>
    shown.filter(({ kind }) => kind === "pin").map(({ effect, basis }) => `${effect} ${basis}`),
  );

test("a run gets notes before its goal, replays them when resumed, and goes on with the thread", async () => {
  const { sandbox, model, run } = await newHarness([
    act("edit write a.txt", "a"),
    act("done --ask Strict or lax?"),
    act("edit view a.txt"),
    act("bash echo b > b.txt"),
    act("done All done"),
  ]);
  sandbox.git("switch", "-qc", "cookies");
  await sandbox.tether(["wrap", "--plan", "Harden the cookies", "touch", "first.txt"]);
  await run("Continue");
  const { id } = await latestSession(sandbox);
  await pin(sandbox);
  await sandbox.tether(["send", id, "Strict, for the session cookie name"]);
  await sandbox.tether(["wait", id]);

  const [first, , resumed] = model.requests.map(({ body }) => body.messages);
  expect(JSON.stringify(first.slice(1))).toMatch(
    /<project-notes>.*Harden the cookies.*<\/project-notes>.*Continue/,
  );
  expect(resumed.slice(0, first.length)).toEqual(first);
  expect(JSON.stringify(resumed).split(NOTES)).toHaveLength(2);
  expect(threads(sandbox)).toMatchObject([
    {
      objective: "Harden the cookies",
      approach: "Harden the cookies",
      requirements: [],
      decisions: [{ text: "Strict or lax? The user: Strict, for the session cookie name" }],
      files: ["first.txt", "a.txt", "b.txt"],
    },
  ]);
  expect(await sandbox.json(["feedback", id])).toMatchObject([{ prompt: "Continue", outcome: "completed" }]);
  const events = query(sandbox, "SELECT body FROM events WHERE session_id = ? ORDER BY seq", id);
  expect(events.map(({ body }) => JSON.parse(body))).toMatchObject([
    { type: "prompt", text: "Continue" },
    { type: "plan" },
    { type: "tool", modified: ["a.txt"] },
    { type: "reply", text: "Strict or lax?" },
    { type: "prompt" },
    { type: "tool", read: ["a.txt"] },
    { type: "tool", shell: "echo b > b.txt", modified: ["b.txt"] },
    { type: "reply", text: "All done" },
  ]);
  expect(query(sandbox, "SELECT * FROM notes WHERE instr(text, ?)", NOTES)).toEqual([]);
});

test("a pipeline has one thread, which only its first stage is told of", async () => {
  const { sandbox, model } = await newHarness([act("done"), act("edit write a.txt", "a"), act("done")]);
  sandbox.git("switch", "-qc", "cookies");
  await sandbox.tether(["wrap", "--plan", "Paint the fence", "touch", "first.txt"]);
  await pin(sandbox);
  const file = sandbox.write(
    `${sandbox.root}/pipeline.yaml`,
    "name: tidy\nstages:\n  - {id: look, goal: Look at the fence}\n  - {id: mend, goal: Mend the session cookie name}\n",
  );
  expect(await sandbox.tether(["pipeline", file, "Tidy up"])).toMatchObject({ code: 0 });
  expect(model.requests[0].raw).toContain("<project-notes>");
  const notes = model.requests[1].body.messages[1].content.split("</project-notes>")[0];
  expect(notes).toContain("called sid");
  expect(notes).not.toContain("Paint the fence");
  const [, own, ...others] = threads(sandbox);
  expect(others).toEqual([]);
  expect(own).toMatchObject({ state: "active", files: ["a.txt"] });
  const { id } = await latestSession(sandbox);
  expect(await sandbox.json(["feedback", id])).toMatchObject([{ thread: own.id }, { thread: own.id }]);
});

test("evidence labels what was shown, and the user's word outlasts it", async () => {
  const edit = (name) => act(`edit write ${name}`, name);
  const done = act("done");
  const { sandbox, run } = await newHarness([
    edit("a"),
    done,
    edit("b"),
    done,
    done,
    done,
    act("done --ask Sure?"),
    edit("c"),
    done,
  ]);
  await pin(sandbox);
  await run("--verify", "true", "Check the session cookie name");
  await run("--verify", "false", "Check the session cookie name");
  await run("--verify", "true", "Check the session cookie name");
  const { id } = await latestSession(sandbox);
  expect(labels(await sandbox.json(["feedback", "cookie_name"]))).toEqual([
    "helped evidence",
    "hurt evidence",
    "unknown null",
  ]);

  await sandbox.tether(["feedback", id.slice(0, 8), "hurt"]);
  await sandbox.tether(["send", id, "Yes"]);
  await sandbox.tether(["wait", id]);
  const [last, , oldest] = await sandbox.json(["feedback"]);
  expect(last.outcome).toBe("completed");
  expect(labels([last])).toEqual(["hurt feedback"]);
  expect(labels(await sandbox.json(["feedback", oldest.id, "unknown"]))).toEqual(["unknown feedback"]);
  expect((await sandbox.tether(["feedback"])).stdout).toMatch(
    /hurt \(feedback\) +pin cookie_name .*called sid/,
  );

  for (const [args, error] of [
    [["feedback", "nothing", "hurt"], "no episode or session"],
    [["feedback", "", "hurt"], "no episode or session"],
    [["feedback", id, "great"], "helped, hurt, unknown"],
    [["wrap", "--plan", "Praise it", "tether", "feedback", id, "helped"], "the user's decision"],
  ])
    expect(await sandbox.tether(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(error) });
  expect(labels(await sandbox.json(["feedback", "cookie_name", "helped"]))).toEqual(
    Array(3).fill("helped feedback"),
  );
});

test("a run goes on when memory can be neither read nor written", async () => {
  const { sandbox, run } = await newHarness([act("edit write a.txt", "a"), act("done Fine")]);
  await pin(sandbox);
  const database = openDatabase(sandbox.path(".tether/tether.db"));
  database.exec("DROP TABLE shown");
  for (const table of ["events", "episodes", "threads", "jobs"])
    database.exec(
      `CREATE TRIGGER no_${table} BEFORE INSERT ON ${table} BEGIN SELECT raise(ABORT, 'no'); END`,
    );
  database.close();
  const { code, stderr } = await run("Check the session cookie name");
  expect(code, stderr).toBe(0);
  expect(sandbox.read(".git/tether/logs/shim.log")).toContain("dropped a part of the memory");
});

test("failed work is found behind a finished task, and finishing it mends its thread", async () => {
  const { sandbox, run } = await newHarness([
    act("edit write bill.txt", "euros"),
    ...Array(3).fill(act("done")),
    act("edit write typo.txt", "the"),
    act("done"),
    act("bash echo cents >> bill.txt"),
    act("done"),
  ]);
  sandbox.git("switch", "-qc", "billing");
  const gate = ["--verify", "grep cents bill.txt"];
  expect(await run(...gate, "Bill invoices in euros and round totals to cents")).toMatchObject({ code: 3 });
  expect(await run("Fix the typo in the README")).toMatchObject({ code: 0 });
  for (const words of [["continue"], ["finish", "the", "euro", "rounding"]])
    expect((await sandbox.tether(["context", ...words])).stdout).toContain("objective: Bill invoices");
  expect(await run(...gate, "Finish the rounding")).toMatchObject({ code: 0 });
  expect(threads(sandbox)).toMatchObject([
    { requirements: ["Finish the rounding"], failures: [{ resolvedAt: expect.any(Number) }] },
    { objective: "Fix the typo in the README" },
  ]);
});
