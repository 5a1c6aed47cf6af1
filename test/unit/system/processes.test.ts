import { expect, test } from "vitest";
import { commandLinesInListing } from "../../../src/system/processes.ts";

test("in a listing from ps, an option's value keeps its spaces", () => {
  const listing = [
    "/bin/zsh -l",
    "/opt/claude --model opus --settings /Users/me/My Rules/a-b.json --settings /run/own.json -p say --settings",
    '/opt/claude --settings={"a": 1} --settings /run/own.json',
  ].join("\n");
  expect(commandLinesInListing(listing, "/run/own.json").map(({ words }) => words.slice(1))).toEqual([
    ["--model", "opus", "--settings", "/Users/me/My Rules/a-b.json", "--settings", "/run/own.json"],
    ['--settings={"a": 1}', "--settings", "/run/own.json"],
  ]);
});
