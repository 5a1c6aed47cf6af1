import { expect, test } from "vitest";
import { openRecall } from "../support/recall.ts";

test("`context` prints exactly what would be sent, and beside it why", async () => {
  const { sandbox, pin, remember, ask } = await openRecall();
  pin("test_cmd", "npx vitest run");
  remember("0123456789", "Running the tests", "Start the mock mailer first.", { files: ["gone.js"] });
  const prompt = ["run", "the", "tests"];
  const { text } = await ask(prompt.join(" "));
  const { code, stdout, stderr } = await sandbox.tether(["context", ...prompt]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: `${text}\n` });
  expect(stdout).toContain("npx vitest run");
  expect(stderr).toMatch(/sent +pin +test_cmd +It shares .*test/);
  expect(stderr).toMatch(/left out +memory +01234567 +Its files are gone: gone.js/);
  expect(await sandbox.json(["context", ...prompt])).toMatchObject({
    text,
    items: [{ kind: "pin", ref: "test_cmd" }],
    omitted: [{ kind: "memory", ref: "0123456789" }],
    budgetTokens: 1500,
  });
  expect(await sandbox.tether(["context", "capital of Peru"])).toMatchObject({
    code: 0,
    stdout: "",
    stderr: "tether: nothing would be sent.\n",
  });
  sandbox.write("tether.yaml", "context_tokens: 0\n");
  expect(await sandbox.tether(["context", ...prompt])).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("context_tokens is 0"),
  });
});

test("`context --session` takes that session's thread, and leaves out what it has seen", async () => {
  const { sandbox, pin, thread, episode, episodes } = await openRecall();
  pin("deploy", "make ship");
  thread("t1", "Deploy in dollars");
  thread("t2", "Bill in euros", { branch: "euros", requirements: ["Keep the cents"] });
  const { items } = await sandbox.json(["context", "deploy"]);
  expect(items).toMatchObject([{ ref: "t1" }, { ref: "deploy" }]);
  episodes.show(episode("abcdef12", "t2"), items.slice(1), 1);
  expect((await sandbox.json(["context", "deploy", "--session", "abc"])).items).toMatchObject([
    { ref: "t2" },
  ]);
  expect(await sandbox.tether(["context", "--session", "fff"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('there is no session "fff"'),
  });
});
