import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { act } from "../../support/harness.ts";
import { tokens } from "../../support/scripted-model.mjs";
import { branchesOf, newFamily, once } from "../../support/subagents.ts";

const files = {
  "price.js": "exports.price = (net) => net;\n",
  "label.js": "exports.label = (name) => name;\n",
  "check.js": `const { equal } = require("node:assert");
equal(require("./price.js").price(10.2), 12);
equal(require("./label.js").label("tea"), "TEA");
`,
};

test("one run splits a job among three subagents, two of which collide, and ends with all of it on its branch", async () => {
  const rounding = "edit replace price.js '(net) => net' '(net) => Math.round(net)'";
  const { sandbox, heard, tether } = await newFamily(
    {
      "Finish the shop": [
        act("edit write rate.js", "exports.rate = 1.2;\n"),
        [
          act("agent spawn --worktree Charge tax"),
          act("agent spawn --worktree Show whole amounts"),
          act("agent spawn --worktree Shout the names"),
        ],
        act("done Too soon"),
        act("agent wait"),
        act("done The shop is finished"),
      ],
      "Charge tax": [
        act("bash cat rate.js"),
        act(`edit replace price.js '=> net' '=> net * require("./rate.js").rate'`),
        once(/sub2: held by/, [act("done Tax is charged"), tokens(1000, 0)]),
      ],
      "Show whole amounts": [
        once(/sub1 +\| Replaced/, act(rounding)),
        act("edit write price.js", 'exports.price = (net) => Math.round(net * require("./rate.js").rate);\n'),
        act("done Amounts are whole"),
      ],
      "Shout the names": [act("edit replace label.js '=> name' '=> name.toUpperCase()'"), act("done")],
    },
    { files },
  );
  const args = ["run", "-w", "shop", "--subagents", "3", "--verify", "node check.js", "--json"];
  const { code, stdout } = await tether(...args, "Finish the shop");
  expect(code).toBe(0);

  expect(heard("Charge tax")).toContain("exports.rate = 1.2");
  expect(heard("Show whole amounts")).toMatch(/brought up to date with your colleagues' work on sub1-/);
  expect(heard("Finish the shop")).toMatch(/Not yet: you have yet to take the work of sub1, sub2, sub3/);
  expect(heard("Finish the shop")).toMatch(
    /sub1 has finished: Tax is charged\n.*now in your files: price.js/,
  );

  const session = JSON.parse(stdout);
  expect(session).toMatchObject({ state: "COMPLETED", result: "The shop is finished" });
  expect(session.subagents).toMatchObject(Array(3).fill({ state: "COMPLETED", standing: "taken" }));
  expect(session.tokens.input).toBeGreaterThan(1000);
  expect(sandbox.git("show", "shop:price.js")).toMatch(/Math.round\(net \* require/);
  expect(sandbox.git("show", "shop:label.js")).toContain("toUpperCase");
  expect(sandbox.git("log", "--format=%s", "main..shop").trim().split("\n").sort()).toEqual([
    "Charge tax",
    "Shout the names",
    "Show whole amounts",
  ]);
  expect(sandbox.git("-C", session.worktree, "status", "--porcelain")).toBe("?? rate.js\n");
  expect(branchesOf(sandbox)).toEqual(["main", "shop"]);
  expect(readdirSync(sandbox.root).filter((name) => name.includes("sub"))).toEqual([]);

  // The work is now the parent's, for whoever comes next.
  const [work, ...others] = (await sandbox.json(["status"])).intents;
  expect(others).toEqual([]);
  expect(work).toMatchObject({ id: session.id, state: "unmerged", gates: "passed" });
  expect(work.changed_files.sort()).toEqual(["label.js", "price.js", "rate.js"]);
});
