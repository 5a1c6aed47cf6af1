import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Histories } from "../../../../src/master/snapshots/histories.ts";
import { filesOf } from "../../../../src/master/snapshots/listing.ts";
import { Versions } from "../../../../src/master/snapshots/versions.ts";
import { SnapshotStore } from "../../../../src/master/sqlite/snapshot-store.ts";
import { openDatabase } from "../../../../src/store/database.ts";
import { newSandbox } from "../../../support/acting.ts";

const DAY = 24 * 3600_000;
const NO_LIMITS = { ageMs: 1000 * DAY, count: 1000, bytes: 1e9 };

/** Six snapshots, a day apart, each with another 10 KB in one file and the same text in a second. */
async function sixSnapshots() {
  const sandbox = newSandbox();
  fs.mkdirSync(sandbox.stateFolder);
  const database = openDatabase(`${sandbox.stateFolder}/tether.db`);
  onTestFinished(() => void database.close());
  const [store, versions] = [new SnapshotStore(database), new Versions(sandbox.stateFolder)];
  const histories = new Histories({ store, versions, inGit: true, isAlive: () => true, wake() {} });
  sandbox.write("steady", "the same\n");
  const contents = Array.from({ length: 6 }, () => randomBytes(10_000));
  for (const [day, content] of contents.entries()) {
    sandbox.write("changing", content);
    await histories.use(sandbox.repo, async (history) => {
      await history.update({ counted: [] }, [], true);
      history.addSnapshot({ before: "call", at: day * DAY });
    });
  }
  const held = () =>
    Promise.all(
      store.latestSnapshots(10).map(async (snapshot) => {
        const files = filesOf(snapshot, store);
        return [await versions.read(files.get("changing")), String(await versions.read(files.get("steady")))];
      }),
    );
  const blobCount = () =>
    fs
      .readdirSync(`${sandbox.stateFolder}/snapshots`, { recursive: true })
      .filter((path) => path.includes("/")).length;
  return { histories, contents, held, blobCount };
}

test.each([
  ["nothing", {}, 6],
  ["age", { ageMs: 2.5 * DAY }, 2],
  ["count", { count: 4 }, 4],
  ["size", { bytes: 45_000 }, 3],
  ["a size that the newest alone exceeds", { bytes: 1 }, 1],
])("pruning by %s leaves the newest snapshots whole, and no other blob", async (_by, limits, left) => {
  const { histories, contents, held, blobCount } = await sixSnapshots();
  histories.pruneIfDue(6 * DAY, { ...NO_LIMITS, ...limits });
  expect(await held()).toEqual(contents.slice(-left).map((content) => [content, "the same\n"]));
  // The steady file, and the version that the oldest snapshot's replaced.
  expect(blobCount()).toBe(Math.min(6, left + 1) + 1);
});
