// Which file a path in a plan means, by the folder in which it was stated and however it is spelled.
import { afterAll, expect, test } from "vitest";
import { claimKey } from "../../../src/intents/claim.ts";
import { findPlanOverlaps, isHold } from "../../../src/intents/verdicts/plan-overlaps.ts";
import { Sandbox } from "../../support/sandbox.mjs";
import { registryIn } from "./registry-in.ts";

const PATHS = `index.js README.md lib/util.js docs/guide.md api/routes/user.js
  web/index.js web/lib/util.js web/routes/user.js web/(shop)/page.js`.split(/\s+/);
const sandbox = new Sandbox({
  files: Object.fromEntries(PATHS.map((path) => [path, "export const a = 1;\n"])),
});
const registry = registryIn(sandbox);
afterAll(() => sandbox.close());

const read = (plan, folder) => registry.read(plan, { cwd: sandbox.path(folder) });

test.each([
  ["web", "index.js", "change web/index.js"],
  ["web", "./index.js", "change web/index.js"],
  ["web", "../index.js", "change index.js"],
  ["web", "web/index.js", "change web/index.js"],
  ["web", "lib/util.js#a", "change web/lib/util.js#a"],
  ["web", "docs/guide.md", "change docs/guide.md"],
  ["web", "README.md", "change README.md"],
  ["web", "./README.md", "create web/README.md"],
  ["web", "new.js", "create web/new.js"],
  ["web", "web/new.js", "create web/new.js"],
  ["web", "docs/new.md", "create docs/new.md"],
  ["web", "lib/*.js", "change web/lib/util.js"],
  ["web", "docs/*.md", "change docs/guide.md"],
  ["web", "../lib/*.js", "change lib/util.js"],
  ["web/(shop)", "*.js", "change web/(shop)/page.js"],
  ["web", "..\\lib\\util.js", "change lib/util.js"],
  [".", "web\\lib\\util.js#a", "change web/lib/util.js#a"],
  [".", "web\\new.js", "create web/new.js"],
  [".", "web\\lib", "change web/lib"],
  [".", "/lib/util.js", "change lib/util.js"],
  [".", "index.js, lib/util.js", "change index.js, change lib/util.js"],
])("in %s, %s claims %s, listed or in prose", async (folder, written, expected) => {
  for (const plan of [{ changes: [written] }, `Rewrite ${written}.`])
    expect((await read(plan, folder)).claims.map(claimKey).join(", ")).toBe(expected);
});

test("of several files with one name, prose means the one under its folder", async () => {
  expect((await read("Rewrite user.js", "web")).claims.map(claimKey)).toEqual(["change web/routes/user.js"]);
});

test("two plans for the index.js of two folders do not hold each other", async () => {
  const [root, web] = await Promise.all([".", "web"].map((folder) => read("Regenerate index.js", folder)));
  const scopeOf = ({ claims, gist }) => ({ claims, gists: [gist] });
  expect(findPlanOverlaps(scopeOf(root), scopeOf(web)).filter(isHold)).toEqual([]);
  expect(web.gist.files.map(({ path }) => path)).not.toContain("index.js");
});
