import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shellQuote } from "../../../../src/core/text.ts";
import { printedText } from "../../../../src/session/shell/printed-text.ts";
import { runs } from "../../../support/fuzzing.ts";

const printedByBash = (source) => execFileSync("bash", ["--norc", "-c", source], { encoding: "utf8" });

test.each([
  `echo 'a "b"' c`,
  `echo "{\\"a\\": \\"it's\\"}"`,
  "echo -n a; echo b && echo c\necho",
  String.raw`echo -e 'a\n\tb\\n'`,
  String.raw`echo '{"a": "b\nc"}'`,
  String.raw`echo $'a\nb'`,
  String.raw`printf '%s\n' a 'b\n' c`,
  String.raw`printf -- 'a\n{\"b\": "100%%"}\n'`,
  String.raw`printf '%b|%s|' 'a\n'`,
  "printf a b c",
  "cat <<'EOF'\n$a `b` \\$\nEOF",
  'cat <<EOF\n\\$a \\" \\\\\nEOF',
  "cat - <<-'EOF'\n\ta\n\tEOF",
  "cat <<< 'a b'",
])("%j prints what bash prints", (source) => {
  expect(printedText(source)).toBe(printedByBash(source));
});

test("a block written on one line with \\n is read as zsh would print it", () => {
  expect(printedText(String.raw`echo 'a\n{"b": 1}\nc'`)).toBe('a\n{"b": 1}\nc\n');
});

test.each([
  "cat notes.md",
  "cat < notes.md",
  "cat notes.md - <<'EOF'\na\nEOF",
  "cat",
  'echo "$(cat notes.md)"',
  "echo $SECRET",
  "echo *",
  "echo ~",
  "cat <<EOF\n$SECRET\nEOF",
  "cat <<EOF\n`ls`\nEOF",
  "echo a | grep b",
  "echo a; ls",
  "echo a || echo b",
  "cd src && echo a",
  "LANG=C echo a",
])("%j does more than spell out a text", (source) => {
  expect(printedText(source)).toBeUndefined();
});

test("any text comes back whole from a here-document, and from printf", () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom(..."a \"'`$\\%{}#*é\t") }), { minLength: 1 });
  fc.assert(
    fc.property(lines, (each) => {
      const text = `${each.join("\n")}\n`;
      expect(printedText(`cat <<'EOF'\n${text}EOF`)).toBe(text);
      expect(printedText(`printf '%s\\n' ${each.map(shellQuote).join(" ")}`)).toBe(text);
    }),
    runs(300),
  );
});
