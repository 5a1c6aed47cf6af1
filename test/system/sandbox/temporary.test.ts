// What everyday tools need of temporary folders. These run under bubblewrap and under sandbox-exec alike.
import fs from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { runtimeFolder } from "../../../src/system/paths.ts";
import { findProgram } from "../../../src/system/sandbox/programs.ts";
import { confined, scratch } from "../../support/confined.ts";

const MODES = ["read-only", "workspace-write"];
const WORKED = { exitCode: 0, output: "made\n" };

test.each(MODES)("mktemp, here-documents, /tmp and git work in %s mode, with no warning", async (mode) => {
  const box = scratch({ files: { "a.txt": "made\n" } });
  const { sh } = await confined(box, mode);
  const inTmp = `/tmp/${basename(box.root)}-note`;
  for (const script of [
    'file=$(mktemp) && echo made >"$file" && cat "$file" && rm "$file"',
    'folder=$(mktemp -d -t build.XXXXXX) && cp a.txt "$folder" && cat "$folder/a.txt" && rm -r "$folder"',
    "cd / && cat <<END\nmade\nEND",
    `echo made >${inTmp} && cat ${inTmp} && rm ${inTmp}`,
    "git status --short && git show HEAD:a.txt",
  ]) {
    expect(await sh(script), script).toMatchObject(WORKED);
  }
});

test.skipIf(!findProgram("make", "/usr/bin"))("make works, with no warning", async () => {
  const { sh } = await confined(scratch({ files: { Makefile: "all:\n\t@echo made\n" } }), "read-only");
  expect(await sh("make")).toMatchObject(WORKED);
});

test("checkouts under /tmp stay read-only, also a worktree that is added later", async () => {
  const [box, other] = [scratch(), scratch()];
  const { sh } = await confined(box, "read-only");
  const later = `${box.root}-later`;
  box.onClose(() => fs.rmSync(later, { recursive: true }));
  box.git("worktree", "add", later);
  for (const checkout of [box.repo, other.repo, later]) {
    expect(await sh(`touch ${checkout}/new.txt`), checkout).toMatchObject({ exitCode: 1 });
    expect(fs.existsSync(`${checkout}/new.txt`)).toBe(false);
  }
});

test("the runtime folder and another session's temporary folder stay hidden", async () => {
  const box = scratch();
  const [one, other] = [await confined(box), await confined(box)];
  await other.sh('echo private >"$TMPDIR/note"');
  const theirs = other.resolve((await other.sh('printf %s "$TMPDIR/note"')).output, "read");
  for (const path of [theirs, box.write(`${runtimeFolder()}/note`, "private\n")]) {
    expect(await one.sh(`cat ${path}`), path).toMatchObject({ exitCode: 1 });
    await one.sh(`echo changed >${path}`);
    expect(fs.readFileSync(path, "utf8")).toBe("private\n");
  }
});
