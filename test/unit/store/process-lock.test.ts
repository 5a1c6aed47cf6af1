import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { tryProcessLock } from "../../../src/store/process-lock.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { folderOf } from "../../support/scratch-folder.ts";

const TAKE = `try {
  require("better-sqlite3")(process.argv[1], { timeout: 0 }).exec("BEGIN IMMEDIATE");
  console.log("taken");
} catch (error) {
  console.log(error.code);
}`;

test("a holder that asks for its lock again still keeps other processes out", () => {
  const path = `${folderOf()}/some.lock`;
  const fromOutside = () =>
    spawnSync(process.execPath, ["-e", TAKE, path], { cwd: PROJECT, encoding: "utf8" }).stdout.trim();
  const lock = tryProcessLock(path);
  expect(tryProcessLock(path)).toBeUndefined();
  expect(fromOutside()).toBe("SQLITE_BUSY");
  lock.release();
  expect(fromOutside()).toBe("taken");
});
