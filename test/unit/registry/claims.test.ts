import { symlinkSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { claim } from "../../support/claims.ts";
import { FASTIFY, Sandbox } from "../../support/sandbox.mjs";
import { registryIn } from "./registry-in.ts";

const sandbox = new Sandbox({
  tree: FASTIFY,
  files: {
    "tools/report.py": "def render_report(rows):\n    pass\n",
    "tools/serve.go": "func (s *Server) ServeAdmin() {}\n",
    "tools/Vault.java": "class Vault {\n  public static String unsealVault(int shares) {\n  }\n}\n",
    "tools/cast-date.js": "module.exports = function (value) {}\n",
    "tools/cast-time.js": "module.exports = function (value) {}\n",
    "документы/о проекте.md": "",
  },
});
symlinkSync("lib", sandbox.path("alias"));
const registry = registryIn(sandbox);
afterAll(() => sandbox.close());

async function claimsOf(plan, context = {}) {
  return (await registry.read(plan, context)).claims;
}

describe("a listed target", () => {
  test.each([
    ["lib/reply.js#Reply.prototype.send()", "change lib/reply.js#Reply.send"],
    ["./lib/../lib/reply.js#Reply::send", "change lib/reply.js#Reply.send"],
    ["alias/reply.js#send (to check the payload)", "change lib/reply.js#send"],
    [`${sandbox.repo}/lib/reply.js:120-140`, "change lib/reply.js"],
    ["lib/reply.js:function send", "change lib/reply.js#send"],
    ["tools/report.py::render_report", "change tools/report.py#render_report"],
    ["lib/reply.js#L10-L20", "change lib/reply.js"],
    ["lib/noop-*.js", "change lib/noop-set.js"],
    ["lib/", "change lib"],
    ["lib/new.js", "create lib/new.js"],
    ["Dockerfile", "create Dockerfile"],
    ["tools/schema.prisma", "create tools/schema.prisma"],
    ["buildRouting", "change lib/route.js#buildRouting"],
    ["NotWrittenYet", "change #NotWrittenYet"],
    ["package.json", "change package.json shared"],
  ])("%s is %s", async (written, expected) => {
    expect(await claimsOf({ changes: [written] })).toEqual([claim(expected)]);
  });

  test("may hold spaces and Cyrillic, or be relative to the folder that the command started in", async () => {
    expect(await claimsOf({ changes: ["о проекте.md"] }, { cwd: sandbox.path("документы") })).toEqual([
      { action: "change", path: "документы/о проекте.md" },
    ]);
  });

  test("may list several symbols", async () => {
    const expected = ["change lib/reply.js#send", "change lib/reply.js#code"];
    expect(await claimsOf({ changes: ["lib/reply.js#send, code"] })).toEqual(expected.map(claim));
  });

  test("is taken as it stands when such a file exists", async () => {
    sandbox.write("C# - notes (old).md", "");
    expect(await claimsOf({ changes: ["C# - notes (old).md"] })).toEqual([
      { action: "change", path: "C# - notes (old).md" },
    ]);
  });

  test("that is too long to be a path claims nothing", async () => {
    expect(await claimsOf({ changes: ["a/".repeat(30_000)] })).toEqual([]);
  });

  test("outside the worktree claims nothing", async () => {
    expect(await claimsOf({ changes: ["../elsewhere.js", "/etc/hosts"] })).toEqual([]);
  });
});

describe("prose", () => {
  test.each([
    ["Speed up buildRouting.", ["change lib/route.js#buildRouting"]],
    ["Rewrite lib/route.js#addNewRoute", ["change lib/route.js#addNewRoute"]],
    ["Fix `Reply.prototype.trailer`", ["change lib/reply.js#Reply.trailer"]],
    ["Fix the redirect method in reply.js", ["change lib/reply.js", "change lib/reply.js#redirect"]],
    [
      "Tidy render_report, ServeAdmin and unsealVault()",
      [
        "change tools/report.py#render_report",
        "change tools/serve.go#ServeAdmin",
        "change tools/Vault.java#unsealVault",
      ],
    ],
    [
      "Remove buildRouting and onSendHook",
      ["remove lib/route.js#buildRouting", "remove lib/reply.js#onSendHook"],
    ],
    ["Remove the logging from onSendHook", ["change lib/reply.js#onSendHook"]],
    ["Remove the buildRouting call in fastify.js", ["change fastify.js", "use lib/route.js#buildRouting"]],
    ["Delete the unused lib/noop-set.js", ["remove lib/noop-set.js"]],
    ["Remove dead code in lib/route.js", ["change lib/route.js"]],
    ["Add lib/metrics.js, using buildRouting", ["create lib/metrics.js", "use lib/route.js#buildRouting"]],
    ["Add tests for buildRouting", ["use lib/route.js#buildRouting"]],
    ["Do not change buildRouting", ["use lib/route.js#buildRouting"]],
    ["Remove unused imports from lib/route.js", ["change lib/route.js"]],
    ["Remove console.log calls from lib/route.js", ["change lib/route.js"]],
    ["Run prettier on lib/route.js", ["change lib/route.js"]],
    ["Use prettier to format **lib/route.js**.", ["change lib/route.js"]],
    ["Read lib/route.js, but do not touch lib/reply.js", ["use lib/route.js", "use lib/reply.js"]],
    ["Reformat the lib folder", ["change lib"]],
    ["Reformat lib", ["change lib"]],
    ["Reformat .", ["change ."]],
    ["Run black on .", ["change ."]],
    ["Delete the stale comment above buildRouting", ["change lib/route.js#buildRouting"]],
    ["Remove buildRouting's debug print", ["change lib/route.js#buildRouting"]],
    [
      "Call onSendHook from buildRouting",
      ["use lib/reply.js#onSendHook", "change lib/route.js#buildRouting"],
    ],
    ["Move buildRouting to lib/reply.js", ["change lib/reply.js", "remove lib/route.js#buildRouting"]],
    [
      "Inline onSendHook into buildRouting",
      ["remove lib/reply.js#onSendHook", "change lib/route.js#buildRouting"],
    ],
    ["Reformat *.py and tools/*.go", ["change tools/report.py", "change tools/serve.go"]],
    ["Run the test, and say what the docs lack", []],
    ["Add a RateLimiter", ["change #RateLimiter"]],
    ["Throw a TypeError from JSON.parse on Node.js, e.g. in TypeScript and/or on GitHub", []],
    ["See https://example.com/lib/reply.js and improve the reply to a bad request", []],
  ])("%s", async (summary, expected) => {
    expect(await claimsOf({ summary })).toEqual(expected.map(claim));
  });

  test.each(['Reformat "документы/о проекте.md"', "Reformat о проекте.md."])(
    "%s names a path with a space",
    async (summary) => {
      expect(await claimsOf({ summary })).toEqual([{ action: "change", path: "документы/о проекте.md" }]);
    },
  );

  test("adds no claim to a list of changes", async () => {
    const plan = {
      summary: "Rewrite onSendHook",
      steps: [
        "Throw a ContentTypeParser",
        "Update types",
        "Call buildRouting",
        "Add a RateLimiter to fastify.js",
      ],
    };
    expect(await claimsOf(plan)).toEqual(
      expect.arrayContaining(["change types", "change #RateLimiter"].map(claim)),
    );
    for (const listed of ["lib/reply.js#send", "lib/reply.js"])
      expect(await claimsOf({ ...plan, changes: [listed] })).toEqual([claim(`change ${listed}`)]);
  });

  test("still says what changes if only removals and uses are listed", async () => {
    const plan = { summary: "Fix onSendHook", removes: ["lib/noop-set.js"], uses: ["lib/route.js"] };
    const expected = ["remove lib/noop-set.js", "use lib/route.js", "change lib/reply.js#onSendHook"];
    expect(await claimsOf(plan)).toEqual(expected.map(claim));
  });
});

describe("an anonymous default export", () => {
  test.each(["#castDate", "#cast-date", "#CastDate", "#default", "#module.exports"])(
    "is what tools/cast-date.js%s means",
    async (symbol) => {
      expect(await claimsOf({ changes: [`tools/cast-date.js${symbol}`] })).toEqual([
        claim("change tools/cast-date.js#castDate"),
      ]);
    },
  );

  test("answers to its own file's name, though another file has the same content", async () => {
    const expected = ["change tools/cast-date.js#castDate", "change tools/cast-time.js#castTime"];
    expect(await claimsOf({ summary: "Fix castDate and castTime" })).toEqual(expected.map(claim));
  });
});

test("a command whose edits cannot be seen claims every file that it names whole", async () => {
  const unseen = { editsAreSeen: false };
  expect(await claimsOf("Run the formatter on lib/route.js", unseen)).toEqual([
    claim("change lib/route.js whole"),
  ]);
  expect(await claimsOf({ changes: ["lib/reply.js#send"] }, unseen)).toEqual([
    claim("change lib/reply.js#send whole"),
  ]);
});

test("shared_files match as .gitignore lines do", async () => {
  const changes = ["docs/index.md", "lib/symbols.js", "types/reply.d.ts", "lib/reply.js"];
  const claims = await claimsOf(
    { changes },
    { sharedFiles: ["docs/", "symbols.js", "/types/*.ts", "/reply.js"] },
  );
  expect(claims.map(({ shared }) => shared)).toEqual([true, true, true, undefined]);
});
