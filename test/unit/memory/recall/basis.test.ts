import { expect, test } from "vitest";
import { editItem } from "../../../../src/memory/control/edit.ts";
import { exportArchive } from "../../../../src/memory/control/export.ts";
import { buildContext } from "../../../../src/memory/recall/context.ts";
import { openWorkspace } from "../../../../src/system/workspace.ts";
import { remembering } from "../../../support/remembered.ts";
import { EDIT, finding, newSynthesis, prompt } from "../../../support/synthesis.ts";

const CLOCK = "Token expiry is compared in UTC, because the servers differ in their time zones.";
const FILE = "src/auth.js";

test("a memory is compared with its files as its session left them, or as they were when it was corrected", async () => {
  const { sandbox, database, session, run, memories } = await newSynthesis({
    observe: () => {
      sandbox.git("stash", "-q");
      return [finding(CLOCK, { files: [FILE] })];
    },
  });
  const workspace = await openWorkspace(sandbox.repo);
  const isFlagged = async (source = database) => {
    const { items } = await buildContext({ database: source, workspace, prompt: CLOCK, budgetTokens: 1500 });
    return items[0].text.includes(`changed since: ${FILE}`);
  };
  const head = sandbox.git("rev-parse", "HEAD").trim();
  sandbox.write(FILE, "the session's\nwork\n");
  await run(session([prompt(CLOCK), EDIT]));
  expect(await isFlagged()).toBe(true);
  sandbox.git("stash", "pop", "-q");
  expect(await isFlagged()).toBe(false);
  sandbox.commit();
  sandbox.write(FILE, "the session's\r\nwork\r\n");
  expect(await isFlagged()).toBe(false);

  sandbox.write(FILE, "later work\n");
  expect(await isFlagged()).toBe(true);
  editItem(database, memories()[0].id, { text: `${CLOCK} Still so.` }, workspace.worktree);
  expect(await isFlagged()).toBe(false);

  const archive = exportArchive(database);
  expect(archive.memories).toMatchObject([{ commit: head }]);
  expect(await isFlagged((await remembering(archive)).database)).toBe(false);
});
