import { expect, test } from "vitest";
import { conceptClaimTest } from "../../../src/registry/concept-claims.ts";
import { filterConcepts } from "../../../src/registry/concept-filter.ts";

const CONCEPTS = [
  {
    name: "reply.Reply",
    files: ["lib/reply.js"],
    symbols: ["lib/reply.js#Reply", "lib/reply.js#Reply.send"],
  },
  { name: "reply.build", files: ["lib/reply.js"], symbols: ["lib/reply.js#build"] },
  { name: "docs.C#.md", files: ["docs/C#.md"], symbols: [] },
  { name: "Cache", files: [], symbols: ["Cache"] },
  { name: "made", kind: "declared", files: ["lib/reply.js", "lib/b.js"], symbols: ["lib/reply.js#build"] },
];

test.each([
  ...[
    "send",
    "SEND()",
    "Reply.send",
    "Reply::send",
    "Reply#send",
    "./lib/reply.js#Reply.send",
    "reply.js#send",
  ].map((text) => [text, ["reply.Reply"]]),
  ["C#.md", ["docs.C#.md"]],
  ["other.js#send", []],
])("a search for %s finds %j", (text, names) => {
  expect(filterConcepts(CONCEPTS, text).map(({ concept }) => concept.name)).toEqual(names);
});

test.each([
  [{ path: "lib", whole: true }, ["reply.Reply", "reply.build", "made"]],
  [{ path: "docs" }, ["docs.C#.md"]],
  [{ path: "li" }, []],
  [{ path: "lib/reply.js", symbol: "send" }, ["reply.Reply"]],
  [{ path: "lib/reply.js", symbol: "send", whole: true }, ["reply.Reply", "reply.build", "made"]],
  [{ path: "lib/reply.js", symbol: "Reply", action: "use" }, []],
  [{ path: "lib/b.js", concept: "made" }, ["reply.build", "made"]],
  [{ symbol: "Cache", action: "create" }, ["Cache"]],
])("the claim %j takes %j", (claim, names) => {
  const taken = CONCEPTS.filter((each) =>
    conceptClaimTest(each, CONCEPTS.slice(-1))([{ action: "change", ...claim }]),
  );
  expect(taken.map(({ name }) => name)).toEqual(names);
});
