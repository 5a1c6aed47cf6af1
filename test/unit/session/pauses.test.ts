import fc from "fast-check";
import { expect, test } from "vitest";
import { asksUser } from "../../../src/session/pauses/questions.ts";
import { areOnlyServers } from "../../../src/session/pauses/servers.ts";

const QUESTIONS = [
  "Shall I go on?",
  "I changed the parser. Should the old flag stay, or go?",
  "**Which database do you use?**",
  "Which do you prefer?\n\n1. Round down\n2. Round up\n   (as the invoice does)\n\nI lean to the first.",
  "I have two questions:\n- Is the limit 10?\n- Does it apply to admins?",
  "Step 1 is done. Want me to continue with the rest?",
  "I have renamed it in one file so far. Should I also do the callers?",
  "Should I delete the old table?",
  'Should the label be "Total?"',
  "Tell me which of the two you want.",
  "I need your approval before I drop the column.",
  "The first part is in. Let me know if I should proceed.",
  "Soll ich die alte Funktion behalten?",
  "古い関数を残しますか？",
];

test.each(QUESTIONS)("the work waits for an answer to %j", (message) => {
  expect(asksUser(message)).toBe(true);
});

test.each([
  "",
  "Done.",
  "The total is rounded down now. Anything else?",
  "Is there anything else you’d like me to change?",
  "The total is rounded down now. Want me to commit this?",
  "Shall I go ahead and open a pull request, or push to main?",
  "Would you like me to also round the tax?",
  "Fixed, and the tests pass. Would you like me to look into the slow build?",
  "Let me know if you want any changes.",
  "Let me know what else you need.",
  "It now reads `user?.name ?? ask?`",
  'The dialog now says "Are you sure?" before it deletes.',
  "It is now:\n```js\nconst a = b ?\n```",
  "See https://example.com/?q=1",
  "Why did it fail?\n\nThe sum was a string.\n\nIt is a number now.",
])("%j leaves nothing waiting", (message) => {
  expect(asksUser(message)).toBe(false);
});

test("a closing question counts, whatever prose comes before it", () => {
  const prose = fc.array(fc.constantFrom("Done.", "\n", "- a", " ", "Anything else?", "*", "# b", "`x`"));
  fc.assert(
    fc.property(prose, (words) => asksUser(`${words.join("")}\n\nWhich one is right?`)),
    { seed: 1 },
  );
});

test.each([
  ["npm run dev", "Done.", true],
  ["npm run build && PORT=3000 npm start", "Done.", true],
  ["python3 -m http.server 8000", "It is waiting for connections.", true],
  ["node src/server.js > log 2>&1", "Once you are done, stop it.", true],
  ["npx jest --watch", "Done.", true],
  ["./app", "It is listening on port 80.", true],
  ["./app", "Started.", false],
  ["npm test", "The server is mended.", false],
  ["node --test server.test.js", "Started.", false],
  ["cd server && ./codegen", "Started.", false],
  ["gh pr checks --watch", "Pushed.", false],
  ["npm run dev", "I’ll wait for it to come up.", false],
  ["npm run dev", "I will go on once the bundling finishes.", false],
])("%j, left running with %j, is only a server: %s", (command, message, expected) => {
  expect(areOnlyServers([{ command }], message)).toBe(expected);
});

test("a server beside a command that will end is still work", () => {
  expect(areOnlyServers([{ command: "npm start" }, { command: "./e2e" }], "The server is up.")).toBe(false);
});
