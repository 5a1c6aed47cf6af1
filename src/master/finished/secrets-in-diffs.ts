// Keeps secrets out of a diff that an agent is shown. Its sandbox may hide the very file that the diff is of.
import { PLACEHOLDER, redact } from "../../core/redaction.ts";

/** The longest file that is redacted whole. The master answers nobody meanwhile. */
const LONGEST_FILE = 500_000;
const HUNK_HEADING = /^(@@ [^@]* @@) ?(.*)$/s;

/**
 * A function that redacts a hunk of the diff between these versions of a file. It goes by the whole of each, as what
 * shows a line to be secret may lie outside the hunk, like the first line of a private key.
 */
export function hunkRedactor(versions: string[]): (hunk: string) => string {
  const isShort = versions.every(({ length }) => length <= LONGEST_FILE);
  const linesOf = (texts: string[]): Set<string> =>
    new Set(texts.flatMap((text) => redact(text).split("\n")));
  const harmlessInFile = isShort ? linesOf(versions) : undefined;
  return (hunk) => {
    const [heading = "", ...lines] = hunk.split("\n");
    const harmless = harmlessInFile ?? linesOf([lines.map((line) => line.slice(1)).join("\n")]);
    // git ends a heading with an earlier line of the file, which it may have cut short.
    const [, ranges, earlierLine = ""] = HUNK_HEADING.exec(heading) ?? [];
    const shown = lines.map((line) =>
      !/^[ +-]/.test(line) || harmless.has(line.slice(1)) ? line : line.charAt(0) + redactLine(line.slice(1)),
    );
    return [harmless.has(earlierLine) ? heading : ranges, ...shown].join("\n");
  };
}

/** A line that is known to hold a secret. If the line alone does not show where, all of it goes. */
function redactLine(line: string): string {
  const redacted = redact(line);
  return redacted === line ? PLACEHOLDER : redacted;
}
