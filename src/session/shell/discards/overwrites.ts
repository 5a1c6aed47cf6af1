// Plain programs that delete or replace files. An operand whose value is not known is left out.
import { basename } from "node:path";
import { unique } from "../../../core/text.ts";
import type { Discard } from "../../../intents/discard.ts";
import { hasAny, readCommandLine } from "./command-line.ts";
import { asGlob, type ShellField } from "./fields.ts";
import type { Invocation } from "./launchers.ts";
import { kindOf, pathOf, type ShellLocation } from "./location.ts";

const COPY_OPTIONS = "-t/--target-directory= -T/--no-target-directory -n/--no-clobber -S/--suffix= --parents";

export function findOverwrites(invocation: Invocation): Discard[] {
  const { program, location } = invocation;
  const paths = overwrittenBy(invocation)
    .map((field) => (field.text === "" ? undefined : pathOf(field, location)))
    .filter((path) => path !== undefined)
    .filter((path) => !/^\/dev\/(?!shm\/)/.test(path));
  if (paths.length === 0) return [];
  const command = program === ">" ? "a redirect" : program;
  return [
    { command, folder: location.folder, paths: unique(paths), takes: ["modified", "untracked", "committed"] },
  ];
}

function overwrittenBy({ program, args, location }: Invocation): readonly ShellField[] {
  switch (program) {
    case ">":
      return args;
    case "rm":
    case "unlink":
      return readCommandLine(args, "").operands;
    case "truncate":
      return readCommandLine(args, "-s/--size= -r/--reference=").operands;
    case "tee": {
      const line = readCommandLine(args, "-a/--append");
      return hasAny(line, "--append") ? [] : line.operands;
    }
    case "cp":
      return readTransfer(args, location).targets;
    case "mv": {
      const { sources, targets } = readTransfer(args, location);
      return [...sources, ...targets];
    }
    default:
      return [];
  }
}

export function readTransfer(
  args: readonly ShellField[],
  location: ShellLocation,
): { sources: readonly ShellField[]; targets: ShellField[] } {
  const line = readCommandLine(args, COPY_OPTIONS);
  const folder = line.options.get("--target-directory");
  const sources = folder ? line.operands : line.operands.slice(0, -1);
  const target = folder ?? line.operands.at(-1);
  if (!target || sources.length === 0 || hasAny(line, "--no-clobber")) return { sources, targets: [] };
  if (hasAny(line, "--no-target-directory")) return { sources, targets: [target] };

  const inside = sources.map((source) => within(target, source, hasAny(line, "--parents")));
  const mustBeFolder =
    folder !== undefined || sources.length > 1 || /(?:^\.\.?|\/\.{0,2})$/.test(target.text);
  const isFolder = mustBeFolder || kindOf(target, location) === "folder";
  return { sources, targets: isFolder ? inside : [target] };
}

function within(folder: ShellField, source: ShellField, keepsParents: boolean): ShellField {
  const nameOf = keepsParents ? (path: string): string => path : basename;
  return {
    text: `${folder.text}/${nameOf(source.text)}`,
    isKnown: folder.isKnown && source.isKnown,
    glob: (folder.glob ?? source.glob) && `${asGlob(folder)}/${nameOf(asGlob(source))}`,
  };
}
