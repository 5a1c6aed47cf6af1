// What the subcommands that change a thread have in common.

import type { Command } from "commander";
import { TetherError } from "../../../core/errors.ts";
import { withRecords } from "../../../harness/records.ts";
import { ThreadStore } from "../../../memory/sqlite/thread-store.ts";
import { lineOf } from "../../../memory/threads/text.ts";
import type { Thread } from "../../../memory/threads/thread.ts";
import type { Workspace } from "../../../system/workspace.ts";
import { addJsonCommand, parseCount } from "../../declarations.ts";
import { threadNamed } from "../../names/recorded.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { threadJson } from "../../views/thread-json.ts";
import { describeUpdate } from "../../views/thread-view.ts";

const TEXT_OPTION = /^--(?:step|require|decision|failure)(?:=|$)/;

export interface UpdateOptions extends OutputOptions {
  ifVersion?: number;
}

/** Adds a subcommand that takes `--json` and `--if-version`. */
export function addUpdateCommand(...declaration: Parameters<typeof addJsonCommand>): Command {
  return addJsonCommand(...declaration).option(
    "--if-version <number>",
    "change nothing unless the thread is at this version",
    parseCount,
  );
}

export function withThreads(
  use: (store: ThreadStore, workspace: Workspace) => void | Promise<void>,
): Promise<void> {
  return withRecords(process.cwd(), ({ database, workspace }) => use(new ThreadStore(database), workspace));
}

/** The same, with the id of the thread that a name leads to. */
export function withThread(
  name: string,
  use: (store: ThreadStore, id: string, workspace: Workspace) => void | Promise<void>,
  mayPrefer = true,
): Promise<void> {
  return withRecords(process.cwd(), async (records) => {
    const { id } = await threadNamed(records, name, mayPrefer);
    return use(new ThreadStore(records.database), id, records.workspace);
  });
}

export function updateThread(
  name: string,
  options: UpdateOptions,
  outcome: string,
  change: (thread: Thread) => Thread,
  mayPrefer = true,
): Promise<void> {
  return withThread(
    name,
    (store, id) => reportUpdate(options, store.update(id, change, options.ifVersion), outcome, name),
    mayPrefer,
  );
}

export function reportUpdate(options: OutputOptions, thread: Thread, outcome: string, name?: string): void {
  print(options, threadJson(thread), () => describeUpdate(thread, outcome, name));
}

/** Joins unquoted words. Those after `--step Add` are refused, as they are more likely the rest of that step. */
export function textOf(words: string[], command: Command): string {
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

/** Refuses a blank text, which is most likely an unset variable. */
export function requireWords(given: Record<string, string[]>): void {
  const [blank] = Object.entries(given).find(([, texts]) => texts.some((text) => !lineOf(text))) ?? [];
  if (blank) throw new TetherError(`${blank} is blank, so nothing was changed. Give it some words.`);
}
