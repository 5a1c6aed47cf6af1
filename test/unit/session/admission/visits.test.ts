import fs from "node:fs";
import { relative } from "node:path";
import { expect, test } from "vitest";
import { findOtherClones } from "../../../../src/session/admission/visits/other-clones.ts";
import { pathsReachedBy } from "../../../../src/session/admission/visits/reached-paths.ts";
import { planIn } from "../../../../src/session/admission/visits/visiting-plan.ts";
import { moveStateIntoGit } from "../../../../src/system/earlier-state.ts";
import { newSandbox } from "../../../support/acting.ts";

test.each([
  ["npm test", []],
  ["cd ../unused && npm run format", ["unused"]],
  ["git -C ../unused reset --hard", ["unused"]],
  ["echo x > ../unused/a.js", ["unused"]],
  ["../unused/bin/tool ../unused/config", []],
  ["node fix.js ../used/a.js", ["used"]],
  [`python3 -c 'open("../used/a.js", "w")'`, ["used"]],
  ["npm --prefix=../used run format", ["used"]],
  ["make -C vendor", ["repo/vendor"]],
  ["git submodule update --force", ["repo/vendor"]],
  ["rm -rf ../unused vendor/.git", []],
  ["rm -rf ../used", ["used"]],
])("%s is also judged by %j", (command, clones) => {
  const heads = ["../unused", "../used", "vendor", "."].map((folder) => [`${folder}/.git/HEAD`, ""]);
  const files = { "../used/.git/tether/tether.db": "", ".gitmodules": "[submodule]\n\tpath = vendor\n" };
  const { root, repo } = newSandbox({ git: false, files: { ...Object.fromEntries(heads), ...files } });
  const own = { worktree: repo, stateFolder: `${repo}/.git/tether` };
  const found = findOtherClones(own, pathsReachedBy({ kind: "shell", command, cwd: repo }));
  expect(found.map(({ workspace }) => relative(root, workspace.worktree))).toEqual(clones);
});

test("a plan claims in another clone only what it names there", () => {
  const plan = { summary: "Tidy app/b.js.", steps: [], changes: ["app/a.js#parse", "lib/c.js"] };
  const stated = { plans: [plan], cwd: "/no/such", home: "/no/such" };
  expect(planIn("/no/such/app", { ...stated, editsAreSeen: true }).changes).toEqual(["a.js#parse"]);
  expect(planIn("/no/such/app", { ...stated, editsAreSeen: false }).changes).toEqual(["a.js#parse", "b.js"]);
  expect(planIn("/no", { ...stated, editsAreSeen: true }).changes).toEqual([]);
});

test("state that a repository ships is not taken for the user's", async () => {
  const sandbox = newSandbox({ files: { ".tether/tether.db": "", ".tether/team.json": "{}" } });
  await moveStateIntoGit(sandbox.repo);
  expect(fs.existsSync(sandbox.path(".git/tether"))).toBe(false);
});
