// The `thread` family, with the subcommands that only read.

import type { Command } from "commander";
import { messageOf } from "../../../core/errors.ts";
import { withRecords } from "../../../harness/records.ts";
import { EpisodeStore } from "../../../memory/sqlite/episode-store.ts";
import { ThreadStore } from "../../../memory/sqlite/thread-store.ts";
import { tellUser } from "../../../system/stdio.ts";
import { addCommand, addJsonCommand } from "../../declarations.ts";
import { threadNamed } from "../../names/recorded.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { episodeJson, threadJson } from "../../views/thread-json.ts";
import { describeThread, tabulateThreads } from "../../views/thread-view.ts";
import { withMaster } from "../../with-master.ts";
import { declareNoteCommands } from "./notes.ts";
import { declareStateCommands } from "./states.ts";
import { declareStepCommands } from "./steps.ts";

export function declare(program: Command): void {
  const thread = addCommand(program, "thread", "see and steer the work that sessions hand on", "thread list");
  addJsonCommand(thread, "list", "list the active threads", "thread list --all")
    .option("--all", "include dormant, completed and dropped ones")
    .action(list);
  addJsonCommand(
    thread,
    "show <work>",
    "show all that one holds, and its episodes",
    "thread show login",
  ).action(show);
  declareStepCommands(thread);
  declareNoteCommands(thread);
  declareStateCommands(thread);
}

function list(options: OutputOptions & { all?: boolean }): Promise<void> {
  return withRecords(process.cwd(), async ({ database }) => {
    const store = await withLandedWorkNoted(new ThreadStore(database));
    const threads = store.list(options.all ? {} : { states: ["active"] });
    const none = options.all
      ? "There are no threads yet. An agent's plan starts one, and so does `tether thread create`."
      : "No thread is active. Add --all to see the others.";
    print(options, threads.map(threadJson), () => (threads.length > 0 ? tabulateThreads(threads) : [none]));
  });
}

function show(name: string, options: OutputOptions): Promise<void> {
  return withRecords(process.cwd(), async (records) => {
    const { database } = records;
    await withLandedWorkNoted(new ThreadStore(database));
    const thread = await threadNamed(records, name);
    const episodes = new EpisodeStore(database).ofThread(thread.id);
    const view = { ...threadJson(thread), episodes: episodes.map(episodeJson) };
    print(options, view, () => describeThread(thread, episodes));
  });
}

/** Has the master look for work that has landed. Only it finds that out, and it looks when asked who is working. */
async function withLandedWorkNoted(store: ThreadStore): Promise<ThreadStore> {
  if (!store.hasUnmergedWork()) return store;
  await withMaster((master) => master.request("status", { all: false })).catch((error) =>
    tellUser(`work that has just landed may still show as active: ${messageOf(error)}`),
  );
  return store;
}
