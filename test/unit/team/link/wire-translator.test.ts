// What is rewritten on the way to a team master, and back.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { markOf, sampleMarks } from "../../../../src/intents/line-diff.ts";
import { moveSchemas } from "../../../../src/intents/moves/schemas.ts";
import { openDatabase } from "../../../../src/store/database.ts";
import { KeptMarksStore } from "../../../../src/team/link/kept-marks-store.ts";
import { handlesIn, WireTranslator } from "../../../../src/team/link/wire-translator.ts";
import { folderOf } from "../../../support/scratch-folder.ts";

function borderOf(site) {
  const database = openDatabase(`${folderOf({})}/tether.db`);
  database.pragma("synchronous = OFF");
  onTestFinished(() => database.close());
  return new WireTranslator(site, new KeptMarksStore(database));
}

const marks = fc.array(fc.string().map(markOf)).map(sampleMarks);
const worktree = fc.string().map((path) => `/${path}`);
const work = fc.record({
  worktree,
  pending: fc.array(fc.record({ unseenIn: fc.array(worktree) })),
  footprints: fc.array(fc.record({ worktree, wrote: marks })),
  unmerged: fc.array(fc.record({ worktree, marks: fc.array(marks) })),
});

test("a clone gets back what it sent, and nobody else gets its marks or takes its worktrees for their own", () => {
  const [ours, theirs] = [borderOf("desk@1"), borderOf("laptop@2")];
  fc.assert(
    fc.property(work, (original) => {
      const sent = ours.send(original);
      expect(ours.receive(sent)).toEqual(original);
      const seen = theirs.receive(sent);
      expect([...handlesIn(original)].filter((mark) => JSON.stringify([sent, seen]).includes(mark))).toEqual(
        [],
      );
      const places = [seen, ...seen.footprints, ...seen.unmerged].map((each) => each.worktree);
      for (const place of [...places, ...seen.pending.flatMap(({ unseenIn }) => unseenIn)])
        expect(place).toMatch(/^desk@1:\//);
    }),
    { seed: 8, numRuns: 40 },
  );
});

test("marks that are lost do not read as work that has landed", () => {
  const sent = borderOf("desk@1").send({ marks: [[markOf("a line")]] });
  expect(borderOf("desk@1").receive(sent).marks[0]).toHaveLength(1);
});

// Adding a field to a move sends it to the team. Add it here only once docs/reference/teams.md allows for it.
const TEXT_THAT_LEAVES = `
  after agent aim alreadyHas base baseBranch before branch call cause changes command concept contract developer erased
  evidence files folder fork id intent listed marks names newThings newTypes over path paths place removes result session
  commit commits stash lineage other ref snapshot tip to versions entry landing message seen
  stamp started steps subject summary symbol symbols terms unseenIn uses why worktree wrote`;

test("no text leaves in a field that has not been considered", () => {
  const fields = new Set();
  const visit = (schema, name) => {
    if ([schema.type].flat().includes("string") && !schema.enum && !schema.const) fields.add(name);
    for (const [key, child] of Object.entries(schema.properties ?? {})) visit(child, key);
    for (const child of [schema.items, schema.prefixItems, schema.anyOf].flat())
      if (child) visit(child, name);
  };
  for (const { params } of Object.values(moveSchemas)) visit(z.toJSONSchema(params, { io: "input" }));
  expect([...fields].sort()).toEqual(TEXT_THAT_LEAVES.trim().split(/\s+/).sort());
});
