// What a script does to the stash, in order.
import { hasAny, type OptionsAndOperands, readCommandLine } from "./command-line.ts";
import { literal, type ShellField } from "./fields.ts";
import { subcommandIn } from "./git.ts";
import { lossesOf } from "./git-losses.ts";
import type { Invocation } from "./launchers.ts";
import { pathsOfPathspecs } from "./pathspecs.ts";
import { valuesOf } from "./variables.ts";

const STASH_REF = /^(?:refs\/)?stash(?:@\{(\d+)\})?$/;
const MAY_AUTOSTASH = new Set(["merge", "pull", "rebase"]);

/** An entry by its position or by the start of its commit's id; `all` of them; or `any`, as only the shell knows. */
export type EntryName = number | { commit: string } | "all" | "any";

export type StashStep = { command: string; folder: string } & StashAct;

type StashAct =
  /** It stashes what is uncommitted under `paths`, if anything is. None means the whole checkout. */
  | { kind: "push"; paths: string[]; takesUntracked: boolean }
  /** It adds a commit that has been made already. */
  | { kind: "store" }
  /** It leaves an entry only if it cannot put uncommitted work back. */
  | { kind: "autostash" }
  /** `apply` leaves the entry, `pop` moves it into the tree, and `drop` throws it away. */
  | { kind: "apply" | "pop" | "drop"; entry: EntryName };

export function findStashSteps(invocation: Invocation): StashStep[] {
  const git = subcommandIn(invocation);
  if (!git) return [];
  const line = readCommandLine(
    git.args,
    "-m/--message= -h -d -n/--dry-run --all --expire= --expire-unreachable=",
  );
  const [action, ...operands] = line.operands;
  const step = { command: `git ${git.program} ${action?.text}`, folder: git.location.folder };
  if (hasAny(line, "-h --help --dry-run")) return [];
  if (MAY_AUTOSTASH.has(git.program)) return [{ ...step, command: `git ${git.program}`, kind: "autostash" }];
  if (git.program !== "stash") {
    const command = git.program === "update-ref" ? "git update-ref" : step.command;
    return droppedByPlumbing(git.program, line).map((entry) => ({ ...step, command, kind: "drop", entry }));
  }

  const taking = (kind: "apply" | "pop" | "drop", name = literal("0")): StashStep[] => {
    // Each turn of a loop finds the entries in other places.
    const isShifting = git.repeats && kind !== "apply";
    return valuesOf(name, git).map((value) => ({ ...step, kind, entry: entryOf(value, isShifting) }));
  };
  switch (line.beforeTerminator === 0 ? undefined : action?.text) {
    case "clear":
      return [{ ...step, kind: "drop", entry: "all" }];
    case "drop":
      return taking("drop", operands[0]);
    case "pop":
      return taking("pop", operands[0]);
    case "branch":
      return taking("pop", operands[1]);
    case "apply":
      return taking("apply", operands[0]);
    case "store":
      return [{ ...step, kind: "store" }];
    default:
      return lossesOf(git).map(({ pathspecs = [], takes }) => ({
        ...step,
        command: "git stash",
        kind: "push",
        paths: pathsOfPathspecs(pathspecs, git.location),
        takesUntracked: takes.includes("untracked"),
      }));
  }
}

/** The stash is a ref and its reflog, so the commands for those reach it too. */
function droppedByPlumbing(program: string, line: OptionsAndOperands): EntryName[] {
  const [action, ...refs] = line.operands;
  const named = refs.filter(({ text }) => STASH_REF.test(text));
  if (program === "update-ref") return hasAny(line, "-d") && action?.text === "refs/stash" ? ["all"] : [];
  if (program !== "reflog") return [];
  if (action?.text === "delete") return named.map((ref) => entryOf(ref, false));
  const expires = action?.text === "expire" && hasAny(line, "--expire --expire-unreachable");
  return expires && (hasAny(line, "--all") || named.length > 0) ? ["all"] : [];
}

function entryOf({ text, isKnown }: ShellField, isShifting: boolean | undefined): EntryName {
  if (isKnown && /^[0-9a-f]{7,}$/.test(text)) return { commit: text };
  const position = /^\d+$/.test(text)
    ? text
    : STASH_REF.test(text)
      ? (STASH_REF.exec(text)?.[1] ?? "0")
      : undefined;
  return position === undefined || isShifting ? "any" : Number(position);
}
