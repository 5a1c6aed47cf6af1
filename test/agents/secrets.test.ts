// Secrets go into real sessions by every way in, and come out by none.
import { expect, test } from "vitest";
import { searchTerms } from "../../src/memory/recall/search-terms.ts";
import { newSandbox, startClaude } from "../support/acting.ts";
import { act, query, scriptModel } from "../support/harness.ts";
import { stateFiles } from "../support/remembered.ts";
import { bash, call, planInWords, say, statePlan, wordsKept } from "../support/scripted-model.mjs";
import { startProvider } from "../support/scripted-synthesis.ts";
import { fillIn, madeUpSecrets } from "../support/secrets.ts";

const HARMLESS = [
  "9fceb02d0ae598e95dc970b74767f19372d61af8",
  "3f2a9c1e-7b4d-4e8a-9c1f-2d6b8e0a5c47",
  "const token = await readToken(request);",
];
const WAYS = ["prompt", "plan", "command", "output", "file", "gate", "reply"];
/** Part of a secret is a leak too. */
const PIECE = 12;

/** The Redaction row of the field's faults: nested JSON, escaped quotes, a PEM block and a database URL. */
function awkwardSecrets(seed) {
  const [begin, end] = ["BEGIN", "END"].map((word) => `-----${word} RSA PRIVATE KEY-----`);
  return [
    JSON.stringify({ a: { b: JSON.stringify({ password: 'x"‹a16›' }) } }),
    `${begin}\n‹b64›\n‹b40›\n${end}`,
    JSON.stringify({ private_key: `${begin}\n‹b64›\n${end}\n` }),
    JSON.stringify({ db: [{ url: "postgres://app:‹a16›@db.example/app" }] }),
  ].map((template) => fillIn(template, seed));
}

/** Each way in has every kind, with values of its own, so that a leak says where it came from. */
function plant(agent) {
  const ways = WAYS.map((way) => {
    const seed = `${agent} ${way}`;
    return [way, [...madeUpSecrets(seed), ...awkwardSecrets(seed)].map((each) => ({ ...each, seed }))];
  });
  const texts = ways.map(([way, planted]) => [way, planted.map(({ text }) => text)]);
  const whole = texts.map(([way, lines]) => [
    way,
    [`The ${way} of ${agent}:`, ...HARMLESS, ...lines].join("\n"),
  ]);
  return {
    ...Object.fromEntries(whole),
    steps: [...HARMLESS, ...Object.fromEntries(texts).plan],
    all: ways.flatMap(([, planted]) => planted),
  };
}

/** As it was written, in lower case, and cut up as the search index would keep it. */
function leaksIn(text, planted) {
  const lower = text.toLowerCase();
  const isThere = (secret) => {
    const pieces = [secret, searchTerms(secret).join(" ")].flatMap((form) => {
      const length = form.includes(" ") ? 2 * PIECE : PIECE;
      return [form.slice(0, length), form.slice(-length)];
    });
    return pieces.some((piece) => lower.includes(piece.toLowerCase()));
  };
  return planted
    .filter(({ secret }) => isThere(secret))
    .map(({ seed, text }) => `${seed}: ${text.slice(0, 50)}`);
}

test("no secret reaches the state folder, a synthesis request or an export", {
  timeout: 240_000,
}, async () => {
  const [claude, harness] = [plant("claude"), plant("harness")];
  const files = Object.entries({ claude, harness }).flatMap(([name, { output, gate }]) => [
    [`${name}-output.txt`, output],
    [`${name}-gate.txt`, gate],
  ]);
  const sandbox = newSandbox({ files: Object.fromEntries(files) });
  const provider = await startProvider(sandbox);
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, provider.config);
  const plan = ({ steps }, file) => ({ summary: `Write ${file} for ${steps[3]}`, steps, changes: [file] });
  const echo = ({ command }) => `cat <<'END'\n${command}\nEND`;
  const gate = (name) => ["--verify", `cat ${name}-gate.txt; false`];

  const agent = await sandbox.model([
    [
      statePlan(plan(claude, "a.txt")),
      call("Write", { file_path: sandbox.path("a.txt"), content: claude.file }),
    ],
    [bash(echo(claude))],
    [bash("cat claude-output.txt; false")],
    [call("Read", { file_path: sandbox.path("claude-output.txt") })],
    ...Array(8).fill([say(claude.reply)]),
  ]);
  const wrapped = startClaude(sandbox, agent, { prompt: claude.prompt, flags: gate("claude") });
  expect((await wrapped.ended).code).toBe(3);

  const own = await scriptModel(sandbox, [
    [planInWords(plan(harness, "b.txt")), act("edit write b.txt", harness.file), wordsKept()],
    [act(`bash ${echo(harness)}`)],
    [act("bash cat harness-output.txt; false")],
    ...Array(8).fill([act("done", harness.reply)]),
  ]);
  expect((await sandbox.tether(["run", ...gate("harness"), harness.prompt])).code).not.toBe(0);
  expect([sandbox.read("a.txt"), sandbox.read("b.txt")?.trimEnd()]).toEqual([claude.file, harness.file]);

  const jobs = () => query(sandbox, "SELECT state FROM jobs").map(({ state }) => state);
  await expect.poll(jobs, { timeout: 60_000 }).toEqual(["done", "done"]);
  const exported = await sandbox.json(["mem", "export"]);
  expect(exported.memories.length).toBeGreaterThan(0);
  const kinds = "SELECT DISTINCT agent, type FROM events JOIN sessions ON sessions.id = session_id";
  expect(query(sandbox, `${kinds} WHERE type IN ('prompt', 'plan', 'tool', 'gate')`)).toHaveLength(8);

  // The agents themselves did get them, which also shows that a leak would be seen.
  const all = [...claude.all, ...harness.all];
  for (const model of [agent, own])
    expect(leaksIn(model.requests.at(-1).raw, all).length).toBeGreaterThan(4 * madeUpSecrets().length);

  const stored = stateFiles(sandbox);
  expect(Object.keys(stored)).toEqual(expect.arrayContaining(["tether.db", "tether.db-wal", "worker.log"]));
  const places = {
    ...stored,
    requests: provider.requests.map(({ raw }) => raw).join(),
    export: JSON.stringify(exported),
  };
  const leaks = Object.entries(places).flatMap(([place, text]) =>
    leaksIn(text, all).map((leak) => `${place} has ${leak}`),
  );
  expect(leaks).toEqual([]);
  for (const text of HARMLESS) {
    const having = Object.entries({ ...places, database: stored["tether.db"] + stored["tether.db-wal"] });
    expect(having.filter(([, held]) => held.includes(text)).map(([place]) => place)).toEqual(
      expect.arrayContaining(["database", "requests", "export"]),
    );
  }
});
