import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { EventStore } from "../../../../src/memory/sqlite/event-store.ts";
import { openRecall, refs, whyNot } from "../../../support/recall.ts";

const INVOICES = "Fix the rounding of invoice totals";
const CENTS = ["Invoice totals", "Rounding is done once, in cents."];
const FILES = ["src/a b.js", "src/é.js"];

async function withMemory(more = {}) {
  const recall = await openRecall({ files: Object.fromEntries(FILES.map((file) => [file, "one\ntwo\n"])) });
  const commit = recall.sandbox.git("rev-parse", "HEAD").trim();
  recall.remember("cents", ...CENTS, { files: FILES, commit, ...more });
  const flag = async () => /\[(.*)\]$/.exec((await recall.ask(INVOICES)).items[0].text)?.[1];
  return { ...recall, flag };
}

test("a note is flagged when a file changes or goes, and dropped when all have gone", async () => {
  const { sandbox, flag, ask } = await withMemory();
  const [{ text }] = (await ask(INVOICES)).items;
  sandbox.write(FILES[0], "one\r\ntwo\r\n");
  expect(await flag()).toBeUndefined();
  sandbox.write(FILES[0], "three\n");
  expect(await flag()).toBe("may be stale; changed since: src/a b.js");
  expect(refs(await ask(INVOICES, { alreadyShown: new Set([`memory cents ${text}`]) }))).toEqual([]);
  sandbox.commit();
  fs.rmSync(sandbox.path(FILES[1]));
  expect(await flag()).toBe("may be stale; gone: src/é.js; changed since: src/a b.js");
  fs.rmSync(sandbox.path("src"), { recursive: true });
  sandbox.write("src", "now a file");
  const context = await ask(INVOICES);
  expect(context.text).toBe("");
  expect(whyNot(context, "cents")).toContain("files are gone");
});

test.each([null, "0123456789abcdef0123456789abcdef01234567", "--help"])(
  "with the commit %s, which git does not have, files are only looked for",
  async (commit) => {
    const { sandbox, flag } = await withMemory({ commit });
    sandbox.write(FILES[0], "three\n");
    expect(await flag()).toBeUndefined();
  },
);

test("a summary is about the files that its session changed, and a thread about its own", async () => {
  const { sandbox, database, summary, thread, ask } = await openRecall({ files: { "bill.js": "" } });
  summary("s1", INVOICES, "Used banker's method, in cents.");
  const body = {
    type: "tool",
    cmd: "edit",
    read: ["other.js"],
    modified: ["bill.js"],
    failed: false,
    output: "",
  };
  new EventStore(database).add({ sessionId: "s1", at: 1, body });
  thread("t1", "Bill invoice totals in euros", { files: ["bill.js"] });
  expect((await ask(INVOICES)).text).toContain("in cents. (bill.js)\n");
  fs.rmSync(sandbox.path("bill.js"));
  const context = await ask(INVOICES);
  expect(refs(context)).toEqual(["t1"]);
  expect(context.text).toMatch(/not here now:\n- bill.js/);
});

test("git is run once for any number of notes, not at all without files, and may hang", async () => {
  const { sandbox, remember, thread, pin, ask } = await withMemory();
  sandbox.write(FILES[0], "three\n");
  sandbox.commit();
  const commit = sandbox.git("rev-parse", "HEAD").trim();
  remember("drift", "Rounding drifts", "Invoice totals were floats.", { files: FILES, commit });
  thread("t1", "Bill invoice totals in euros");
  pin("deploy", "make ship");
  sandbox.write(
    `${sandbox.bin}/git`,
    `#!/bin/sh\necho "$1" >> ${sandbox.root}/calls\nexec sleep 600\n`,
    0o755,
  );
  vi.stubEnv("PATH", sandbox.env.PATH);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(`${sandbox.bin}/git`);
  });
  expect(refs(await ask("deploy it to the moon"))).toEqual(["deploy"]);
  expect(refs(await ask(INVOICES)).toSorted()).toEqual(["cents", "drift", "t1"]);
  expect(sandbox.read(`${sandbox.root}/calls`)).toBe("cat-file\n");
});
