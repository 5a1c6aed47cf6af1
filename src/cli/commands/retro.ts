import { isatty } from "node:tty";
import type { Command } from "commander";
import { countOf } from "../../core/quantities.ts";
import { shellWord, shortId, truncate } from "../../core/text.ts";
import { withRecords } from "../../harness/records.ts";
import type { Retro, RetroOptions } from "../../harness/retro/retro.ts";
import { type Dropped, MOST_RULE_TOKENS, MOST_RULES } from "../../harness/retro/rules.ts";
import { tellUser, writeFully } from "../../system/stdio.ts";
import { addJsonCommand } from "../declarations.ts";
import { sessionNamed } from "../names/recorded.ts";
import { type OutputOptions, print, printLines } from "../views/output.ts";

const DROPPED_SHOWN = 5;
const REASONS: Record<Dropped["reason"], string> = {
  too_long: `may be over ${MOST_RULE_TOKENS} tokens`,
  duplicate: "is already there",
  too_many: `is beyond the first ${MOST_RULES}`,
};

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "retro <work>",
    "propose rules from a finished session's friction",
    "retro login --apply",
  )
    .option("--apply", "add the rules that were shown to its skill, or to project memory")
    .option("--model <model>", "the model to ask (default: $TETHER_MODEL, or the session's)")
    .action(retro);
}

/** Proposes rules. Only the diff and the pins go to stdout, so that the diff can be piped to `git apply`. */
async function retro(name: string, options: RetroOptions & OutputOptions): Promise<void> {
  const { runRetro } = await import("../../harness/retro/retro.ts");
  const onRetry = (why: string, delayMs: number): void =>
    tellUser(`${why}; trying again in ${Math.ceil(delayMs / 1000)} s`);
  const result = await withRecords(process.cwd(), async (records) =>
    runRetro(records, (await sessionNamed(records, name, "judge")).id, { ...options, onRetry }),
  );
  const { session, diff, pins, dropped } = result;
  if (options.json) {
    print(options, { ...result, session: session.id, stage: session.stage, skill: session.skill }, () => []);
    return;
  }
  // A patch needs the file's own bytes, and a terminal must not get them.
  if (isatty(1)) printLines(diff.split(/\r?\n/).slice(0, -1));
  else writeFully(1, diff);
  printLines(pins.map(({ key, value }) => `+ ${key} = ${value}`));
  for (const { rule, reason } of dropped.slice(0, DROPPED_SHOWN))
    tellUser(`dropped a rule that ${REASONS[reason]}: ${truncate(rule, 200)}`);
  if (dropped.length > DROPPED_SHOWN) tellUser(`dropped ${dropped.length - DROPPED_SHOWN} more.`);
  tellUser(conclusionOf(result, name));
}

function conclusionOf({ session, friction, rules, path, applied }: Retro, name: string): string {
  const id = shortId(session.id);
  const subject = session.stage ? `stage ${session.stage} (${id})` : id;
  if (friction === 0) return `${subject} had no friction, so there is nothing to learn.`;
  if (rules.length === 0) return `no new rules from ${subject}. Nothing changed.`;
  const some = `${countOf(rules.length, "rule")} from ${subject}`;
  const noFile = session.skill ? `, as the skill "${session.skill}" was defined in code` : "";
  const destination = path ?? `project memory${noFile}`;
  return applied
    ? `added ${some} to ${destination}.`
    : `\`tether retro ${shellWord(name)} --apply\` adds ${some} to ${destination}.`;
}
