import { appendFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { claimTarget } from "../../../src/intents/claim.ts";
import { compareGists, EMPTY_GIST, gistSchema, sharpenGist } from "../../../src/intents/verdicts/gist.ts";
import { FASTIFY, Sandbox } from "../../support/sandbox.mjs";
import { registryIn } from "./registry-in.ts";

const sandboxes: Sandbox[] = [];
afterAll(() => Promise.all(sandboxes.map((sandbox) => sandbox.close())));

function repository(options) {
  const sandbox = new Sandbox(options);
  sandboxes.push(sandbox);
  const registry = registryIn(sandbox);
  async function verdict(a, b, context?) {
    const overlaps = await registry.overlaps(a, b, context);
    return overlaps.some(({ severity }) => severity === "hold") ? "hold" : overlaps[0]?.severity;
  }
  return { sandbox, ...registry, verdict };
}

const methods = "connect retry redirect timeout decode upload download cancel proxy sign".split(" ");
const shop = repository({
  files: {
    "src/auth/store.ts": "export class SessionStore {\n  get(id) {}\n  set(id, session) {}\n}\n",
    "src/auth/login.ts": "export function login(user, password) {}\nexport function logout(user) {}\n",
    "src/http/client.ts": `export class HttpClient {\n${methods.map((name) => `  ${name}() {}\n`).join("")}}\n`,
    "src/jobs/scheduler.ts": "export class Scheduler {}\n",
    "src/cart.ts": "export function cartTotal(items) {}\nexport function applyCoupon(code) {}\n",
    "src/billing/invoice.ts": "export function renderInvoice() {}\n",
    "src/mail.ts": "export function sendReceipt() {}\nexport function sendNewsletter() {}\n",
    "package.json": '{ "dependencies": {} }',
    "CHANGELOG.md": "# Changes\n",
  },
});
const fastify = repository({ tree: FASTIFY });

test.each([
  ["store.js", "class SessionStore {}"],
  ["store.js", "const sessionStore = new Map()"],
  ["store.py", "class SessionStore:\n  pass"],
  ["store.go", "package a\ntype SessionStore struct{}"],
  ["store.rs", "pub struct SessionStore;"],
  ["Store.java", "class SessionStore {}"],
  ["Store.kt", "internal class SessionStore {\n}"],
])("prose that spells out a name in %s collides: %s", async (path, content) => {
  const small = repository({ git: false, files: { [path]: content, "README.md": "A shop", "main.sh": "" } });
  const [overlap] = await small.overlaps(
    "Add expiry to the session store",
    "Remove the in-memory session store",
  );
  expect(overlap.severity).toBe("hold");
  expect(overlap.evidence).toMatch(/^removes \S+#[sS]essionStore, which this plan changes$/);
});

describe.each([
  ["a small repository", shop],
  ["fastify", fastify],
])("in %s", (_, { verdict }) => {
  test.each([
    ["Add rate limiting to the login endpoint", "Rate-limit login requests"],
    ["Add rate limiting to login", "Rate-limit login attempts per IP address"],
    ["Add dark mode", "Implement a dark mode"],
    ["Export orders as CSV", "Add CSV export for orders"],
    ["Cache user lookups in the profile service", "Add caching for the profile service's user lookups"],
    ["Add a RateLimiter", "Create RateLimiter for uploads"],
    ["Add a RateLimiter", "Protect uploads: write a simple rate limiter"],
    [{ changes: ["a.js#RateLimiter"] }, { changes: ["b.js#RateLimiter"] }],
    [{ summary: "Rate-limit logins", changes: ["limits.js"] }, "Add rate limiting to login"],
  ])("%j holds %j", async (a, b) => {
    expect([await verdict(a, b), await verdict(b, a)]).toEqual(["hold", "hold"]);
  });

  test.each([
    ["Add rate limiting to the login endpoint", "Add rate limiting to the signup endpoint"],
    ["Add cursor pagination to the user list", "Paginate the order list with a cursor"],
    ["Add a test for login", "Add a test for logout"],
    ["Add tests for reply redirects", "Add tests for reply trailers"],
    ["Add tests for CSV order export", "Speed up CSV order export"],
    ["Fix typo in README.md", "Fix typo in SECURITY.md"],
    ["Fix a typo in the cart", "Fix a typo in the invoice"],
    ["Fix the memory leak in lib/reply.js", "Fix the memory leak in lib/route.js"],
    ["Support top-level await in `no-const-assign`", "Support top-level await in `init-declarations`"],
    ["Implement feature 1", "Implement feature 2"],
    ["Migrate customer shard 1", "Migrate customer shard 2"],
    ["Migrate customer shard A", "Migrate customer shard B"],
    ["Add lodash to package.json", "Add zod to package.json"],
    ["Add the lodash dependency", "Add the zod dependency"],
    ["Add left_pad to package.json", "Add right_pad to package.json"],
    ["Note the faster startup in CHANGELOG.md", "Note the faster shutdown in CHANGELOG.md"],
    ["Add a changelog entry for coupons", "Add a changelog entry for receipts"],
    ["Add a RateLimiter", "Add tests for the rate limiter"],
    ["Add a null check to checkout", "Add a null check to search"],
    ...[
      "Do the task",
      "Run the tests",
      "Fix lint",
      "Fix the failing tests",
      "Address review comments",
      "Work",
    ].map((summary) => [summary, summary]),
    [
      {
        summary: "Add rate limiting to login",
        changes: ["package.json", "fastify.js#fastify.inject", "README.md"],
      },
      { summary: "Add rate limiting to login", changes: ["package.json", "lib/reply.js#Reply.code"] },
    ],
    [
      { summary: "Add rate limiting to login", changes: ["one.js"] },
      { summary: "Add rate limiting to login", changes: ["two.js"] },
    ],
  ])("%j does not hold %j", async (a, b) => {
    expect([await verdict(a, b), await verdict(b, a)]).not.toContain("hold");
  });
});

test.each([
  ["Fix session store expiry", "Delete the session store", "hold"],
  ["Add expiry to the session store", "Count hits in SessionStore", "hold"],
  ["Remove the scheduler", "Add priorities to the scheduler", "hold"],
  ["Rewrite HttpClient", "Fix HttpClient.retry", "hold"],
  ["Remove the HTTP client", "Add logging to HttpClient", "hold"],
  ["Round the cart total", "Fix overflow in cartTotal", "hold"],
  ["Fix retry in HttpClient", "Fix HttpClient's redirect", "notice"],
  ["In HttpClient, make `retry` back off", "Make `upload` in the HTTP client stream", "notice"],
  ["Add backoff to HttpClient", "Make HttpClient follow relative locations", "notice"],
  ["Fix get in SessionStore", "Fix set in SessionStore", "notice"],
  ["Fix coupons in src/cart.ts", "Round totals in src/cart.ts", "notice"],
  ["Add expiry to the session store", "Add tests for the session store", undefined],
  ["Add expiry to the session store", "Render invoices as PDF", undefined],
])("%s against %s is %s", async (a, b, expected) => {
  expect(await shop.verdict(a, b)).toBe(expected);
});

test.each([
  ["Add retries to logout(), like sendReceipt does", "Change the wording in sendReceipt"],
  ["Remove the debug logging from renderInvoice", "Call renderInvoice from sendReceipt to attach the file"],
])("%s is not held by %s, over a symbol that one of them only uses", async (a, b) => {
  expect(await shop.verdict(a, b)).not.toBe("hold");
});

test.each([
  ["Validate trailer names in lib/reply.js", "Keep the status code on redirect in lib/reply.js"],
  ["Validate trailer names in the reply", "Keep the status code when a reply redirects"],
  ["Add a header helper to lib/reply.js", "Tidy the comments in lib/reply.js"],
  ["Fix Reply.trailer for empty names", "Make Reply.redirect reject empty names"],
  ["Update lib/reply.js", "Update lib/reply.js"],
  ["Speed up the content type parser", "Allow removing a content type parser by RegExp"],
])("%s only shares a file with %s", async (a, b) => {
  expect(await fastify.verdict(a, b)).not.toBe("hold");
});

test("similar work that points at one function holds, and says where", async () => {
  const overlaps = await fastify.overlaps(
    "Drop duplicate set-cookie values from reply headers",
    "Keep the order when a reply gets a second set-cookie header",
  );
  expect(overlaps).toMatchObject([
    { severity: "hold", evidence: expect.stringContaining("lib/reply.js#Reply.header") },
  ]);
});

test.each([
  [0.01, 0.5, "hold"],
  [0.9, 0.5, "notice"],
  [0.9, 0.9, "hold"],
])(
  "in a file that %d of commits change, a function that is %d likely for each plan is a %s",
  (activity, chance, severity) => {
    const gistOf = (...subject) => ({
      ...EMPTY_GIST,
      summary: subject,
      subject,
      files: [{ path: "tree.js", weight: 1, symbols: [["parse", chance]], activity }],
    });
    const [deep, empty] = [gistOf("depth", "limit", "tree"), gistOf("tree", "empti", "crash")];
    expect(compareGists(deep, empty).severity).toBe(severity);
  },
);

describe("a word that is also a symbol", () => {
  const files = {
    "config.js":
      "class Config {\n  fix() {}\n  file() {}\n  head() {}\n}\nconst limit = 1\nfunction acme() {}\nfunction load() {}\n",
    "cache.js": "function load() {}\nfunction evict() {}\nclass CssModule {}\n",
    "rules/index.js": "module.exports = { radix: () => require('./radix.js') }",
    "rules/radix.js": "let radixRule",
  };
  const { sandbox, read } = repository({ files });
  for (let time = 0; time < 5; time++) {
    appendFileSync(sandbox.path("cache.js"), "\n");
    sandbox.git("commit", "--all", "--message=Make evict faster in acme");
  }
  const claimed = async (summary) => (await read(summary)).claims.map(claimTarget);

  test("has a file that is busy, if most commits change it", async () => {
    const { gist } = await read("Speed up `load`");
    const activity = Object.fromEntries(gist.files.map((file) => [file.path, file.activity]));
    expect(activity["cache.js"]).toBeGreaterThan(3 * activity["config.js"]);
  });

  test.each([
    "fix(view): sort the tags",
    "Squashed: * fix(view)!: sort the tags",
    "Skip the file(s) that are empty",
    "Report violations at function head",
    "Warn when `limit` is zero",
    "Warn when `load` is slow",
    "Add suggestions for the `radix` rule",
    "Stop `acme` from crashing",
    "Support nesting in CSS modules",
    "Default to the output.html option for a .css file on node.js",
  ])("claims nothing in: %s", async (summary) => {
    expect(await claimed(summary)).toEqual([]);
  });

  test.each([
    ["fix(config): speed up fix(entry)", ["config.js#fix"]],
    ["Add a check to the head method", ["config.js#head"]],
    ["Raise `limit`", ["config.js#limit"]],
    ["Warn when `load` in cache.js is slow", ["cache.js", "cache.js#load"]],
    ["Stop `evict` from crashing", ["cache.js#evict"]],
    ["Fix `acme` in config.js", ["config.js", "config.js#acme"]],
  ])("is claimed in: %s", async (summary, expected) => {
    expect(await claimed(summary)).toEqual(expected);
  });
});

test("rewording a plan keeps the cause of its hold", async () => {
  const causeOf = async (summary) => (await shop.overlaps(summary, "Export orders as CSV"))[0].cause;
  expect(await causeOf("Add CSV export for orders")).toBe(await causeOf("Let orders be exported as CSV"));
});

describe("the likely files", () => {
  test.each([
    ["Close idle keep-alive connections when the server shuts down", /^(fastify|lib\/server)\.js$/],
    ["Trust X-Forwarded-Host from a proxy", /^lib\/request\.js$/],
    ["Add tests for reply trailers", /^test\/reply-trailers/],
    ["Document serverless deployment on AWS Lambda", /^docs\/Guides\/Serverless\.md$/],
  ])("of %s start with %s", async (summary, expected) => {
    expect((await fastify.read(summary)).gist.files[0].path).toMatch(expected);
  });

  test("follow the history, as it grows", async () => {
    const { sandbox, read } = repository({ files: { "a.js": "let a", "b.js": "let b" } });
    for (const [path, subject] of [
      ["a.js", "flicker"],
      ["b.js", "jitter"],
    ]) {
      sandbox.write(path, "let changed");
      sandbox.git("commit", "--all", `--message=Reduce ${subject}`, "--message=A body.");
      expect((await read(`Stop the ${subject}`)).gist.files[0].path).toBe(path);
    }
  });

  test("put real edits first, however often they are sharpened", async () => {
    const { gist } = await fastify.read("Trust X-Forwarded-Host from a proxy");
    const sharpened = sharpenGist(gist, ["lib/route.js"]);
    expect(sharpened.files[0]).toMatchObject({ path: "lib/route.js", weight: 1 });
    expect(sharpened.files[1].weight).toBeLessThan(gist.files[0].weight);
    expect(sharpenGist(sharpened, ["lib/route.js"])).toEqual(sharpened);
  });
});

describe("a declared concept", () => {
  const concepts = [
    { name: "customer-billing", targets: ["src/billing/", "src/mail.ts#sendReceipt", "*.json"] },
  ];

  test.each([
    [{ changes: ["src/billing/invoice.ts"] }, "Fix sendReceipt", "hold"],
    ["Add VAT to customer billing", { changes: ["src/billing/tax.ts"] }, "hold"],
    [{ changes: ["customer-billing"] }, "Simplify customer-billing", "hold"],
    [{ removes: ["customer-billing"] }, { uses: ["src/mail.ts#sendReceipt"] }, "hold"],
    [{ changes: ["src/billing/invoice.ts"] }, "Fix sendNewsletter", undefined],
    [{ changes: ["src/billing/invoice.ts"] }, { changes: ["package.json"] }, undefined],
    [{ changes: ["src/billing/invoice.ts"] }, "Add tests for customer billing", undefined],
  ])("%j against %j is %s", async (a, b, expected) => {
    expect(await shop.verdict(a, b, { concepts })).toBe(expected);
  });

  test("is listed with the built ones", async () => {
    const listed = await shop.concepts({ concepts });
    expect(listed[0]).toMatchObject({
      kind: "declared",
      files: ["package.json", "src/billing/invoice.ts", "src/mail.ts"],
      symbols: ["src/billing/invoice.ts#renderInvoice", "src/mail.ts#sendReceipt"],
    });
    expect(listed.find(({ name }) => name === "auth.SessionStore")).toMatchObject({
      domain: "auth",
      kind: "class",
      symbols: ["", ".get", ".set"].map((member) => `src/auth/store.ts#SessionStore${member}`),
    });
  });
});

test("any two plans get one verdict either way round, and a gist that can be stored", async () => {
  const word = fc.oneof(
    {
      weight: 8,
      arbitrary: fc.constantFrom(
        ..."add remove the to in reply body limit hook route schema Reply.send `code` lib/reply.js RateLimiter rate limiter constructor __proto__".split(
          " ",
        ),
      ),
    },
    fc.string({ unit: "grapheme" }),
  );
  const line = fc.array(word, { minLength: 1 }).map((words) => words.join(" "));
  const plan = fc.record(
    { summary: line, steps: fc.array(line, { maxLength: 3 }), changes: fc.array(word, { maxLength: 2 }) },
    { requiredKeys: ["summary", "steps"] },
  );
  const property = fc.asyncProperty(plan, plan, async (a, b) => {
    expect(await fastify.verdict(a, b)).toBe(await fastify.verdict(b, a));
    const { gist } = await fastify.read(a);
    expect(gistSchema.parse(JSON.parse(JSON.stringify(gist)))).toEqual(gist);
    expect(JSON.stringify(gist).length).toBeLessThanOrEqual(2048);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
