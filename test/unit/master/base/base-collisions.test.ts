import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { BaseCollisions } from "../../../../src/master/base/base-collisions.ts";
import { openRegistry } from "../../../../src/registry/open-registry.ts";
import { Branch } from "../../../support/branches.ts";
import { folderOf } from "../../../support/scratch-folder.ts";
import { silentLog } from "../../registry/registry-in.ts";

const LIB = `export function parse(text) {
  const trimmed = text.trim();

  return trimmed;
}

export function formatPrice(cents) {
  return cents / 100;
}
`;
const FILES = {
  "lib/a.js": LIB,
  "lib/index.js": 'export * from "./a.js";\n',
  "app.js": 'import { parse } from "./lib/a.js";\n\nparse("old");\nstart();\n',
  "CHANGELOG.md": "# Changes\n\n- First\n",
};
const changed = (from, to, text = LIB) => ({ "lib/a.js": text.replace(from, to) });
const PARSE = changed("trim()", "trimEnd()");
const claim = (action, path, symbol, more = {}) => ({ action, path, symbol, ...more });
const ON_PARSE = { claims: [claim("change", "lib/a.js", "parse")] };

/** A worktree on `topic`, and a way to ask about it. */
function scene() {
  const root = folderOf();
  const main = Branch.init(root, FILES);
  const topic = main.branch("topic");
  const registry = openRegistry({ stateFolder: join(root, "state") }, silentLog);
  onTestFinished(() => registry.close());
  const warnings = [];
  const log = { warn: (entry) => warnings.push(entry) };
  const collisions = new BaseCollisions({ registry, gitFolder: main.path(".git"), log });
  let drafts = 0;
  async function find({ claims = [], writes = {}, tree = topic, concepts = [] } = {}) {
    const { worktree } = tree;
    const edits = Object.entries(writes).map(([path, text]) => {
      const after = text === "unknown" ? text : join(root, `draft-${drafts++}`);
      if (after !== text) fs.writeFileSync(after, text);
      const before = tree.read(path) === undefined ? null : tree.path(path);
      return { worktree, path, before, after, overwrites: false };
    });
    const context = { worktree, cwd: worktree, editsAreSeen: true, sharedFiles: [], concepts };
    const found = await collisions.find({ worktree, baseBranch: null, claims, edits, context });
    expect(warnings).toEqual([]);
    return found;
  }
  return { main, topic, registry, find, evidence: async (question) => (await find(question))?.evidence };
}

test("a plan collides by symbol, or by file if it claims it whole, until the tree has the commit", async () => {
  const { main, topic, find, evidence } = scene();
  expect(await find(ON_PARSE)).toBeNull();
  const added = "export function slugOf() {}\n";
  main.commit({ ...PARSE, "lib/new.js": added, "CHANGELOG.md": "# Changes\n\n- Second\n" });
  const tip = main.git("rev-parse", "HEAD");
  expect(await find(ON_PARSE)).toEqual({ branch: "main", tip, evidence: "has changed lib/a.js#parse" });

  const planning = (...args) => evidence({ claims: [claim(...args)] });
  expect(await planning("change", "lib", undefined, { whole: true })).toBe("has changed lib/a.js#parse");
  expect(await planning("create", "lib/new.js")).toBe("has created lib/new.js");
  expect(await planning("change", undefined, "slugOf")).toBe("has changed lib/new.js#slugOf");
  expect(await planning("change", "lib/a.js", "formatPrice")).toBeUndefined();
  expect(await planning("change", "lib/a.js")).toBeUndefined();
  expect(await planning("use", "lib/a.js", "parse")).toBeUndefined();
  expect(await planning("change", "CHANGELOG.md", undefined, { whole: true, shared: true })).toBeUndefined();
  const concepts = [{ name: "input", targets: ["app.js", "lib/a.js#parse"] }];
  const claims = [claim("change", "app.js", undefined, { concept: "input" })];
  expect(await evidence({ claims, concepts })).toBe("has changed lib/a.js#parse, part of the concept input");

  topic.git("merge", "main");
  expect(await find(ON_PARSE)).toBeNull();
});

test("an edit or a written file collides only if it does not merge", async () => {
  const { main, topic, evidence } = scene();
  main.commit({ ...PARSE, "CHANGELOG.md": "# Changes\n\n- Second\n" });
  const mine = changed("trim()", "trimStart()");
  expect(await evidence({ writes: mine })).toMatch(/cannot merge with this edit to lib\/a.js$/);
  expect(await evidence({ writes: changed("return trimmed", "return [trimmed]") })).toBeUndefined();
  expect(await evidence({ writes: { "CHANGELOG.md": "# Changes\n\n- Mine\n" } })).toMatch(/CHANGELOG.md$/);
  expect(await evidence({ writes: { "lib/a.js": "unknown" } })).toMatch(/no telling/);

  const claims = [claim("change", "lib/a.js", "parse", { seen: true })];
  topic.write(changed("return trimmed", "return [trimmed]"));
  expect(await evidence({ claims })).toBeUndefined();
  topic.write(mine);
  expect(await evidence({ claims })).toMatch(/cannot merge with those made here to lib\/a.js$/);
  expect(await evidence({ writes: { "other.js": "1;\n" } })).toBeUndefined();

  topic.write({ ".gitattributes": "*.js filter=broken\n" }).git("config", "filter.broken.required", "true");
  expect(await evidence({ writes: changed("/ 100", "/ 10") })).toMatch(/git could not try the merge/);
});

test("new uses of what the base has renamed or re-signed collide, and namesakes do not", async () => {
  const { main, topic, evidence } = scene();
  main.commit({
    ...changed("(cents)", "(cents, currency)", LIB.replace("parse", "read")),
    "app.js": FILES["app.js"].replaceAll("parse", "read"),
  });
  const using = (symbol) => evidence({ claims: [claim("use", "lib/a.js", symbol)] });
  expect(await using("parse")).toBe("has removed lib/a.js#parse, which this plan uses");
  expect(await using("formatPrice")).toMatch(/signature of lib\/a.js#formatPrice, which this plan uses/);

  const adding = (text, path = "b.js") => evidence({ writes: { [path]: (topic.read(path) ?? "") + text } });
  const removed = "has removed lib/a.js#parse, which this edit uses";
  const caller = 'import { parse } from "./lib/a.js";\nparse("x");\n';
  expect(await adding(caller)).toBe(removed);
  expect(await adding('import { parse } from "./lib";\n')).toBe(removed);
  expect(await adding('\nparse("x");\n', "lib/a.js")).toBe(removed);
  expect(await adding("export default (shop) => shop.formatPrice(1);\n")).toMatch(/signature/);
  expect(await adding('JSON.parse("1");\n')).toBeUndefined();
  expect(await adding('import "./lib/a.js";\nJSON.parse("1");\n')).toBeUndefined();
  expect(await adding("function formatPrice() {}\nformatPrice();\n")).toBeUndefined();
  expect(await adding("Call `parse` in lib/a.js.\n", "README.md")).toBeUndefined();

  const having = (path) => evidence({ claims: [claim("change", path, undefined, { seen: true })] });
  topic.write({ "b.js": caller, "app.js": `${FILES["app.js"]}\n\nconsole.log(1);\n` });
  expect(await having("b.js")).toBe("has removed lib/a.js#parse, which b.js uses");
  expect(await having("app.js")).toBeUndefined();
});

test("a folder that the base has moved collides with a new file in it, and with an import from it", async () => {
  const { main, evidence } = scene();
  main.git("mv", "lib", "src");
  main.commit();
  expect(await evidence({ writes: { "lib/b.js": "1;\n" } })).toMatch(/cannot merge .* lib\/b.js$/);
  expect(await evidence({ writes: { "b.js": 'import all from "./lib/a.js";\n' } })).toBe(
    "has removed lib/a.js, which this edit uses",
  );
});

test("a squash of work that the tree has built on does not collide, and a later change does", async () => {
  const { main, topic, evidence } = scene();
  const parent = main.branch("parent").commit(changed("trim()", "trimLeft()")).commit(PARSE);
  topic.git("merge", "parent");
  topic.commit(changed("trim()", "trimEnd(1)"));
  main.commit(changed("/ 100", "/ 10")).squash(parent);
  const question = { ...ON_PARSE, writes: changed("trim()", "trimEnd(2)") };
  expect(await evidence(question)).toBeUndefined();
  expect(await evidence({ claims: [claim("change", "lib/a.js", "formatPrice")] })).toMatch(/formatPrice/);
  main.commit(changed("trimEnd()", "normalize()", main.read("lib/a.js")));
  expect(await evidence(question)).toBe("has changed lib/a.js#parse");
});

test("a remote's base branch counts, but not for a release branch or in the middle of a merge", async () => {
  const { main, topic, find } = scene();
  const [release, backport] = [main.branch("release/1.x").commit({ fix: "1" }), main.branch("backport")];
  const fix = release.branch("fix").commit({ fix: "2" });
  const tagged = main.branch("first").commit({ fix: "3" });
  tagged.git("tag", "v1.0.1");
  const server = main.branch("server").commit(PARSE);
  main.git("remote", "add", "origin", main.worktree);
  main.git("update-ref", "refs/remotes/origin/old", "main");
  backport.git("branch", "--set-upstream-to=origin/old");
  main.git("update-ref", "refs/remotes/colleague/main", server.name);
  expect(await find(ON_PARSE)).toBeNull();

  main.git("update-ref", "refs/remotes/origin/main", server.name);
  for (const tree of [topic, main]) expect((await find({ ...ON_PARSE, tree })).branch).toBe("origin/main");
  for (const tree of [release, backport, fix, tagged]) expect(await find({ ...ON_PARSE, tree })).toBeNull();
  topic.git("merge", "--no-commit", "--no-ff", "--strategy=ours", "origin/main");
  expect(await find(ON_PARSE)).toBeNull();
  topic.git("merge", "--abort");
  topic.git("checkout", "--orphan", "unrelated");
  expect(await find({ ...ON_PARSE, tree: topic.commit() })).toBeNull();
});

test("while no branch moves, asking again needs no git, and only files that matter are parsed", async () => {
  const { main, registry, find } = scene();
  const withoutGit = async (question) => {
    vi.stubEnv("PATH", "");
    return find(question).finally(() => vi.unstubAllEnvs());
  };
  await find(ON_PARSE);
  expect(await withoutGit({ ...ON_PARSE, writes: PARSE })).toBeNull();

  const outline = vi.spyOn(registry, "outline");
  main.commit({ ...PARSE, "app.js": "main();\n" });
  await find(ON_PARSE);
  expect(await withoutGit(ON_PARSE)).not.toBeNull();
  expect(new Set(outline.mock.calls.map(([path]) => path))).toEqual(new Set(["lib/a.js"]));
});
