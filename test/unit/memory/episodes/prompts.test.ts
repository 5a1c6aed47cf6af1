// The prompts and their labels are model-labelled: a model wrote both, and no user's history was used.
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkIn } from "../../../../src/memory/episodes/checks.ts";
import { labelOf } from "../../../../src/memory/episodes/episode.ts";
import {
  questionIn,
  startsNewTask,
  statesRequirement,
  termsOf,
} from "../../../../src/memory/episodes/prompts.ts";
import { continuesThread } from "../../../../src/memory/threads/same-thread.ts";
import { aThread, HERE } from "../../../support/threads.ts";

const terms = termsOf("Lock accounts after five failed sign-in attempts. src/auth.js signIn lockout counter");
const lines = (table) => table.trim().split(/\s*\n\s*/);

const MARKED = lines(`
  New task: speed up the image pipeline
  "new task: rename the sign-in helper"
  OK, new task. The footer overlaps on mobile
  Unrelated: why is CI so slow?
  Totally unrelated, bump the Node version
  Great, thanks! Moving on: the invoices page
  Let’s move on. Fix the date picker
  Different topic - how do we deploy?
  Now for something completely different: dark mode
  On an unrelated note, the README has a typo
  Switching gears: profile the importer`);
const SELF_CONTAINED = lines(`
  Add CSV export to the invoices page
  Implement dark mode for the settings screen
  Now create a Dockerfile for the billing service
  Please upgrade webpack to version 5 in the storefront`);
const FOLLOW_UPS = lines(`
  continue
  now add tests
  Add unit tests for edge cases
  commit it
  Commit and push to origin main
  Create a pull request against the develop branch
  Write a short summary for the release notes
  Add docstrings to every public function
  Add proper error handling around network calls
  Add a lockout email to the notification service
  Add the same to the admin portal
  Implement that for GraphQL resolvers too
  Implement option B
  No, use Redis instead
  Fix the TypeScript errors
  Run the linter and formatter
  Revert everything
  Why did you pick five?
  What does the billing service do?
  Add CSV export to the invoices page?
  Don't touch unrelated files
  Unrelated changes should be reverted
  This is not a new task, keep going
  New task objects should get an id
  Add a new task to the queue when an account locks
  Moving on to the tests for it
  Before moving on, fix the typo
  Next task: the second step
  The build is broken now
  Füge einen CSV-Export zur Rechnungsseite hinzu
  Ajoute un export CSV aux factures
  Добавь экспорт счетов в CSV
  请给发票页面添加导出功能
  Add 导出功能 到 发票页面
  /review`);

test.each(MARKED)("%s starts a new task, even in the middle of a turn", (prompt) => {
  expect(startsNewTask(prompt, { terms, isTurnOver: false })).toBe(true);
});

test.each(SELF_CONTAINED)("%s starts a new task only after a finished turn on other things", (prompt) => {
  expect(startsNewTask(prompt, { terms, isTurnOver: true })).toBe(true);
  expect(startsNewTask(prompt, { terms, isTurnOver: false })).toBe(false);
  expect(startsNewTask(prompt, { terms: termsOf(prompt), isTurnOver: true })).toBe(false);
});

test.each([...FOLLOW_UPS, ""])("%s is a follow-up", (prompt) => {
  expect(startsNewTask(prompt, { terms, isTurnOver: true })).toBe(false);
});

test("an order that shares a word with the work is never a new task", () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{3,9}$/), { maxLength: 12 });
  const isFollowUp = (some) => !startsNewTask(`Add ${some.join(" ")} lockout`, { terms, isTurnOver: true });
  fc.assert(fc.property(words, isFollowUp), { seed: 1 });
});

test.each([
  ["Keep the old cookie name", true],
  ["Can you also log each attempt?", true],
  ["It fails on Safari. Why?", true],
  ["Не трогай схему", true],
  ["Yes, go ahead", false],
  ["Pick up where we left off", false],
  ["commit it", false],
  ["What does signIn return?", false],
])("%s is a requirement: %s", (prompt, expected) => {
  expect(statesRequirement(prompt)).toBe(expected);
});

test.each([
  ["I see two ways. Redis or Postgres?", "Redis or Postgres?"],
  ["Done. Anything else?", undefined],
  ["Why did it fail? The port was taken.", undefined],
])("the question in %s", (reply, expected) => {
  expect(questionIn(reply)).toBe(expected);
});

test.each([
  ["Continue", { summary: "Go on" }, true],
  ["Do the rest", { summary: "Count attempts", changes: ["src/auth.js#signIn"] }, true],
  ["Get the locking of accounts done", { summary: "Lock accounts on failed sign-in" }, true],
  ["Do the second step", { summary: "Email the account's owner" }, true],
  ["Finish the locking", { summary: "Finish the locking" }, true],
  ["Please complete the rest", { summary: "Go on" }, true],
  ["Fix the failing test", { summary: "Mend a comparison" }, true],
  ["Continue with the audit log", { summary: "Write entries" }, true],
  ["Fix the failing invoice export", { summary: "Mend the export" }, false],
  ["Fix the typo in the email", { summary: "Mend a typo" }, false],
  ["Complete rewrite of the email templates", { summary: "Rewrite templates" }, false],
  ["Finish the invoices page", { summary: "Export invoices" }, false],
  ["Export invoices", { summary: "Export invoices", changes: ["package.json", "a.js", "b.js"] }, false],
  ["Export invoices", { summary: "Export invoices", changes: ["package.json", "a.js"] }, false],
  ["Let accounts be deleted", { summary: "Delete accounts" }, false],
])("%s with the plan %j takes the offered thread over: %s", (prompt, plan, expected) => {
  const thread = {
    objective: "Lock accounts after five failed sign-in attempts",
    requirements: ["Keep an audit trail"],
    files: ["src/auth.js", "package.json"],
    steps: [{ text: "Email the owner of the account" }],
    ...HERE,
  };
  expect(continuesThread(thread, { steps: [], ...plan }, [prompt], HERE)).toBe(expected);
});

test.each([
  ["Do the task", false],
  ["Expire sessions", false],
  ["Continue", true],
  ["Finish expiring the sessions", true],
])("on another branch, %s with the same files and words takes the thread over: %s", (prompt, expected) => {
  const plan = { summary: "Expire sessions", steps: [], changes: ["a.js#one"] };
  const elsewhere = { branch: "other", worktree: "/other" };
  expect(continuesThread(aThread({ files: ["a.js"] }), plan, [prompt], elsewhere)).toBe(expected);
});

test.each([
  ["npm test", "plain"],
  ["cd app && CI=1 npm run -s test:unit -- auth 2>&1", "plain"],
  ["uv run pytest -x", "plain"],
  ["./gradlew build", "plain"],
  ["make", "plain"],
  ["npm test 2>&1 | tail -20", "masked"],
  ["cargo test || true", "masked"],
  ["npm test && git push", "masked"],
  ["test -e out.txt", undefined],
  ["grep -r pytest .", undefined],
  ["npm install vitest", undefined],
  ["make clean", undefined],
  ["cat > ci.sh <<EOF\nnpm test\nEOF", undefined],
])("%s as a check: %s", (script, expected) => {
  expect(checkIn(script)).toBe(expected);
});

test.each([
  ["completed", [true, true], "helped", "evidence"],
  ["completed", [false, true], "helped", "outcome"],
  ["failed", [false, false], "hurt", "evidence"],
  ["failed", [true, false], "hurt", "outcome"],
  ["completed", [], "unknown", null],
  ["failed", [], "unknown", null],
  ["failed", [true], "unknown", null],
  ["completed", [false], "unknown", null],
  ["interrupted", [true], "unknown", null],
  ["interrupted", [false], "unknown", null],
])("an episode that is %s with checks %j: %s", (outcome, checks, effect, basis) => {
  expect(labelOf(outcome, checks)).toEqual({ effect, basis });
});
