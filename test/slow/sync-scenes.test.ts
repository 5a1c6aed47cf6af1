// A few of the scenes that `npm run bench:scenes` plays 500 of.
import { expect, test, vi } from "vitest";
import { PLAIN_GIT } from "../support/branches.ts";
import { playScene } from "../support/sync-scenes.ts";

test.each([1, 19, 96, 138, 160, 188, 356])(
  "scene %i loses no change, doubles none and ends with no conflict",
  async (seed) => {
    for (const [name, value] of Object.entries(PLAIN_GIT)) vi.stubEnv(name, value);
    await expect(playScene(seed)).resolves.toEqual(expect.any(Number));
  },
);
