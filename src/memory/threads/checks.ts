// A test, build or linter that an agent left failing is a failure of its thread, until that command passes.

import { excerptOfOutput, lineOf } from "./text.ts";
import { type Authorship, type Thread, withFailure } from "./thread.ts";

const COMMAND_LENGTH = 150;
const OUTPUT_LENGTH = 300;

export function withFailingCheck(
  thread: Thread,
  check: { command: string; output: string },
  by: Authorship,
): Thread {
  const gate = lineOf(check.command);
  const text = `\`${lineOf(gate, COMMAND_LENGTH)}\` was left failing: ${excerptOfOutput(check.output, OUTPUT_LENGTH)}`;
  const others = thread.failures.filter((failure) => failure.gate !== gate);
  const { failures } = withFailure({ ...thread, failures: others }, text, by);
  return { ...thread, failures: failures.map((each) => (others.includes(each) ? each : { ...each, gate })) };
}

export function withPassingCheck(thread: Thread, command: string, { now }: Authorship): Thread {
  const gate = lineOf(command);
  const mended = thread.failures.find((failure) => failure.gate === gate && failure.resolvedAt === null);
  if (!mended) return thread;
  const failures = thread.failures.map((each) => (each === mended ? { ...each, resolvedAt: now } : each));
  return { ...thread, failures };
}
