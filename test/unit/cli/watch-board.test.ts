import { expect, test } from "vitest";
import { follow, layOut, move } from "../../../src/cli/commands/status/watch/board.ts";
import { render } from "../../../src/cli/views/output.ts";

const row = (id, hold, details = []) => ({ id, hold, line: `row ${id}`, details });
const boardOf = (...rows) => ({ heading: "ID", rows, below: [] });
const shown = (board, chosen, size) => layOut(board, chosen, "", size).map((line) => render(line));

test("the first held row is chosen first, and the choice stops at either end", () => {
  const board = boardOf(row("a"), row("b", "1"));
  const chosen = move(undefined, board, 1);
  expect([chosen, move(chosen, board, 1), move(chosen, board, -1)].map(({ id }) => id)).toEqual([
    "b",
    "b",
    "a",
  ]);
});

test("the choice follows its intent when rows move, and when its hold ends", () => {
  expect(follow(row("b", "1"), boardOf(row("c", "2"), row("a"), row("b", "1")))).toEqual(row("b", "1"));
  expect(follow(row("b", "1"), boardOf(row("b")))).toEqual(row("b"));
});

test.each([
  ["has gone", row("b", "1"), row("c", "2")],
  ["is held again", row("b", "1"), row("b", "2")],
  ["has just been held", row("b"), row("b", "1")],
])("nothing is chosen once the chosen intent %s", (_name, chosen, now) => {
  expect(follow(chosen, boardOf(now))).toBeUndefined();
});

test("at any size the view fits, and has the chosen row in sight", () => {
  const rows = Array.from({ length: 12 }, (_, index) =>
    row(`${index}`, undefined, ["a long reason ".repeat(6)]),
  );
  for (const size of [4, 9, 60].flatMap((rows) => [12, 40, 200].map((columns) => ({ rows, columns })))) {
    for (const chosen of rows) {
      const lines = shown(boardOf(...rows), chosen, size);
      expect(lines).toHaveLength(size.rows);
      expect(lines).toContain(`> row ${chosen.id}`);
      expect(lines.filter((line) => [...line].length > size.columns)).toEqual([]);
    }
  }
});

test("no text brings a control character to the terminal", () => {
  const text = "\x1b]0;title\x07\x9b2J\r\n\u202e";
  const lines = shown(boardOf({ id: "a", line: [{ style: "red", text }], details: [text] }), undefined, {
    rows: 9,
    columns: 80,
  });
  expect(lines.join("")).not.toMatch(/[\p{Cc}\u202e]/u);
});
