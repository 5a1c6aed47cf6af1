import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test, vi } from "vitest";
import { recoverFromKilledSync } from "../../../../src/landing/sync/sync.ts";
import { Branch } from "../../../support/branches.ts";
import { folderOf } from "../../../support/scratch-folder.ts";
import { expectBlocked, family, lines, synced } from "../../../support/syncing.ts";

/** A child with work of every kind, behind a base that changes, adds and removes files, and turns one into a folder. */
function behind() {
  const { main, child } = family({ gone: "1\n", turns: "1\n", ".gitignore": "*.env\n" });
  main.write({ turns: null }).commit({ f: lines("M"), gone: null, "turns/folder": "1\n", "new/file": "1\n" });
  child.commit({ own: "1\n" }).write({ staged: "1\n" }).git("add", "staged");
  child.write({ f: lines("one", "C"), untracked: "1\n" });
  return { main, child };
}

test("git's unfinished business blocks a sync", async () => {
  const { main, child } = family();
  main.commit({ f: lines("M") });
  child.commit({ f: lines("C") });
  for (const [start, reason, end] of [
    ["rebase main", /a rebase is in progress/, "rebase --abort"],
    ["merge main", /a merge is in progress/, "merge --abort"],
    ["bisect start", /a bisection is in progress/, "bisect reset"],
    ["switch --detach", /HEAD is detached/, "switch child"],
    ["switch --orphan fresh", /fresh has no commit yet/, "switch child"],
  ]) {
    child.tries(start.split(" "), ["version"]);
    await expectBlocked(child, reason);
    child.git(...end.split(" "));
  }
  main.write({ ".git/worktrees/child/index.lock": "" });
  await expectBlocked(child, /index is locked.*index\.lock/);
});

test("a hook that refuses, a filter that fails and a file in the way each leave the tree as it was", async () => {
  const { main, child } = behind();
  const hook = ".git/hooks/reference-transaction";
  main.write({ [hook]: "#!/bin/sh\necho Not today >&2\nexit 1\n" }, 0o755);
  await expectBlocked(child, /reference-transaction hook.*Not today/);
  main.write({ [hook]: null, ".git/info/attributes": "new/file filter=broken\n" });
  main.git("config", "filter.broken.required", "true");
  main.git("config", "filter.broken.smudge", "false");
  await expectBlocked(child, /filter broken failed/);
  main.write({ ".git/info/attributes": null, "secret.env": "theirs\n" }).git("add", "--force", "secret.env");
  main.commit();
  await expectBlocked(
    child.write({ "secret.env": "mine\n" }),
    /secret\.env is not tracked, and is in the way/,
  );
  child.write({ "secret.env": null }).git("update-index", "--assume-unchanged", "gone");
  await expectBlocked(child.write({ gone: "hidden\n" }), /gone has changes/);
});

test("a file that is written while the sync is worked out is merged too", async () => {
  const { main, child } = behind();
  const once = `#!/bin/sh\nrm "$0"\nprintf '${lines("one", "C", "late")}' > f\n`;
  main.write({ ".git/hooks/reference-transaction": once }, 0o755);
  await synced(child);
  expect(child.read("f")).toBe(lines("M", "C", "late"));
});

test("a disk that fills up half way leaves the tree as it was", async () => {
  const { child } = behind();
  const rename = fs.renameSync;
  vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (to === child.path("turns/folder")) throw Object.assign(new Error("no space"), { code: "ENOSPC" });
    rename(from, to);
  });
  await expectBlocked(child, /the disk is full/);
});

test("a sync that is killed at any rename is put back", async () => {
  const { child } = behind();
  const program = join(folderOf(), "sync.cjs");
  const contents = `
    import fs from "node:fs";
    import { Branch } from "../../../support/branches.ts";
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => {
      rename(from, to);
      if (to.endsWith(process.argv[2])) process.kill(process.pid, "SIGKILL");
    };
    new Branch("child", process.cwd()).sync();`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile: program, bundle: true, platform: "node", mainFields: ["module", "main"] });
  const before = child.state();
  for (const lastWritten of ["child/f", "child/index"]) {
    expect(spawnSync(process.execPath, [program, lastWritten], { cwd: child.worktree }).signal).toBe(
      "SIGKILL",
    );
    expect(child.read("f")).toBe(lines("M", "C"));
    expect(await recoverFromKilledSync(child.worktree)).toBe(true);
    expect(child.state()).toEqual(before);
  }
  expect(await recoverFromKilledSync(child.worktree)).toBe(false);
  await synced(child);
  expect(child.status()).toEqual([" M f", "A  staged", "?? untracked"]);
});

test("files pass through the user's filters, in a SHA-256 clone with no identity", async () => {
  const { main, parent, child } = family(
    { ".gitattributes": "*.big filter=store\n" },
    "--object-format=sha256",
  );
  main.git("config", "filter.store.clean", "tr a-z A-Z");
  main.git("config", "filter.store.smudge", "tr A-Z a-z");
  main.git("config", "--remove-section", "user");
  main.git("config", "user.useConfigOnly", "true");
  for (const text of ["first\n", "second\n"])
    await synced(child, { add: [parent.write({ "a.big": text }).work("a.big")] });
  expect([child.read("a.big"), child.git("show", "HEAD:a.big"), child.status()]).toEqual([
    "second\n",
    "SECOND",
    [],
  ]);
});

test.each(["--no-sparse-index", "--sparse-index"])(
  "a sparse checkout stays sparse, with %s",
  async (option) => {
    const { main, child } = family({ "in/a": "1\n", "out/a": "1\n" });
    child.git("sparse-checkout", "init", "--cone", option);
    child.git("sparse-checkout", "set", "in");
    main.commit({ "in/a": "2\n", "in/b": "2\n", "out/a": "2\n", "out/b": "2\n" });
    await synced(child.write({ f: lines("C") }));
    expect([child.read("in/b"), fs.existsSync(child.path("out")), child.status()]).toEqual([
      "2\n",
      false,
      [" M f"],
    ]);
    expect(child.git("ls-files", "-t", "out")).toBe("S out/a\nS out/b");
  },
);

test("a submodule follows the sync, once it has the commit", async () => {
  const { main, child } = family();
  const library = Branch.init(folderOf(), { version: "1\n" });
  const submodule = (branch, ...args) => branch.git("-c", "protocol.file.allow=always", "submodule", ...args);
  submodule(main, "add", library.worktree, "lib");
  main.commit();
  await synced(child);
  submodule(child, "update", "--init");
  library.commit({ version: "2\n" });
  submodule(main, "update", "--remote");
  main.commit();
  await expectBlocked(child, /the submodule lib lacks commit/);
  child.git("-C", "lib", "fetch");
  await synced(child);
  expect([child.read("lib/version"), child.status()]).toEqual(["2\n", []]);
  await expectBlocked(child, /uncommitted in the submodule/, {
    add: [main.write({ "lib/version": "3\n" }).work("lib/version")],
  });
});
