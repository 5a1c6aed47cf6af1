import { expect, vi } from "vitest";
import { Branch, PLAIN_GIT } from "./branches.ts";
import { folderOf } from "./scratch-folder.ts";

/** A file of three lines that merge apart from each other. */
export const lines = (one = "one", two = "two", three = "three") =>
  `${[one, two, three].join("\n-\n-\n-\n")}\n`;

/** A clone with the file `f`, and the branches `parent` and `child`. */
export function family(files = {}, ...options) {
  for (const [name, value] of Object.entries(PLAIN_GIT)) vi.stubEnv(name, value);
  const main = Branch.init(folderOf(), { f: lines(), ...files }, ...options);
  return { main, parent: main.branch("parent"), child: main.branch("child") };
}

export async function synced(branch, request = {}) {
  const result = await branch.sync(request);
  expect(result.outcome, JSON.stringify(result)).toBe("synced");
  return result;
}

/** Expects a sync to be blocked, with one line, and to change nothing. */
export async function expectBlocked(branch, reason, request = {}) {
  const before = branch.state();
  const result = await branch.sync(request);
  expect(result).toEqual({ outcome: "blocked", reason: expect.stringMatching(reason) });
  expect(result.reason).not.toContain("\n");
  expect(branch.state()).toEqual(before);
}
