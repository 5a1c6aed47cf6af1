import type { Command } from "commander";
import { collect, describe, listing, parseCount } from "./declarations.ts";

const TEXT_OPTION = /^--(?:step|require|decision|failure)(?:=|$)/;

export function addThreadCommands(program: Command): void {
  const thread = describe(program, "thread", "see and steer the work that sessions hand on", "thread list");
  const reads = (): Promise<typeof import("./commands/thread/index.ts")> =>
    import("./commands/thread/index.ts");
  const writes = (): Promise<typeof import("./commands/thread/update.ts")> =>
    import("./commands/thread/update.ts");
  const update = (usage: string, summary: string, example: string): Command =>
    listing(thread, usage, summary, `thread ${example}`).option(
      "--if-version <number>",
      "change nothing unless the thread is at this version",
      parseCount,
    );

  listing(thread, "list", "list the active threads", "thread list --all")
    .option("--all", "include dormant, completed and dropped ones")
    .action(async (options) => (await reads()).list(options));
  listing(thread, "show <id>", "show all that one holds, and its episodes", "thread show 1a2b").action(
    async (id, options) => (await reads()).show(id, options),
  );
  listing(
    thread,
    "create <objective...>",
    "start one on this branch",
    'thread create "Expire sessions" --step "Add a TTL"',
  )
    .option("--step <text>", "a required step (repeatable)", collect)
    .option("--require <text>", "a requirement (repeatable)", collect)
    .action(async (words, options, command) => (await writes()).create(textOf(words, command), options));
  update("add-step <id> <text...>", "add a step that no plan can drop", 'add-step 1a2b "Update the docs"')
    .option("--optional", "the thread can complete without it")
    .action(async (id, words, options, command) =>
      (await writes()).addStep(id, textOf(words, command), options),
    );
  update(
    "verify <id> [steps...]",
    "give your word that steps are done; a check must have passed on the files as they are",
    'verify 1a2b 1 2 --run "npm test"',
  )
    .option("--all", "every open step, or the objective if there are none")
    .option("--run <command>", "run this first, and keep its result as evidence")
    .action(async (id, steps, options) =>
      (await import("./commands/thread/steps.ts")).verifyCommand(id, steps, options),
    );
  update(
    "checkpoint <id> [note...]",
    "note where the work stands, with its commit and tree",
    'checkpoint 1a2b "TTL works" --decision "Keep times in UTC"',
  )
    .option("--decision <text>", "something that was decided (repeatable)", collect)
    .option("--failure <text>", "something that did not work (repeatable)", collect)
    .action(async (id, words, options, command) =>
      (await writes()).checkpoint(id, textOf(words, command), options),
    );
  update(
    "handoff <id> [note...]",
    "leave a note, and print what the next agent or person needs",
    'handoff 1a2b "Only the docs are left"',
  ).action(async (id, words, options, command) =>
    (await writes()).handoff(id, textOf(words, command), options),
  );

  const moves = {
    resume: "make it active here, so that the next session receives it",
    complete: "close it, once its required work is verified",
    drop: "close it unfinished; no agent hears of it again",
  };
  for (const [name, summary] of Object.entries(moves) as [keyof typeof moves, string][]) {
    update(`${name} <id>`, summary, `${name} 1a2b`).action(async (id, options) =>
      (await writes())[name](id, options),
    );
  }
}

/** Words need no quotes, but those after `--step Add` are more likely the rest of that step. */
function textOf(words: string[], command: Command): string {
  const text = words.join(" ");
  const typed = command.parent?.args ?? [];
  const optionAt = typed.findIndex((word) => TEXT_OPTION.test(word));
  if (words.length > 1 && optionAt !== -1 && !typed.slice(0, optionAt).join(" ").includes(text)) {
    command.error(
      "error: loose words follow an option's text, so nothing was changed. Put that text in quotes.",
    );
  }
  return text;
}
