import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { keepFailingLines } from "../../../src/core/failing-lines.ts";
import { lengthBeforeCuts } from "../../../src/core/text.ts";
import { rejectionOf } from "../../../src/gates/rejection.ts";
import { ScriptOutput } from "../../../src/system/sandbox/output.ts";
import { PROJECT } from "../../support/sandbox.mjs";

/** What real runners printed for 60 tests, of which the 25th got 19.998 for 20. */
const RECORDED = `${PROJECT}/fixtures/test-runners`;

const told = (output) => rejectionOf({ command: "test", exitCode: 1, output }, undefined, "").rejection;
const times = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

test.each(fs.readdirSync(RECORDED))("the failure in %s stays, even with other output around it", (name) => {
  const output = fs.readFileSync(`${RECORDED}/${name}`, "utf8");
  const chatter = times(300, (index) => `building part ${index}`);
  for (const whole of [output, `${chatter}\n${output}\n${chatter}`]) {
    expect(told(whole)).toMatch(/case.25.*19\.998/s);
    expect(told(whole).length).toBeLessThan(4200);
  }
});

test.each([
  [
    "Go",
    "--- PASS: TestFailsOnError (0.00s)",
    "    tax_test.go:9: rate is 19.998\n--- FAIL: TestTax (0.00s)",
  ],
  ["Jest", "PASS src/error.test.js", "FAIL src/tax.test.js\n  ● tax › rounds\n\n    Received: 19.998"],
  ["Mocha", "    ✔ FAILED logins are counted", "  1) tax\n       rounds:\n     AssertionError: 19.998 == 20"],
  [
    "RSpec",
    "  raises an error",
    "  1) Tax rounds\n     Failure/Error: expect(tax).to eq 20\n       got: 19.998",
  ],
  [
    "Surefire",
    "[INFO] Tests run: 3, Failures: 0, Errors: 0",
    "[ERROR] rounds(TaxTest) <<< FAILURE!\nwas 19.998",
  ],
  [
    "dotnet",
    "  Passed Errors.AreShown [1 ms]",
    "  Failed Tax.Rounds [2 ms]\n  Error Message:\n   Actual: 19.998",
  ],
  ["tsc", "src/errors.ts", "src/tax.ts(3,1): error TS2322: Type '19.998' is not assignable to type '20'."],
  ["a script", "checked a page", "Uncaught RangeError: not whole\n  amount: 19.998"],
  [
    "TAP with noisy passes",
    "# Error: refused, as expected\nok 1 - retries",
    "not ok 2 - tax\n  actual: 19.998",
  ],
])("the failure stays in the manner of %s", (_runner, pass, failure) => {
  const passes = times(400, () => pass);
  expect(told(`${passes}\n${failure}\n${passes}\nthe sum`)).toContain(failure);
  expect(told(`${passes}\n${failure}\n${passes}\nthe sum`)).toContain("\nthe sum\n");
});

test("of ten failures, each keeps its name and its reason", () => {
  const details = times(30, (line) => `    at step${line} (tax.js:${line}:1)`);
  const kept = told(times(10, (index) => `not ok ${index} - tax\n  actual: ${index}.998\n${details}`));
  for (let index = 0; index < 10; index++)
    expect(kept).toContain(`not ok ${index} - tax\n  actual: ${index}.998`);
});

test.each([7, 1000, 65_536])(
  "a failure in the middle of megabytes stays, read %i bytes at a time",
  (size) => {
    const passes = times(20_000, (index) => `ok ${index} - some test of the shop`);
    const bytes = Buffer.from(`${passes}\nnot ok 25 - tax\n  actual: 19.998\n${passes}`);
    const output = new ScriptOutput("mark");
    const step = (at) => (Math.abs(at - bytes.length / 2) < 70_000 ? size : 65_536);
    for (let at = 0; at < bytes.length; at += step(at)) output.add(bytes.subarray(at, at + step(at)));
    expect(told(output.text())).toContain("not ok 25 - tax\n  actual: 19.998");
  },
);

test("whatever the lines, the result is bounded, and its marks count what is missing", () => {
  const line = fc.oneof(
    fc.constantFrom("ok 1", "not ok 2", "Error: no", "", "# Subtest: a"),
    fc.nat(450).map((length) => "x".repeat(length)),
  );
  const lines = fc.array(line, { maxLength: 200, size: "max" });
  const property = fc.property(lines, fc.integer({ min: 200, max: 4000 }), (each, length) => {
    const output = ["not ok 0", ...each].join("\n");
    const kept = keepFailingLines(output, length);
    expect(kept.length).toBeLessThanOrEqual(length);
    expect(kept).toContain("not ok 0");
    expect(lengthBeforeCuts(kept)).toBe(output.length);
  });
  fc.assert(property, { seed: 1 });
});
