// A plan as a team master may see it. Its lines are already flattened, so a fence can be anywhere in one.
import { changesNothing, type Plan } from "../../intents/plan.ts";

const MARK = "[code]";
const LONGEST_SPAN = 80;
const LONGEST_TARGET = 500;
const FENCE = /`{3,}|~{3,}/g;
/**
 * What may follow a closing fence: not a language's name, which opens a block within the block, nor the quote
 * that ends a string.
 */
const AFTER_CLOSING_FENCE = /^[\s.,;:!?)]?$/;
/**
 * An indented block: a line break and four spaces, unless they begin a list's item. Its end cannot be told.
 */
const INDENTED = /(?<! ) {5,}(?! |[-*+] |\d+[.)] ).*/s;
const SPAN = /(?<!`)(``?)(?!`)(.*?)(?<!`)\1(?!`)/gs;
// Brackets, braces, spaces and `=` alone prove nothing: app/(shop)/[id], src/{a,b}.ts, year=2024, Money#operator==.
const SIGN_OF_CODE =
  /```|~~~|;(?:\s|$)|=>|\s[-+*/:!<>|&]?=+\s|(?<!\{)\{\s.*\s\}|\{$|\)\s*\{|\w\(["'`]|^def .*\):|^(?:import|return|#include) .*["'(<]/;

export function withoutCode(plan: Plan): Plan {
  const [summary = MARK, ...steps] = withoutFences([plan.summary, ...plan.steps]).map((line) =>
    withoutLongSpans(line.replace(INDENTED, ` ${MARK}`)),
  );
  const outgoing: Plan = { summary, steps: steps.filter(Boolean) };
  for (const list of ["changes", "removes", "uses"] as const) {
    const kept = plan[list]?.filter(
      (target) => target.length <= LONGEST_TARGET && !SIGN_OF_CODE.test(target),
    );
    if (kept && (kept.length > 0 || plan[list]?.length === 0)) outgoing[list] = kept;
  }
  if (changesNothing(outgoing) && !changesNothing(plan)) delete outgoing.changes;
  return outgoing;
}

/** Replaces fenced blocks. A block runs on through later lines, which it leaves empty, until it is closed. */
function withoutFences(lines: string[]): string[] {
  let opening: string | undefined;
  return lines.map((line) => {
    let kept = "";
    let proseStart = 0;
    for (const { 0: fence, index } of line.matchAll(FENCE)) {
      const end = index + fence.length;
      if (!opening) {
        kept += line.slice(proseStart, index) + MARK;
        opening = fence;
      } else if (fence.startsWith(opening) && AFTER_CLOSING_FENCE.test(line.charAt(end))) {
        proseStart = end;
        opening = undefined;
      }
    }
    return (opening ? kept : kept + line.slice(proseStart)).trim();
  });
}

function withoutLongSpans(line: string): string {
  return line.replace(SPAN, (span, _ticks, code: string) => (code.length > LONGEST_SPAN ? MARK : span));
}
