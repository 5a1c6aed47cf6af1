// Proves that a shell command only reads. Whatever it cannot prove needs a plan.
import { parse } from "unbash";
import { type Argument, mayBeOption, mayStartWithDash, withoutDash } from "./argument.ts";
import { type Doubt, quoteCommand, unproven } from "./doubt.ts";
import { Folders, mayChangeFolder } from "./folders.ts";
import { findLaunched } from "./launchers.ts";
import { isTooBigToParse } from "./limits.ts";
import { isReadOnlyProgram } from "./programs.ts";
import { listSteps, type SimpleCommand } from "./syntax.ts";
import { readWord } from "./words.ts";
import { findCertainWrite } from "./writers.ts";

export type { Doubt };

export interface ShellContext {
  /** The folder in which the command starts, as an absolute path. */
  cwd: string;
  /** Further commands that the user vouches for. */
  safeCommands: readonly string[];
  /** The names in a folder, or nothing if it cannot be listed. */
  namesIn(folder: string): string[] | undefined;
}

interface Scope {
  readonly safeCommands: readonly string[];
  readonly folders: Folders;
  /** How many programs such as `xargs` stand between the shell and this command. */
  readonly launches: number;
}

const MAX_LAUNCHES = 5;
// Shells and the parser disagree on control characters other than tab and newline.
const CONTROL_CHARACTER = /[^\P{Cc}\t\n]/u;

/**
 * Why `source` is not taken for a read. Nothing if it provably changes no files, in bash or zsh. Never
 * throws.
 */
export function whyNotReadOnly(source: string, context: ShellContext): Doubt | undefined {
  try {
    const folders = Folders.startingIn(context.cwd, (folder) => context.namesIn(folder));
    return judgeScript(source, { safeCommands: context.safeCommands, folders, launches: 0 });
  } catch {
    // The parser can exhaust the stack.
    return unproven("it could not be checked");
  }
}

function judgeScript(source: string, scope: Scope): Doubt | undefined {
  if (isTooBigToParse(source)) return unproven("it is too big to check");
  if (CONTROL_CHARACTER.test(source)) return unproven("it holds a control character");
  const script = parse(source);
  if (script.errors?.length) return unproven("it could not be parsed as a shell command");
  if (scope.safeCommands.some((entry) => entry.trim() === source.trim())) return undefined;

  const steps = listSteps(script, source);
  const movesInLoop = steps.some((step) => "words" in step && step.repeats && mayChangeFolder(step.words));
  let folders = movesInLoop ? scope.folders.unknown() : scope.folders;
  const doubts = steps.map((step) => {
    if (!("words" in step)) return step;
    const doubt = judgeExpanded(step, { ...scope, folders });
    folders = folders.after(step.words);
    return doubt;
  });
  return gravest(doubts);
}

/** Judges a command, and looks at what its globs and loop variables stand for only if that decides it. */
function judgeExpanded({ words, loopValues }: SimpleCommand, scope: Scope): Doubt | undefined {
  const doubt = judgeCommand(words, scope);
  const isOpen = (word: Argument): boolean => word.prefix === "" && mayBeOption(word);
  if (!doubt || doubt.writes || !words.some(isOpen)) return doubt;

  const assuming = (lacksDash: (word: Argument) => boolean): Doubt | undefined =>
    judgeCommand(
      words.map((word) => (isOpen(word) && lacksDash(word) ? withoutDash(word) : word)),
      scope,
    );
  const doubtAtBest = assuming(() => true);
  if (doubtAtBest) return doubtAtBest;

  const valueLacksDash = (value: Argument): boolean =>
    value.start?.kind === "glob"
      ? !scope.folders.mayHoldOption(value.start.suffix)
      : !mayStartWithDash(value);
  const remainingDoubt = assuming((word) => {
    const values = word.start?.kind === "variable" ? loopValues(word.start.name) : [word];
    return values?.every(valueLacksDash) ?? false;
  });
  return remainingDoubt && unproven(`an argument of ${quoteCommand(words)} could expand to an option`);
}

function judgeCommand(words: readonly Argument[], scope: Scope): Doubt | undefined {
  if (isReadOnlyProgram(words, scope.folders)) return undefined;
  if (scope.safeCommands.some((entry) => matchesSafeCommand(entry, words))) return undefined;
  const launched = scope.launches < MAX_LAUNCHES ? findLaunched(words) : undefined;
  if (!launched) return findCertainWrite(words) ?? unproven(describeUnproven(words));
  const inner = { ...scope, launches: scope.launches + 1 };
  return gravest(
    launched.map((each) => (typeof each === "string" ? judgeScript(each, inner) : judgeCommand(each, inner))),
  );
}

function describeUnproven(words: readonly Argument[]): string {
  const takesInput = words.some(({ text }) => text === undefined);
  return `${quoteCommand(words)} is not known to be read-only${takesInput ? " with arguments from its input" : ""}`;
}

function gravest(doubts: readonly (Doubt | undefined)[]): Doubt | undefined {
  return doubts.find((doubt) => doubt?.writes) ?? doubts.find((doubt) => doubt !== undefined);
}

/** Whether a simple command's `words` start with those of one entry in the user's list. */
function matchesSafeCommand(entry: string, words: readonly Argument[]): boolean {
  const expected = wordsOfSafeCommand(entry);
  return expected?.every((word, index) => word !== undefined && word === words[index]?.literal) ?? false;
}

/** An entry's words. One that is more than a list of words has none: it only matches a whole source. */
function wordsOfSafeCommand(entry: string): (string | undefined)[] | undefined {
  const { commands, errors } = parse(entry);
  const [statement] = commands;
  if (errors?.length || !statement || commands.length > 1 || statement.background) return undefined;
  const { command } = statement;
  if (command.type !== "Command" || !command.name || command.prefix.length > 0) return undefined;
  return [command.name, ...command.suffix].map((word) =>
    word.type === "Word" ? readWord(word, () => false)?.literal : undefined,
  );
}
