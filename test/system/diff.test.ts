import fs from "node:fs";
import { expect, test } from "vitest";
import { CART, FLOOR, openShop } from "../support/shop.ts";
import { openTerminal } from "../support/terminal.ts";

test("in a shared checkout an id gives that intent's files: a patch in a pipe, and safe text in the pager", async () => {
  const { sandbox, start, intentOf } = await openShop({ together: true });
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR);
  await a.write("notes é.txt", "\x1b[8mhidden\r\n");
  await a.shell("printf '\\377\\0' > logo.bin");
  await b.write("b.txt", "b\n");
  sandbox.git("config", "diff.noprefix", "true");
  const { id } = await intentOf("A");

  const copy = sandbox.addWorktree("copy");
  const piped = await sandbox.start(["sh", "-c", `tether diff ${id} | git -C ${copy} apply`]).ended;
  expect(piped).toMatchObject({ code: 0, stderr: expect.stringContaining("left out as not changed by") });
  for (const file of [CART, "notes é.txt", "logo.bin"])
    expect(fs.readFileSync(`${copy}/${file}`)).toEqual(fs.readFileSync(sandbox.path(file)));
  expect(fs.existsSync(`${copy}/b.txt`)).toBe(false);

  fs.writeFileSync(Buffer.from(sandbox.path("n\xff"), "latin1"), "not named in UTF-8\n");
  sandbox.git("config", "pager.diff", "sed s/^/paged:/");
  sandbox.git("config", "color.diff.new", "blue");
  const terminal = openTerminal(sandbox, ["tether", "diff"]);
  await terminal.ended;
  expect(terminal.output().toString()).toContain("paged:\x1b[34m+<U+001B>[8mhidden\x1b[m");
  expect(terminal.screen()).toMatch(/paged:\+b\n.*"b\/n\\377"/s);

  expect(await sandbox.tether(["diff", "nothing"])).toMatchObject({ code: 1, stdout: "" });
});
