import { expect, onTestFinished, test } from "vitest";
import { PROJECT, Sandbox } from "../../support/sandbox.mjs";

function setUp() {
  const history = { summary: "Reduce jitter", steps: [], files: ["b.js"] };
  const files = {
    "tree/a.js": "class SessionStore {}",
    "tree/b.js": "let b",
    "history.jsonl": JSON.stringify(history),
  };
  const sandbox = new Sandbox({ files });
  onTestFinished(() => sandbox.close());
  const match = (args, input) =>
    sandbox.start(["node", `${PROJECT}/bench/match.mjs`, ...args], {
      cwd: PROJECT,
      env: { INIT_CWD: sandbox.repo },
      input,
    }).ended;
  return { sandbox, match };
}

test("bench:match prints likely files and real verdicts for a folder inside a repository", async () => {
  const { sandbox, match } = setUp();
  const lines = [
    { id: "1", summary: "Remove the session store", steps: [] },
    { id: "2", summary: "Add expiry to SessionStore", steps: [] },
    { id: "3", summary: "Stop the jitter", steps: [] },
    { a: "1", b: "2" },
    { a: "1", b: "3" },
  ];
  const input = `\uFEFF${lines.map((line) => JSON.stringify(line)).join("\r\n\r\n")}`;
  const { stdout } = await match(["tree", "history.jsonl"], input);
  const predictions = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(predictions.map(({ files, hold }) => files?.[0] ?? hold)).toEqual([
    "a.js",
    "a.js",
    "b.js",
    true,
    false,
  ]);
  expect(sandbox.git("status", "--porcelain", "--ignored")).toBe("");
});

test.each([
  [["absent"], "", /absent does not exist/],
  [["tree"], "{", /line 1 of the input is not JSON/],
  [["tree"], '{"a": "1", "b": "2"}', /names 1, which is no plan/],
])("bench:match %j says what is wrong with %j", async (args, input, message) => {
  expect(await setUp().match(args, input)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
