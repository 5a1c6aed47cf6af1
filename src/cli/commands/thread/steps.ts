// The subcommands that say what a thread has to do, and what of it is done.

import type { Command } from "commander";
import { v4 as uuid } from "uuid";
import { TetherError } from "../../../core/errors.ts";
import { shellWord } from "../../../core/text.ts";
import { requireGateCommands } from "../../../gates/commands.ts";
import { requireOpen } from "../../../memory/threads/states.ts";
import { unverifiedWork, withStep } from "../../../memory/threads/steps.ts";
import { MOST_REQUIREMENTS, newThread, withRequirement } from "../../../memory/threads/thread.ts";
import { currentBranch } from "../../../system/git/head.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { addJsonCommand, collect } from "../../declarations.ts";
import { stopSignal } from "../../stop-signal.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { threadJson } from "../../views/thread-json.ts";
import { describeUpdate } from "../../views/thread-view.ts";
import {
  addUpdateCommand,
  reportUpdate,
  requireWords,
  textOf,
  type UpdateOptions,
  updateThread,
  withThread,
  withThreads,
} from "./update.ts";

export function declareStepCommands(thread: Command): void {
  addJsonCommand(
    thread,
    "create <objective...>",
    "start one on this branch",
    'thread create "Expire sessions" --step "Add a TTL"',
  )
    .option("--step <text>", "a required step (repeatable)", collect)
    .option("--require <text>", "a requirement (repeatable)", collect)
    .action(create);
  addUpdateCommand(
    thread,
    "add-step <work> <text...>",
    "add a step that no plan can drop",
    'thread add-step login "Update the docs"',
  )
    .option("--optional", "the thread can complete without it")
    .action(addStep);
  addUpdateCommand(
    thread,
    "verify <work> [steps...]",
    "give your word that steps are done; a check must have passed on the files as they are",
    'thread verify login 1 2 --run "npm test"',
  )
    .option("--all", "every open step, or the objective if there are none")
    .option("--run <command>", "run this first, and keep its result as evidence")
    .action(verify);
}

function create(
  words: string[],
  options: OutputOptions & { step?: string[]; require?: string[] },
  command: Command,
): Promise<void> {
  const objective = textOf(words, command);
  const { step: steps = [], require: requirements = [] } = options;
  requireWords({ "the objective": [objective], "a step": steps, "a requirement": requirements });
  if (requirements.length > MOST_REQUIREMENTS) {
    throw new TetherError(
      `a thread keeps at most ${MOST_REQUIREMENTS} requirements, and you gave ${requirements.length}, so none was created. Join some, or make them steps.`,
    );
  }
  return withThreads(async (store, { worktree }) => {
    const branch = await currentBranch(worktree);
    const bare = newThread({ id: uuid(), objective, branch, worktree, now: Date.now(), byUser: true });
    const planned = steps.reduce((soFar, text) => withStep(soFar, text, true), bare);
    reportUpdate(options, store.create(requirements.reduce(withRequirement, planned)), "was created");
  });
}

function addStep(
  name: string,
  words: string[],
  options: UpdateOptions & { optional?: boolean },
  command: Command,
): Promise<void> {
  const text = textOf(words, command);
  requireWords({ "the step": [text] });
  return updateThread(name, options, "has the step", (thread) => {
    const next = withStep(requireOpen(thread, name), text, !options.optional);
    const isWaived = next.steps.some(
      ({ id, required }) => !required && thread.steps.some((old) => old.id === id && old.required),
    );
    if (isWaived) refuseIfWrapped("thread add-step --optional");
    return next;
  });
}

function verify(
  name: string,
  steps: string[],
  options: UpdateOptions & { all?: boolean; run?: string },
): Promise<void> {
  refuseIfWrapped("thread verify");
  if (steps.length > 0 === Boolean(options.all)) {
    throw new TetherError("say what is done: give the numbers of steps, or --all, and not both.");
  }
  const which = options.all ? "all" : steps.map(parseStep);
  const [command] = requireGateCommands(options.run === undefined ? [] : [options.run]);
  return withThread(name, async (store, id, workspace) => {
    const { verifyThread } = await import("../../../memory/threads/verify.ts");
    const check = command === undefined ? undefined : { command, signal: stopSignal() };
    const thread = await verifyThread(store, workspace, {
      id,
      name,
      which,
      check,
      ifVersion: options.ifVersion,
    });
    const left = unverifiedWork(thread);
    print(options, threadJson(thread), () => [
      ...describeUpdate(
        thread,
        which === "all" ? "is verified" : `has verified step ${which.join(", ")}`,
        name,
      ),
      ...(left.length > 0
        ? ["Still unverified:", ...left.map((line) => `  ${line}`)]
        : [`Run \`tether thread complete ${shellWord(name)}\` to close it.`]),
    ]);
  });
}

function parseStep(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new TetherError(`"${text}" is not the number of a step. \`tether thread show\` has them.`);
}
