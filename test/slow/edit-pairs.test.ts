import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { judgeEditPairs } from "../support/edit-pairs.ts";
import { FASTIFY } from "../support/sandbox.mjs";

async function expectAgreement(sandbox, count) {
  const pairs = [];
  for await (const pair of judgeEditPairs(sandbox, count)) pairs.push(pair);
  expect(pairs.filter(({ held, conflicts }) => held !== conflicts)).toEqual([]);
  expect(new Set(pairs.map(({ held }) => held))).toEqual(new Set([true, false]));
}

test(
  "an edit in another worktree is held exactly when git cannot merge it",
  () => expectAgreement(newSandbox({ tree: FASTIFY, files: {} }), 20),
  300_000,
);

test("so it is with a git that has no `merge-tree --write-tree`", async () => {
  const sandbox = newSandbox({ tree: FASTIFY, files: {} });
  const refuse = `case "$*" in *merge-tree*) touch ${sandbox.root}/refused; exit 129;; esac`;
  sandbox.write(`${sandbox.bin}/git`, `#!/bin/sh\n${refuse}\nexec /usr/bin/git "$@"\n`, 0o755);
  await expectAgreement(sandbox, 10);
  expect(sandbox.read(`${sandbox.root}/refused`)).toBe("");
}, 300_000);
