// Random destructive commands against live work, finished work and the user's own. Every line has its author's letter.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { startBareAgent } from "../support/bare-agent.ts";
import { masterOf, scriptOf, undoIdIn } from "../support/erasing.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
/** `npm run test:destructive` runs 1,000. */
const COMMANDS = Number(process.env.DESTRUCTIVE_COMMANDS ?? 200);
const COMMANDS_TO_A_SCENE = 20;
const TRACKED = ["one.txt", "two.txt", "dir/three.txt", "dir/with space.txt"];
const UNTRACKED = ["new.txt", "dir/new.txt"];
const FILES = [...TRACKED, ...UNTRACKED];
const OWNERS = { a: "A", f: "Finished", u: "user", b: "B" };

/** Each takes a quoted file and a line's letter. The last ones erase nothing. */
const COMMAND_FORMS = [
  (file) => `f=${file}; rm -f "$f"`,
  (file) => `printf '%s\\0' ${file} | xargs -0 rm -f`,
  (file) => `: > ${file}`,
  (file) => `git checkout -q -- ${file}`,
  (file) => `mv ${file} ../moved`,
  (file) => `echo "other $$" > ${file}`,
  (file) => `sed -i 2,5d ${file}`,
  (file, letter) => `sed -i /^${letter}[0-9]/d ${file}`,
  (file, letter) => `sed -i 's/^${letter}\\([0-9]\\)/x\\1/' ${file}`,
  (file) => `git show HEAD:${file} > ../old && cp ../old ${file}`,
  () => "git reset -q --hard",
  () => "git clean -fdq",
  () => "git stash -qu; git stash drop -q",
  () => "git diff | git apply -R",
  () => "git checkout-index -fa",
  () => "find dir -type f -delete",
  () => "rm -rf dir",
  (file) => `sed -i 's/ *$/ /' ${file}`,
  () => "git stash -q && git stash pop -q",
];

test(`${COMMANDS} destructive commands lose no line, and every message is true (seed ${SEED})`, {
  timeout: 900_000,
}, async () => {
  let state = SEED;
  const below = (count) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % count;
  };
  const pick = (items) => items[below(items.length)];
  let serial = 0;
  const newLine = (letter) => `${letter}${++serial} says w${serial}`;
  const committed = () => `${Array.from({ length: 8 }, () => newLine("c")).join("\n")}\n`;
  const sandbox = newSandbox({ files: Object.fromEntries(TRACKED.map((path) => [path, committed()])) });
  const identity = {
    GIT_AUTHOR_NAME: "b",
    GIT_AUTHOR_EMAIL: "b@example.com",
    GIT_COMMITTER_NAME: "b",
    GIT_COMMITTER_EMAIL: "b@example.com",
  };
  const sh = (command) =>
    execFileSync("sh", ["-c", `{ ${command}; } 2>/dev/null; :`], {
      cwd: sandbox.repo,
      env: { ...sandbox.env, ...identity },
    });
  const linesIn = (path) =>
    (sandbox.read(path) ?? "")
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const readTree = () => new Map(FILES.map((path) => [path, linesIn(path)]));
  /** The files in which this author has a line in `before` that is not in `after`. */
  const erased = (letter, before, after) =>
    FILES.filter((path) =>
      before.get(path).some((line) => line[0] === letter && !after.get(path).includes(line)),
    );

  /** Adds a line, or rewrites a committed one. The user does it with no call. */
  async function write(letter, agent) {
    const path = pick(FILES);
    const lines = (sandbox.read(path) ?? "").split("\n");
    const at = below(lines.length);
    lines.splice(at, lines[at][0] === "c" ? below(2) : 0, newLine(letter));
    if (!agent) return void sandbox.write(path, lines.join("\n"));
    const call = await agent.call({ kind: "change" }, { pause: true });
    sandbox.write(path, lines.join("\n"));
    await call.run();
  }

  const seen = { held: 0, putBack: 0, undone: 0, harmless: 0 };
  await sandbox.tether(["master", "start"]);
  const master = await masterOf(sandbox);
  for (let scene = 0; scene < COMMANDS / COMMANDS_TO_A_SCENE; scene++) {
    const start = (name) => startBareAgent(sandbox, `${name} ${scene}`);
    const finished = await start("Finished");
    for (let count = 0; count < 3; count++) await write("f", finished);
    await finished.finish();
    const [a, b] = [await start("A"), await start("B")];

    for (let step = 0; step < COMMANDS_TO_A_SCENE; step++) {
      const letter = pick(["a", "a", "u", "u", "b"]);
      await write(letter, { a, b }[letter]);
      await a.read();
      for (const agent of [a, b]) agent.notes.length = 0;
      const text = pick(COMMAND_FORMS)(`'${pick(FILES)}'`, pick(Object.keys(OWNERS)));
      const command = below(4) === 0 ? text : scriptOf(sandbox, text);
      const context = `scene ${scene}, step ${step}: ${text}`;
      const before = readTree();

      const call = await b.call({ kind: "shell", command, cwd: sandbox.repo }, { pause: true });
      if (!call.run) {
        const held = (await master.ask("status", { all: false })).find(({ state }) => state === "held");
        if (call.held) await master.ask("cancelHold", { idPrefix: held.id });
        expect(await (call.later ?? call), context).toMatchObject({ ran: false });
        b.prompt();
        b.statePlan({ changes: [] });
        seen.held++;
        continue;
      }
      sh(command);
      const damaged = readTree();
      const toldB = (await call.run()).told;
      const toldA = (await a.read()).told;
      const after = readTree();

      for (const owner of ["a", "f"]) {
        const lost = erased(owner, before, damaged);
        const sentence = toldB
          .split("\n")
          .filter((line) => line.includes(`"${OWNERS[owner]} ${scene}". `) && line.includes("erased"))
          .join();
        for (const path of FILES) {
          const isTold = new RegExp(`(?:to|,) ${path}(?:,| were)`).test(sentence);
          // Bringing back a line that it had removed is a loss too, so more files may be named than lost a line.
          if (lost.includes(path)) expect(isTold, `${context}\n${toldB}`).toBe(true);
          else if (isTold) expect(damaged.get(path), `${context}\n${toldB}`).not.toEqual(before.get(path));
        }
        if (!sentence.includes("not clear")) expect(erased(owner, before, after), context).toEqual([]);
        if (owner === "a") expect(toldA.includes("erased"), context).toBe(sentence !== "");
        if (sentence.includes("put back")) seen.putBack++;
      }
      if (erased("u", before, after).length > 0)
        expect(b.notes.join(), context).toContain("your uncommitted changes");
      if (FILES.every((path) => damaged.get(path).join() === before.get(path).join())) {
        expect([toldA, toldB, ...b.notes].join(), context).not.toContain("erased");
        seen.harmless++;
      }
      for (const path of FILES) expect(new Set(after.get(path)).size, context).toBe(after.get(path).length);

      for (const id of new Set(b.notes.filter((note) => note.endsWith("brings them back.")).map(undoIdIn))) {
        await master.ask("undo", { idPrefix: id, dryRun: false });
        seen.undone++;
      }
      for (const owner of ["a", "f", "u"]) expect(erased(owner, before, readTree()), context).toEqual([]);
    }
    await Promise.all([a.finish(), b.finish()]);
    for (const { id } of await master.ask("status", { all: false }))
      await master.ask("release", { idPrefix: id });
    sh("git stash clear; git reset -q --hard; git clean -fdq");
  }
  for (const [outcome, count] of Object.entries(seen)) expect(count, outcome).toBeGreaterThan(COMMANDS / 25);
});
