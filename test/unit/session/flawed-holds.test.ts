import { expect, test } from "vitest";
import { describeChoices, describeHold } from "../../../src/session/user-messages.ts";

const OTHER = { intent: "1a2b3c4d", agent: "sh", summary: "A", branch: "a", evidence: "has changed a.js" };

test.each([
  ["interrupted", "(stopped half way)"],
  ["unanswered", "(stopped on an unanswered question)"],
  ["failed_gates", "(failed its gates)"],
])("a hold by work that ended as %s says so, and names the command that ends it", (flaw, words) => {
  const conflicts = [{ ...OTHER, activity: "unmerged", flaw }];
  expect(describeHold(conflicts)).toContain(`on a ${words}, which`);
  expect(describeChoices("5e6f7a8b", conflicts)).toMatch(
    /^Run `tether release 1a2b3c4d` to go on without it/,
  );
});
