import { existsSync, readFileSync } from "node:fs";
import { encode } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { act, events, latestSession, newHarness, query, scriptModel } from "../../support/harness.ts";
import {
  call,
  cutOff,
  dropped,
  httpError,
  rawCall,
  say,
  think,
  tokens,
} from "../../support/scripted-model.mjs";

const PROVIDERS = ["openai/scripted", "anthropic/scripted", "ollama/scripted"];

describe.each(PROVIDERS)("with %s", (name) => {
  test("every kind of step is recorded with its tokens and reasoning, through faults of the API", async () => {
    const { sandbox, model, run } = await newHarness([
      [httpError(429)],
      [think("The user wants a file."), say("Let me think."), tokens(100, 7)],
      [say("This reply never ends."), act("bash touch lost"), dropped()],
      [act('edit view "src'), tokens(120, 5)],
      [act("bash echo out; echo err >&2; exit 4"), tokens(140, 5)],
      [act("bash cat > a.txt", "text\n"), act("bash cat a.txt"), tokens(160, 9)],
      [act("done Wrote it"), tokens(180, 3)],
    ]);
    expect(await run("--model", name, "Write a file")).toMatchObject({ code: 0, stdout: "Wrote it\n" });
    expect(
      query(sandbox, "SELECT step, event_type, tool_cmd, input_tokens, output_tokens FROM turns").map(
        Object.values,
      ),
    ).toEqual([
      [1, "nudge", null, 100, 7],
      [2, "syntax_error", 'edit view "src', 120, 5],
      [3, "tool_error", "bash echo out; echo err >&2; exit 4", 140, 5],
      [4, "ok", "bash cat > a.txt", 160, 9],
      [5, "ok", "bash cat a.txt", 0, 0],
      [6, "completed", "done Wrote it", 180, 3],
    ]);
    expect(model.heard()).toMatch(
      /took no action.*not closed\. Usage:\nedit .*out\nerr\n\[exit code 4\]\n\(no output\)\ntext/s,
    );
    expect(sandbox.read("lost")).toBeUndefined();

    const { id, tokens: spent } = await latestSession(sandbox);
    expect(spent).toEqual({ input: 700, output: 29 });
    expect((await sandbox.tether(["read", id])).stdout).not.toContain("The user wants");
    expect((await sandbox.tether(["read", id, "--thinking"])).stdout).toContain(
      "thinks: The user wants a file.",
    );
  });

  test("the first request is the same bytes with and without gates and unrelated pins", async () => {
    const { sandbox, model, run } = await newHarness([act("done"), act("done")]);
    await run("--model", name, "Tidy the readme");
    await sandbox.tether(["mem", "pin", "deploy_host", "staging is in Frankfurt"]);
    await run("--model", name, "--verify", "true", "--verify", "test -d src", "Tidy the readme");
    expect(model.requests).toHaveLength(2);
    expect(model.requests[1].raw).toBe(model.requests[0].raw);
  });
});

test("the framing is under 150 tokens with the tool's schema, and each command adds one line", async () => {
  const { model, run } = await newHarness([act("done"), act("done")]);
  await run("--tools", "done", "Say nothing");
  await run("--tools", "bash,edit,mem,agent", "Say nothing");
  const [bare, full] = model.requests.map(({ body }) => body);
  expect(bare.tools.map((tool) => tool.function.name)).toEqual(["act"]);
  expect(encode(bare.messages[0].content + JSON.stringify(bare.tools)).length).toBeLessThan(150);

  const added = full.messages[0].content
    .split("\n")
    .filter((line) => !bare.messages[0].content.includes(line));
  expect(added.map((line) => line.split(" ")[0])).toEqual(["bash", "edit", "mem", "agent"]);
  expect(Math.max(...added.map((line) => encode(line).length))).toBeLessThan(30);
});

test("subagents, hosts and a schema each add one line to the framing, and a budget or a result file nothing", async () => {
  const { sandbox, model, run } = await newHarness(Array(3).fill(act("done", "{}")));
  sandbox.write("any.json", "{}");
  const base = ["--tools", "bash,agent", "Say nothing"];
  await run(...base);
  await run("--max-tokens", "9000", "--result-file", "out.txt", ...base);
  await run("--subagents", "2", "--web-allow", "docs.test", "--output-schema", "any.json", ...base);
  const [plain, limited, full] = model.requests;
  expect(limited.raw).toBe(plain.raw);
  expect(plain.raw).not.toMatch(/spawn|subagent|fetch|JSON/);

  const [before, after] = [plain, full].map(({ body }) => body.messages[0].content.split("\n"));
  const added = after.filter((line) => !before.includes(line));
  expect(added.map((line) => line.split(" ", 2).join(" "))).toEqual([
    "agent spawn",
    "web fetch",
    "Give done",
  ]);
  expect(Math.max(...added.map((line) => encode(line).length))).toBeLessThan(50);
});

test("a command repeated while its output changes is no stall, and done on the last step is success", async () => {
  const again = act("bash echo x >> count; wc -l < count");
  const { sandbox, run } = await newHarness([again, again, again, again, again, act("done")]);
  expect(await run("--max-steps", "6", "Count")).toMatchObject({ code: 0 });
  expect(events(sandbox)).toEqual(["ok", "ok", "ok", "ok", "ok", "completed"]);
});

test("a cycle with unchanged results is a stall, and stalls that persist end the session", async () => {
  const cycle = [act("bash ls src"), act("edit view src/store.js")];
  const { sandbox, model, run } = await newHarness([...cycle, ...cycle, ...cycle, ...cycle, ...cycle]);
  expect(await run("Look around")).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("repeated themselves"),
  });
  expect(events(sandbox)).toEqual(["ok", "ok", "ok", ...Array(4).fill("loop_stall")]);
  expect(model.requests[4].news).toMatch(/SessionStore.*done this before/s);
});

test("a model that never acts is not asked for ever", async () => {
  const { sandbox, run } = await newHarness([]);
  expect(await run("Do it")).toMatchObject({ code: 5 });
  expect(events(sandbox)).toEqual(Array(4).fill("nudge"));
});

test("a session stops at its step limit, and a message lets it go on", async () => {
  const { sandbox, model, run } = await newHarness([
    act("bash echo 1"),
    [act("bash echo 2"), act("bash touch late")],
    act("done"),
  ]);
  expect(await run("--max-steps", "2", "Count")).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("limit of 2 steps"),
  });
  expect(model.requests).toHaveLength(2);
  expect(sandbox.read("late")).toBeUndefined();
  expect(await sandbox.tether(["send", (await latestSession(sandbox)).id])).toMatchObject({ code: 0 });
});

test("an action that cannot be understood gets its usage, and nothing after it in the reply runs", async () => {
  const { sandbox, model, run } = await newHarness([
    [act("ls -la"), act("done")],
    rawCall("act", "{'cmd': 'bash ls'}"),
    call("bash", { command: "ls" }),
    act("mem search cats"),
    act("bash echo 'open"),
    [rawCall("act", '{"cmd": "edit write a", "stdin": "ab'), cutOff()],
    act("done --ask"),
    act("done It's finished"),
  ]);
  expect(await run("--tools", "bash,edit", "Look")).toMatchObject({ code: 0, stdout: "It's finished\n" });
  expect(events(sandbox)).toEqual([...Array(7).fill("syntax_error"), "completed"]);
  expect(model.requests.slice(1).map(({ news }) => news.split("\n")[0])).toEqual([
    'Error: there is no command "ls". Usage:',
    'Error: the arguments must be JSON like {"cmd": "...", "stdin": "..."}. Usage:',
    'Error: the only tool is act, with {"cmd": "...", "stdin": "..."}. Usage:',
    'Error: there is no command "mem". Usage:',
    "Error: a ' is not closed. Usage:",
    "Error: your reply was too long and was cut off. Write less at a time. Usage:",
    "Error: there is no question. Usage:",
  ]);
  expect(model.requests[1].news).toMatch(/\nbash COMMAND.*\ndone .*were not run\.$/s);
});

test("words that only speak of the content never replace a file, and an option never ends a session", async () => {
  const sloppy = ["stdin", "--help", "<stdin>", "(text on stdin)", "/dev/stdin", "TEXT"];
  const { sandbox, run } = await newHarness([
    ...sloppy.map((words) => act(`edit write src/auth.js ${words}`)),
    act("done --help"),
    act("done"),
  ]);
  await run("Rewrite it");
  expect(events(sandbox)).toEqual([...Array(7).fill("syntax_error"), "completed"]);
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("a shell command runs as the model meant it, however it is spelled", async () => {
  const spellings = [
    ["bash echo $((1 + 1)) | tr 2 b", undefined, "b"],
    ["bash 'echo \"a  b\"'", undefined, "a  b"],
    ["bash -c 'echo c'", undefined, "c"],
    ["bash", "cat <<END\nit's here\nEND", "it's here"],
    ["bash echo d # don't worry", undefined, "d"],
    ["bash build.sh e", undefined, "built e"],
    ["bash tr a-z A-Z", "f", "F"],
  ];
  const { model, run } = await newHarness(
    [...spellings.map(([cmd, stdin]) => act(cmd, stdin)), act("done")],
    {
      files: { "build.sh": "echo built $1\n" },
    },
  );
  await run("--sandbox", "read-only", "Try it");
  expect(model.requests.slice(1).map(({ news }) => news)).toEqual(spellings.map(([, , output]) => output));
});

test("long output is cut in the middle, and old outputs fold while the goal and pins stay", async () => {
  const steps = Array.from({ length: 8 }, (_, index) => act(`bash seq ${index}00000 ${index}99999`));
  const { sandbox, model, run } = await newHarness([act("mem pin colour teal"), ...steps, act("done")]);
  sandbox.write(
    `${sandbox.home}/.config/tether/config.yaml`,
    "endpoints:\n  openai: {context_tokens: 8000}\n",
  );
  expect(await run("Count a lot")).toMatchObject({ code: 0 });
  expect(model.requests[2].news).toMatch(/^0+\n.*characters cut.*\n0?99999$/s);
  expect(model.requests[2].raw).not.toContain("You pinned");

  const last = model.requests.at(-1);
  expect(last.raw).toMatch(/Count a lot.*You pinned colour: teal.*\[folded: \d+ lines\] 100000.*799999/s);
  for (const { raw } of model.requests) expect(Buffer.byteLength(raw) * 0.3).toBeLessThan(8000);
  expect(query(sandbox, "SELECT output FROM turns WHERE step = 3")[0].output).toContain("199999");
});

test("a prompt that the model says is too long is folded and sent again", async () => {
  const tooLong = httpError(400, "This model's maximum context length is 4096 tokens.");
  const { model, run } = await newHarness([
    act("bash seq 2000"),
    act("bash echo last"),
    tooLong,
    act("done"),
  ]);
  expect(await run("Count")).toMatchObject({ code: 0 });
  expect(model.requests[3].raw.length).toBeLessThan(model.requests[2].raw.length / 2);
});

test("an auth error fails at once and says what to set, and the session can then be resumed", async () => {
  const { sandbox, model, run } = await newHarness([httpError(401), act("done")]);
  expect(await run("Do it")).toMatchObject({ code: 5, stderr: expect.stringContaining("OPENAI_API_KEY") });
  expect(model.requests).toHaveLength(1);
  expect(await sandbox.tether(["send", (await latestSession(sandbox)).id])).toMatchObject({ code: 0 });
});

test("project pins, results and outputs reach later sessions, and session pins do not", async () => {
  const { sandbox, run } = await newHarness([
    act("mem pin --project test_cmd 'npm run unit'"),
    act("mem pin scratch walrus"),
    act("bash echo the port is 8443"),
    act("done The cache is write-through"),
  ]);
  await run("Look around");
  const { id } = await latestSession(sandbox);
  const model = await scriptModel(sandbox, [
    ...["test command", "walrus", "port", "write-through cache"].map((words) =>
      act(`mem search --project ${words}`),
    ),
    act(`agent query ${id.slice(0, 8)} port`),
    act(`agent read ${id} 3`),
    act("agent read nobody"),
    act("done"),
  ]);
  await run("--tools", "mem,agent", "Remember");
  expect(model.requests.slice(1).map(({ news }) => news)).toEqual([
    expect.stringContaining("npm run unit"),
    "No matches.",
    expect.stringContaining("8443"),
    expect.stringContaining("The cache is write-through"),
    expect.stringMatching(/COMPLETED: Look around.*step 3.*8443/s),
    "bash echo the port is 8443\nthe port is 8443",
    expect.stringMatching(/no session "nobody".*Look around/s),
  ]);
});

test("a forgotten pin is in no run's stored notes, and was never indexed as an output", async () => {
  const { sandbox, model, run } = await newHarness([
    act("bash tether mem list"),
    act("done --ask More?"),
    act("done"),
  ]);
  await sandbox.tether(["mem", "pin", "deploy_host", "the zanzibar cluster"]);
  await run("--sandbox", "full-access", "Name the deploy host");
  expect([0, 1].map((index) => model.requests[index].news.includes("zanzibar"))).toEqual([true, true]);
  await sandbox.json(["mem", "forget", "deploy_host"]);
  expect(await sandbox.json(["mem", "search", "zanzibar"])).toEqual([]);
  expect(JSON.stringify(query(sandbox, "SELECT text FROM messages"))).not.toContain("zanzibar");
  expect(await sandbox.tether(["send", (await latestSession(sandbox)).id, "No"])).toMatchObject({ code: 0 });
});

test("the model sees a secret as it is, and nothing that is stored holds it", async () => {
  const secret = "ghp_".padEnd(40, "Zx81");
  const { sandbox, model, run } = await newHarness([
    [think(`It is ${secret}`), say(`Using ${secret}`), act(`bash echo ${secret}; cat`, secret)],
    act(`mem pin --project token ${secret}`),
    act(`done --ask Is ${secret} right?`),
    act(`done Used ${secret}`),
  ]);
  const id = (await run("--headless", `Sign in with ${secret}`)).stdout.trim();
  await sandbox.tether(["wait", id]);
  expect(await sandbox.tether(["send", id, `Yes, ${secret}`])).toMatchObject({ code: 0 });
  expect([0, 1, 3].map((index) => model.requests[index].news.includes(secret))).toEqual([true, true, true]);

  const stored = ["tether.db", "tether.db-wal", "logs/shim.log", "logs/master.log"]
    .map((name) => sandbox.path(`.git/tether/${name}`))
    .filter(existsSync)
    .map((path) => readFileSync(path, "latin1").toLowerCase())
    .join();
  expect(stored).toContain("sign in with [redacted");
  expect(stored).not.toContain("zx81zx81");
});

test("what a model writes cannot drive the user's terminal", async () => {
  const { sandbox, run } = await newHarness([
    [say("\x1b]0;x\x07"), act("bash echo \x1b[2J")],
    act("done \x1b[31mred\ttab"),
  ]);
  const { stdout, stderr } = await run("Goal \x1b[2J");
  const { id } = await latestSession(sandbox);
  const others = await Promise.all(
    [["read", id], ["list"], ["status", id]].map((args) => sandbox.tether(args)),
  );
  expect(stdout).toContain("red\ttab");
  expect([stdout, stderr, ...others.map((each) => each.stdout)].join()).not.toContain("\x1b");
});

test.each([
  [["--model", "gpt-5", "Do it"], /ollama\/NAME|openai\//],
  [["--tools", "bash,grep", "Do it"], /no tool "grep"/],
  [["--skill", "absent", "Do it"], /unknown skill "absent"/],
  [["--verify", " ", "Do it"], /gate is blank/],
  [["--max-steps", "0", "Do it"], /whole number/],
  [["--headless", " "], /goal is empty/],
])("run %j is a usage error, and starts nothing", async (args, message) => {
  const { sandbox, model, run } = await newHarness([]);
  expect(await run(...args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
  expect(model.requests).toEqual([]);
  expect(await sandbox.json(["list"])).toEqual([]);
});

test("the model is the flag's, then the skill's, then the variable's, then the config's", async () => {
  const files = {
    "skills/s.md": "---\nmodel: openai/skill\n---\nGo.\n",
    "tether.yaml": "model: openai/config\n",
  };
  const { sandbox, model, run } = await newHarness(Array(4).fill(act("done")), { files });
  await run("--model", "openai/flag", "--skill", "s", "Go");
  await run("--skill", "s", "Go");
  await run("Go");
  sandbox.env.TETHER_MODEL = "";
  await run("Go");
  expect(model.requests.map(({ body }) => body.model)).toEqual(["flag", "skill", "scripted", "config"]);
  sandbox.write("tether.yaml", "");
  expect(await run("Go")).toMatchObject({ code: 1, stderr: expect.stringContaining("TETHER_MODEL") });
});
