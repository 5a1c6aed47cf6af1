import type { Command } from "commander";
import { withRecords } from "../../../harness/records.ts";
import { nameForSession } from "../../../harness/session-names.ts";
import { summaryOf } from "../../../harness/summary.ts";
import { addJsonCommand } from "../../declarations.ts";
import { sessionNamed } from "../../names/recorded.ts";
import { print } from "../../views/output.ts";
import { describeSession } from "../../views/session-view.ts";
import { follow } from "./follow.ts";
import { describeSteps, jsonOfSteps, type ReadOptions, stepsOf } from "./steps.ts";

export function declare(program: Command): void {
  addJsonCommand(program, "read <work>", "show a session's steps", "read login --follow")
    .option("--thinking", "include the model's reasoning")
    .option("--full", "show every line of each input and output")
    .option("-f, --follow", "go on until it ends or asks; with --json, one event a line")
    .action(read);
}

function read(name: string, options: ReadOptions & { follow?: boolean }): Promise<void> {
  return withRecords(process.cwd(), async (records) => {
    const { sessions } = records;
    const session = await sessionNamed(records, name, "look");
    if (options.follow) return follow(records, session.id, options);
    const summary = summaryOf(sessions, session);
    const recorded = [...sessions.stagesOf(session.id), session].map((each) => stepsOf(sessions, each));
    print(options, { ...summary, ...jsonOfSteps(recorded, options) }, () => [
      ...recorded.flatMap((steps) => describeSteps(steps, options)),
      ...describeSession(summary, nameForSession(records, session)),
    ]);
  });
}
