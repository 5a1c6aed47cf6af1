import type { Command } from "commander";
import { redact } from "../../core/redaction.ts";
import { nameForSession } from "../../harness/session-names.ts";
import { summaryOf } from "../../harness/summary.ts";
import { tellUser } from "../../system/stdio.ts";
import { addJsonCommand, collect, parseCount } from "../declarations.ts";
import { exitWith, type LaunchOptions, launch, termsOf } from "../launch.ts";
import { sessionNamed } from "../names/recorded.ts";
import { print } from "../views/output.ts";

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "send <work> [text...]",
    "answer, correct or resume a session",
    'send login "Use the second option"',
  )
    .option("--headless", "detach, and print only the session's id")
    .option("--model <model>", "go on with another model")
    .option(
      "--verify <command>",
      "go on with these gates, in place of those from --verify; repeatable",
      collect,
    )
    .option(
      "--max-tokens <count>",
      "go on with this budget, of which what it has spent is a part",
      parseCount,
    )
    .option("--output-schema <file>", "go on with this JSON Schema for its result")
    .action(sendText);
}

async function sendText(name: string, words: string[], options: LaunchOptions): Promise<never> {
  const { send } = await import("../../harness/control.ts");
  const text = words.join(" ");
  const { maxTokens, outputSchema } = await termsOf(options);
  return exitWith(async (records) => {
    const { id } = await sessionNamed(records, name, "send");
    const job = await send(records, id, {
      text,
      model: options.model,
      gates: options.verify,
      maxTokens,
      outputSchema,
    });
    if (job) return launch(job, options);
    const summary = summaryOf(records.sessions, records.sessions.get(id));
    tellUser(`${nameForSession(records, summary)} is running, and will read that at its next step.`);
    if (redact(text) !== text)
      tellUser("what looked like a secret in it was left out, as the message had to be stored.");
    print(options, summary, () => (options.headless ? [summary.id] : []));
    return 0;
  });
}
