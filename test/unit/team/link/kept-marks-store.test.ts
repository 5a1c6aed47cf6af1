import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../../../src/store/database.ts";
import { KeptMarksStore } from "../../../../src/team/link/kept-marks-store.ts";
import { folderOf } from "../../../support/scratch-folder.ts";

function storeIn(folder = folderOf()) {
  const database = openDatabase(join(folder, "tether.db"));
  onTestFinished(() => database.close());
  return new KeptMarksStore(database);
}

test("a list has one handle in one database, and another in the next", () => {
  const folder = folderOf();
  const handle = storeIn(folder).keep(["a", "b"]);
  const [reopened, other] = [storeIn(folder), storeIn()];
  expect(handle).toMatch(/^[\w-]{12}$/);
  expect([reopened.find(handle), other.find(handle)]).toEqual([["a", "b"], undefined]);
  expect(reopened.keep(["a", "b"])).toBe(handle);
  expect([reopened.keep(["ab"]), other.keep(["a", "b"])]).not.toContain(handle);
});

test("pruning spares what is in use, and what was lately kept again", () => {
  const store = storeIn();
  const clock = vi.spyOn(Date, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const handles = ["used", "renewed", "stale"].map((mark) => store.keep([mark]));
  clock.mockReturnValue(3_600_000);
  store.keep(["renewed"]);
  store.prune(new Set([handles[0]]), 1000);
  expect(handles.map((handle) => store.find(handle))).toEqual([["used"], ["renewed"], undefined]);
});
