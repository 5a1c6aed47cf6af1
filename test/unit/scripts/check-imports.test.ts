import { expect, test } from "vitest";
import { newSandbox } from "../../support/acting.ts";
import { PROJECT } from "../../support/sandbox.mjs";

test.each([
  ["shim/a.ts", 'import { b } from "../core/b.ts";', 0],
  ["core/redaction/a.ts", 'import { b } from "../b.ts";', 0],
  ["core/a.ts", 'import type { B } from "../shim/b.ts";', 1],
  ["store/a.ts", 'await import("../cli/b.ts");', 1],
  ["profiles/claude/a.ts", 'export * from "../../shim/b.ts";', 1],
  ["dashboard/page/a.tsx", 'import type { B } from "../../cli/b.ts";', 1],
  ["harness/a.ts", 'import { b } from "../master/b.ts";', 1],
  ["master/a.ts", 'import { b } from "../memory/threads/notes.ts";', 0],
  ["master/a.ts", 'import { b } from "../memory/recall/b.ts";', 1],
  ["profiles/claude/a.ts", 'import { b } from "../kit/b.ts";', 0],
  ["profiles/claude/a.ts", 'import { b } from "../codex/b.ts";', 1],
  ["intents/a.ts", 'import { b } from "node:fs";', 1],
  ["utils/a.ts", "", 1],
])("%s with `%s` exits %i", async (file, source, code) => {
  const sandbox = newSandbox({ git: false, files: { [`src/${file}`]: source } });
  expect(await sandbox.start(["node", `${PROJECT}/scripts/check-imports.mjs`]).ended).toMatchObject({ code });
});
