import fs from "node:fs";
import { expect, test } from "vitest";
import { installed, manifest, newClone } from "../../../support/worktrees.ts";

test("only ignored files that match .worktreeinclude are copied, and none that could be committed there", async () => {
  const { main, notes, open } = newClone(
    { ".worktreeinclude": ".env\nnotes/*.md\nuntracked\nsecret\n" },
    { "a/.env": "A", ".env.other": "", "notes/n.md": "N", untracked: "", secret: "" },
  );
  main.write({ ".gitignore": `${main.read(".gitignore")}secret\n` });
  fs.symlinkSync(main.path("a/.env"), main.path(".env"));
  const copy = await open("x");
  expect(copy.git("ls-files", "--others").split("\n")).toEqual([".env", "a/.env", "notes/n.md"]);
  expect(fs.realpathSync(copy.path(".env"))).toBe(copy.path("a/.env"));
  expect(notes).toEqual([expect.stringContaining("were not copied: secret.")]);
});

test("a workspace's node_modules are copies, and nothing in them leads back", async () => {
  const { main, folder, notes, open } = newClone(
    {
      ".gitignore": "/node_modules/\n",
      "package.json": manifest({ a: "1" }, { workspaces: ["web"] }),
      "web/package.json": manifest({ b: "1" }),
    },
    { ...installed("a"), ...installed("b", "1.0.0", "web/node_modules"), "../store/file": "" },
  );
  const links = {
    relative: "../web",
    absolute: main.path("web"),
    around: "../../main/web",
    out: "../../store",
  };
  for (const [name, target] of Object.entries(links))
    fs.symlinkSync(target, main.path(`node_modules/${name}`));
  fs.linkSync(`${folder}/store/file`, main.path("node_modules/a/linked"));
  main.write({ "node_modules/.bin/a": `NODE_PATH="${main.path("node_modules")}"` }, 0o755);

  const copy = await open("x");
  expect(Object.keys(links).map((name) => fs.realpathSync(copy.path(`node_modules/${name}`)))).toEqual([
    ...Array(3).fill(copy.path("web")),
    `${folder}/store`,
  ]);
  expect(fs.statSync(copy.path("node_modules/a/linked")).nlink).toBe(1);
  expect(copy.read("node_modules/.bin/a")).toBe(`NODE_PATH="${copy.path("node_modules")}"`);
  expect(fs.statSync(copy.path("node_modules/.bin/a")).mode & 0o111).toBe(0o111);
  expect(copy.read("web/node_modules/b/package.json")).toBeDefined();
  expect([copy.status(), notes]).toEqual([[], []]);
});

test("node_modules comes from whichever worktree has installed the same lockfile", async () => {
  const lock = (version) => ({
    "package-lock.json": JSON.stringify({ packages: { "node_modules/a": { version } } }),
  });
  const { main, notes, open } = newClone(
    { "package.json": manifest({ a: "*" }), ...lock("1.0.0") },
    installed("a"),
  );
  const upgrade = main.branch("upgrade").commit(lock("2.0.0"));
  main.git("branch", "early", "upgrade");
  expect(fs.existsSync((await open("early")).path("node_modules"))).toBe(false);
  expect(notes).toEqual([expect.stringMatching(/^not installed in .*: a\. /)]);

  // The main checkout now has that lockfile too, and an install that is out of date.
  upgrade.write(installed("a", "2.0.0"));
  main.git("merge", "upgrade");
  expect((await open("late")).read("node_modules/a/package.json")).toContain("2.0.0");
});

test("with no lockfile, the manifests' dependencies must be the same", async () => {
  const { main, open } = newClone({ "package.json": manifest({ a: "1" }) }, installed("a"));
  main.write({ "package.json": manifest({ a: "1" }, { version: "2" }) });
  expect(fs.existsSync((await open("same")).path("node_modules/a"))).toBe(true);
  main.commit({ "package.json": manifest({ a: "2" }) }).write({ "package.json": manifest({ a: "3" }) });
  expect(fs.existsSync((await open("other")).path("node_modules"))).toBe(false);
});
