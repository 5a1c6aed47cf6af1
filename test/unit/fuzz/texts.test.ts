import { isAbsolute } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { leadingObject, parseLenientJson } from "../../../src/core/json.ts";
import { readAction, readCall } from "../../../src/harness/loop/act.ts";
import { parseRequest } from "../../../src/harness/tools/edit/request.ts";
import { UsageError } from "../../../src/harness/tools/tool.ts";
import { validatePlan } from "../../../src/intents/plan.ts";
import { findPlans, PLAN_ENDS, PLAN_OPENS } from "../../../src/intents/sentinels.ts";
import { parsePatch as parseGitPatch } from "../../../src/intents/unmerged-work.ts";
import { applyHunks } from "../../../src/profiles/kit/patch/apply-hunks.ts";
import { lineFinder } from "../../../src/profiles/kit/patch/find-lines.ts";
import { parsePatch } from "../../../src/profiles/kit/patch/parse-patch.ts";
import { findDiscards } from "../../../src/session/shell/discards.ts";
import { TerminalModes } from "../../../src/shim/terminal/modes.ts";
import { chunkSizes, cutUp, mutatedJson, mutatedText, runs } from "../../support/fuzzing.ts";
import { DISCARDING } from "../session/shell/discard-cases.ts";

const PLAN = {
  summary: "Fix café",
  steps: ["One", { do: "two" }],
  changes: [{ path: "a.js", symbol: "f" }],
  uses: "b.js",
};
const block = (plan) => `Here:\n${PLAN_OPENS}\n${JSON.stringify(plan, null, 1)}\n${PLAN_ENDS}\n`;

test("a damaged plan gives a problem, or a plan that the master reads the same", () => {
  const damaged = fc.oneof(
    mutatedText([block(PLAN)], [PLAN_OPENS, PLAN_ENDS, "{", "}", ",", "//", "/*", "\u0301"]),
    mutatedJson([PLAN]).map(block),
  );
  const property = fc.property(damaged, (text) => {
    for (const found of findPlans(text)) {
      if ("value" in found) expect(validatePlan(JSON.parse(JSON.stringify(found.value)))).toEqual(found);
      else expect(found.problem).toMatch(/\w/);
    }
  });
  fc.assert(property, runs(1000));
});

test("lenient JSON reads what strict JSON does, whatever follows it", () => {
  const property = fc.property(fc.jsonValue(), fc.string(), (value, after) => {
    const text = JSON.stringify({ value }).replaceAll("__proto__", "proto");
    expect(parseLenientJson(leadingObject(text + after))).toEqual({ value: JSON.parse(text) });
  });
  fc.assert(property, runs(300));
});

test("a damaged act line gives a request or a usage error", () => {
  const lines = [
    "edit view a.js 2-9",
    'edit write \'a b\' "x\\""',
    "edit insert a 3 x",
    "edit replace a 'b' 'c'",
    "edit replace a",
  ];
  const blocks = ["", "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n"];
  const property = fc.property(
    mutatedText(lines, ["-", "0", "''"]),
    mutatedText(blocks, ["=======\n"]),
    (cmd, stdin) => {
      const call = readCall({ name: "act", arguments: JSON.stringify({ cmd, stdin }) });
      expect(call === undefined).toBe(cmd.trim() === "");
      try {
        if (call) expect(parseRequest(readAction(call).action).path).not.toBe("");
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
      }
    },
  );
  fc.assert(property, runs(1000));
});

test("a damaged patch that still applies adds and removes as many lines as it says, but for a last blank", () => {
  const sample =
    "*** Begin Patch\n*** Update File: a\n@@ one\n two\n-three\n+3\n@@\n-five\n+5\n*** End of File\n*** End Patch";
  const property = fc.property(mutatedText([sample], ["\n@@\n", "\n+", "\n-", "\n "]), (patch) => {
    for (const { hunks = [] } of parsePatch(patch) ?? []) {
      const after = applyHunks(Buffer.from("one\ntwo\nthree\nfour\nfive\n"), hunks);
      const lines = hunks.flatMap((hunk) => hunk.lines);
      if (after === "unknown") continue;
      const growth = lines.reduce((sum, { sign }) => sum + "- +".indexOf(sign) - 1, 0);
      const blanks = lines.filter(({ text }) => text === "").length;
      expect(Math.abs(after.toString().split("\n").length - 6 - growth)).toBeLessThanOrEqual(blanks);
    }
  });
  fc.assert(property, runs(1000));
});

test("lines are found where a plain search finds them", () => {
  const lines = (maxLength) => fc.array(fc.constantFrom("", "a", "aa", "b"), { maxLength });
  const property = fc.property(lines(10), lines(3), fc.nat(11), (file, wanted, from) => {
    const isAt = (start) => start >= from && wanted.every((line, index) => file[start + index] === line);
    expect(lineFinder(file)(wanted, from)).toBe([...file.keys(), file.length].find(isAt));
  });
  fc.assert(property, runs(1000));
});

test("whatever a changed line holds, it stays one line of its own file in git's patch", () => {
  const line = fc
    .string({ unit: fc.constantFrom("diff --git ", "@@", "\r", "\u2028", "a") })
    .map((text) => `+${text};`);
  const property = fc.property(fc.array(fc.array(line)), (files) => {
    const patches = files.map((lines, name) => ({ heading: `diff --git a/${name} b/${name}`, lines }));
    const text = patches.flatMap(({ heading, lines }) => [heading, "+++ b", "@@ -0,0 +1 @@", ...lines]);
    expect(parseGitPatch(`${text.join("\n")}\n`)).toEqual(patches);
  });
  fc.assert(property, runs(200));
});

test("a damaged command names only absolute paths, and a comment above it changes nothing", () => {
  const damaged = mutatedText(Object.keys(DISCARDING), [
    "$(",
    ")",
    "{a,b}",
    "*",
    ";",
    "cd ..;",
    "--",
    "<<E\n",
  ]);
  const property = fc.property(damaged, (source) => {
    const discards = findDiscards(source, "/repo");
    expect(discards.flatMap(({ folder, paths }) => [folder, ...paths]).every(isAbsolute)).toBe(true);
    expect(findDiscards(`# rm x\n${source}`, "/repo")).toEqual(discards);
  });
  fc.assert(property, runs(1000));
});

test("damaged output leaves the same modes and title however it is cut", () => {
  const sample =
    "\x1b[?1049h\x1b[>1u\x1b]0;café\x07a\x1b[?25l\x1b]2;b\x1b\\\x1b[?1000;2004h\x1b[>4;2m\x1b[<u";
  const stateAfter = (chunks) => {
    const modes = new TerminalModes();
    for (const chunk of chunks) modes.observe(chunk);
    return [modes.undoing(), modes.title, modes.titlesSet, modes.isAtBoundary];
  };
  const property = fc.property(
    mutatedText([sample], ["\x1b", "\x1b[", "\x1b]", "\x07"]),
    chunkSizes,
    (text, sizes) => {
      const bytes = Buffer.from(text);
      expect(stateAfter(cutUp(bytes, sizes))).toEqual(stateAfter([bytes]));
    },
  );
  fc.assert(property, runs(1000));
});
