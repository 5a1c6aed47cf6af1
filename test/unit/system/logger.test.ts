import fs from "node:fs";
import { expect, test } from "vitest";
import { logPath, openLogger } from "../../../src/system/logger.ts";
import { newSandbox } from "../../support/acting.ts";

test("an entry does not bring a deleted clone back, and later ones are written once they can be", () => {
  const clone = { stateFolder: newSandbox({ git: false }).path("state") };
  const log = openLogger(clone, "shim");
  log.warn("lost");
  expect(fs.existsSync(clone.stateFolder)).toBe(false);
  fs.mkdirSync(clone.stateFolder);
  log.warn("kept");
  expect(JSON.parse(fs.readFileSync(logPath(clone, "shim"), "utf8"))).toMatchObject({ msg: "kept" });
});
