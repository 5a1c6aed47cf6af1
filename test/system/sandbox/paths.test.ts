import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellQuote } from "../../../src/core/text.ts";
import { confined, scratch } from "../../support/confined.ts";

const CONTENT = "#content\n";

/** By access under workspace-write. A cache is writable under read-only too. */
const TABLE = {
  write: [
    "a.txt",
    "deep/er/a.txt",
    ".env.example",
    "py/.env/lib.py",
    "inward",
    "up/../er/a.txt",
    ".git/description",
  ],
  cache: ["~/.npm/entry", "~/.cargo/registry/entry", "~/.m2/repository/entry", "~/.cache/pip/entry"],
  read: [
    ...["../outside.txt", "outward", "~/notes.txt", "~/.npmrc", "~/.cargo/bin/tool", "~/.cargo/config.toml"],
    ...["~/.cache/tether/proof", "~/.config/tether/skills/s/bin/tool", "skills/s/SKILL.md"],
    ...[".git/config", ".git/hooks/pre-push", ".husky/_/pre-commit", "shared.gitconfig", "to-config"],
    ...[".git/modules/m/config", "vendor/lib/.git/config"],
  ],
  hidden: [
    ...[
      ".env",
      ".envrc",
      "deep/er/.env.local",
      ".envs/production",
      "to-env",
      "keys.txt",
      "../.env",
      "~/.env",
    ],
    ...[".tether/notes", ".git/tether/tether.db-wal", "to-state/tether.db-wal", "../run/tether/file"],
    ...["~/.config/tether/config.yaml", "~/.config/tether/trusted/a.json", "~/.ssh/id_ed25519"],
    "~/.config/tether/tokens/clone/address",
    ...["~/.claude/.credentials.json", "~/.codex/auth.json", "~/.local/share/opencode/auth.json"],
    ...["~/.aws/credentials", "~/.config/gh/hosts.yml", "~/.git-credentials", "~/.kube/config"],
    ...["~/.docker/config.json", "~/.bash_history", "~/.claude/projects/shop/session.jsonl"],
  ],
};
const LINKS = {
  inward: "a.txt",
  up: "deep/er",
  outward: "../outside.txt",
  "to-config": ".git/config",
  "to-env": ".env",
  "to-state": ".git/tether",
  ".env.linked": "keys.txt",
};

function furnish() {
  const box = scratch();
  const onHost = (path) => (path.startsWith("~") ? box.home + path.slice(1) : `${box.repo}/${path}`);
  box.git("config", "core.hooksPath", ".husky/_");
  box.git("config", "include.path", "../shared.gitconfig");
  for (const folder of ["../run/tether", ".git/tether", "deep/er"]) {
    fs.mkdirSync(box.path(folder), { recursive: true, mode: 0o700 });
  }
  box.write("py/.env/pyvenv.cfg", "");
  for (const [link, target] of Object.entries(LINKS)) fs.symlinkSync(target, box.path(link));
  for (const path of Object.values(TABLE).flat()) {
    if (!path.includes("/../")) fs.mkdirSync(join(onHost(path), ".."), { recursive: true });
    fs.appendFileSync(onHost(path), CONTENT);
  }
  return box;
}

function allows(resolve, path, access) {
  try {
    return Boolean(resolve(path, access));
  } catch (error) {
    expect(error.message).toMatch(/ is (hidden|read-only): [\w.]/);
    return false;
  }
}

test.each(["workspace-write", "read-only", "full-access"])(
  "commands and resolve agree under %s",
  async (mode) => {
    const box = furnish();
    const { sh, resolve } = await confined(box, mode, { protectedPaths: [box.path("skills/s")] });
    const rows = Object.entries(TABLE).flatMap(([kind, paths]) => paths.map((path) => ({ kind, path })));
    const line = (path, read, write) => `${path} ${read ? "r" : "-"}${write ? "w" : "-"}`;
    const isOpen = mode === "full-access";
    const expected = rows.map(({ kind, path }) =>
      line(
        path,
        isOpen || kind !== "hidden",
        isOpen || kind === "cache" || (kind === "write" && mode !== "read-only"),
      ),
    );

    const resolved = rows.map(({ path }) =>
      line(path, allows(resolve, path, "read"), allows(resolve, path, "write")),
    );
    expect(resolved).toEqual(expected);
    const tries = rows.map(
      ({ path }) =>
        `r=-; w=-; grep -q '#content' ${path} && r=r; echo >>${path} && w=w; echo ${shellQuote(path)} $r$w`,
    );
    expect((await sh(`exec 2>/dev/null\n${tries.join("\n")}`)).output.trimEnd().split("\n")).toEqual(
      expected,
    );
  },
);

test("resolve gives real paths, of files yet to be made too, and explains a refusal", async () => {
  const box = scratch({ files: { "sub/a": "" } });
  fs.symlinkSync(join(box.home, "new"), box.path("sub/dangling"));
  fs.symlinkSync("loop", box.path("sub/loop"));
  const { resolve } = await confined(box, "workspace-write", { cwd: box.path("sub") });
  expect(resolve("../new/file", "write")).toBe(box.path("new/file"));
  expect(resolve("dangling", "read")).toBe(join(box.home, "new"));
  expect(() => resolve("dangling", "write")).toThrow(`may write only in ${box.repo} and /tmp`);
  expect(() => resolve("loop", "read")).toThrow("loop of symbolic links");
  expect(() => resolve(".env.new", "write")).toThrow("hidden");
  expect(() => resolve("../.git/commondir", "write")).toThrow("git takes its config");
  expect(() => resolve("/proc/version", "read")).toThrow("not an ordinary file");
  for (const path of ["", "a\0b"]) expect(() => resolve(path, "read")).toThrow("is not a path");
});

test.each(["workspace-write", "read-only"])(
  "under %s, /tmp is the session's own until it closes",
  async (mode) => {
    const box = scratch();
    const [one, other] = [await confined(box, mode), await confined(box, mode)];
    const name = `note-${process.pid}`;
    await one.sh(`echo one >"$TMPDIR/${name}"; ln -s /tmp/${name} /tmp/link`);
    const real = one.resolve("/tmp/link", "write");
    expect(one.resolve(real, "write")).toBe(real);
    fs.appendFileSync(real, "two\n");
    expect((await one.sh(`cat /tmp/${name}`)).output).toBe("one\ntwo\n");
    expect((await other.sh(`cat /tmp/${name} || cat ${real}`)).exitCode).toBe(1);
    expect(fs.existsSync(`/tmp/${name}`)).toBe(false);
    one.close();
    expect(fs.existsSync(real)).toBe(false);
  },
);

test("an .env file that appears during a session is hidden from the next command", async () => {
  const box = scratch();
  const { sh } = await confined(box);
  box.write("late/.env", `KEY=${"s".repeat(30)}\n`);
  expect((await sh("cat late/.env")).output).toMatch(/^# Hidden by the sandbox\. +\n$/);
  fs.rmSync(box.path("late"), { recursive: true });
  expect((await sh("ls")).output).toBe("");
});
