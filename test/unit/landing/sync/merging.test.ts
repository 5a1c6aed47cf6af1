import fs from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { mergeJson } from "../../../../src/landing/merging/json.ts";
import { findExecutable } from "../../../../src/system/executable.ts";
import { runs } from "../../../support/fuzzing.ts";
import { folderOf } from "../../../support/scratch-folder.ts";
import { family, lines, synced } from "../../../support/syncing.ts";

const json = (value, indent = "\t") => `${JSON.stringify(value, null, indent)}\n`;
const mergeTexts = (base, ours, theirs) =>
  mergeJson({ base: Buffer.from(base), ours: Buffer.from(ours), theirs: Buffer.from(theirs) })?.toString();

/** Puts a git on the PATH that refuses `merge-tree --write-tree`, as one before 2.38 does. */
function useOldGit() {
  const folder = folderOf();
  const script = `#!/bin/sh\ncase "$*" in *--write-tree*) exit 129;; esac\nexec ${findExecutable("git")} "$@"\n`;
  fs.writeFileSync(`${folder}/git`, script, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
}

test.each(["new", "old"])(
  "with %s git, shared files, renames and the user's driver all merge",
  async (age) => {
    const files = (name) => ({
      "package.json": json({ dependencies: { a: "1", ...(name && { [name]: "1" }), z: "1" } }),
      "CHANGELOG.md": `# Changes\n\n${name ? `- Both\n- ${name}\n` : ""}- Old\n`,
      "yarn.lock": `${name}\n`,
      "driven.lock": `${name}\n`,
    });
    const { main, child } = family({
      ...files(""),
      ".gitattributes": "driven.lock merge=mine\n",
      marked: "0\n",
    });
    if (age === "old") {
      useOldGit();
      // An old git reads the attributes from the index. A new one that stands in for it does not.
      main.write({ ".git/info/attributes": "driven.lock merge=mine\n" });
    }
    main.git("config", "merge.mine.driver", "echo driven > %A");
    main.commit({ ...files("m"), f: null, moved: lines(), marked: "M\n" });
    child.commit({ ...files("c"), f: lines("C") }).write({ marked: "C\n" });

    const result = await synced(child, { onConflict: "markers" });
    expect(result).toMatchObject({ staleLockfiles: ["yarn.lock"], conflicts: ["marked"] });
    expect([...Object.keys(files("")), "moved", "marked"].map((file) => child.read(file))).toEqual([
      json({ dependencies: { a: "1", c: "1", m: "1", z: "1" } }),
      "# Changes\n\n- Both\n- m\n- c\n- Old\n",
      "m\n",
      "driven\n",
      lines("C"),
      "<<<<<<< incoming\nM\n=======\nC\n>>>>>>> yours\n",
    ]);
  },
);

test("npm makes a conflicted lockfile again, and runs no script", async () => {
  const marker = `${folderOf()}/ran`;
  const manifest = (name, dependencies) =>
    json({ name, version: "1.0.0", dependencies, scripts: { prepare: `touch ${marker}` } });
  const files = (name) => {
    const dependencies = name ? { [name]: `file:${name}` } : {};
    return {
      "package.json": manifest("app", dependencies),
      "package-lock.json": json({ name: "app", lockfileVersion: 3, packages: { "": { dependencies } } }),
      ...(name && { [`${name}/package.json`]: manifest(name, {}) }),
    };
  };
  const { main, child } = family(files(""));
  vi.stubEnv("HOME", folderOf());
  main.commit(files("m"));
  expect((await synced(child.commit(files("c")))).staleLockfiles).toEqual([]);
  expect(Object.keys(JSON.parse(child.read("package-lock.json")).packages)).toEqual(
    expect.arrayContaining(["node_modules/c", "node_modules/m"]),
  );
  expect(fs.existsSync(marker)).toBe(false);
});

test("replayed commits are signed if the user's are", async () => {
  const { main, child } = family();
  main.commit({ news: "1\n" });
  child.commit({ own: "1\n" });
  const signer = `${folderOf()}/gpg`;
  const script = '#!/bin/sh\ncat >/dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho signature\n';
  fs.writeFileSync(signer, script, { mode: 0o755 });
  main.git("config", "gpg.program", signer);
  main.git("config", "commit.gpgSign", "true");
  await synced(child);
  expect(child.git("cat-file", "commit", "HEAD")).toContain("gpgsig signature");
});

test("JSON merges by key, and conflicts only where one key has two new values", () => {
  const object = fc.dictionary(fc.constantFrom("a", "b", "c", "toString"), fc.nat(2), {
    noNullPrototype: true,
  });
  const valueIn = (each, key) => (Object.hasOwn(each, key) ? each[key] : undefined);
  const property = fc.property(object, object, object, (base, ours, theirs) => {
    const keys = Object.keys({ ...base, ...ours, ...theirs });
    const values = keys.map((key) => [key, ...[base, ours, theirs].map((each) => valueIn(each, key))]);
    const merged = mergeTexts(...[base, ours, theirs].map((each) => json({ in: each }, 2)));
    expect(merged === undefined).toBe(values.some(([, ...sides]) => new Set(sides).size === 3));
    if (merged === undefined) return;
    const expected = values.map(([key, was, our, their]) => [key, our === was ? their : our]);
    expect(Object.entries(JSON.parse(merged).in).sort()).toEqual(
      expected.filter(([, value]) => value !== undefined).sort(),
    );
  });
  fc.assert(property, runs(300));
});

test("a JSON merge leaves the layout of what it does not change", () => {
  const text = (scripts) => `{\r\n    "files": ["a", "b"],\r\n    "scripts": {\r\n${scripts}\r\n    }\r\n}`;
  const [test, lint, build] = ["test", "lint", "build"].map((name) => `        "${name}": "x"`);
  expect(mergeTexts(text(test), text(`${test},\r\n${lint}`), text(`${test},\r\n${build}`))).toBe(
    text([test, build, lint].join(",\r\n")),
  );
});
