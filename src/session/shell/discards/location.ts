import { isAbsolute, resolve } from "node:path";
import { escapeGlob, type ShellField } from "./fields.ts";

const LONGEST_PATH = 4096;

/** What the caller knows of the machine. Each fact makes the answer more exact. */
export interface Surroundings {
  readonly home?: string;
  /** The script's standard input, which a shell in it would run. */
  readonly input?: string;
  kindOf?(path: string): "file" | "folder" | undefined;
}

/** Where a command runs. */
export interface ShellLocation extends Surroundings {
  /** The current folder or, if that is not certain, the last that was. */
  readonly folder: string;
  readonly isCertain: boolean;
  /** Where `cd -` and `popd` lead. */
  readonly previous?: ShellLocation;
  readonly pushed?: ShellLocation;
}

/**
 * The shell's location after a command, which only `cd`, `pushd` and `popd` change. They are taken to
 * succeed.
 */
export function locationAfter(
  program: string,
  args: readonly ShellField[],
  location: ShellLocation,
): ShellLocation {
  if (program === "popd")
    return args.length > 0 ? uncertain(location) : (location.pushed ?? uncertain(location));
  if (program !== "cd" && program !== "pushd") return location;
  const target = args.find(({ text }) => !/^-(?:[LPe]+|-)$/.test(text));
  const next = target ? follow(target, location) : program === "cd" ? atHome(location) : uncertain(location);
  return { ...next, previous: location, pushed: program === "pushd" ? location : location.pushed };
}

export function enter(target: ShellField, location: ShellLocation): ShellLocation {
  const folder = target.glob === undefined ? pathOf(target, location) : undefined;
  return folder && folder.length <= LONGEST_PATH
    ? { ...location, folder, isCertain: true }
    : uncertain(location);
}

export function uncertain(location: ShellLocation): ShellLocation {
  return { ...location, isCertain: false };
}

/** The absolute path or glob that a field names, if that can be told. */
export function pathOf(
  { text, glob, isKnown }: ShellField,
  { folder, isCertain }: ShellLocation,
): string | undefined {
  if (!isKnown || text.length > LONGEST_PATH || !(isCertain || isAbsolute(text))) return undefined;
  return glob === undefined ? resolve(folder, text) : resolve(escapeGlob(folder), glob);
}

export function kindOf(field: ShellField, location: ShellLocation): "file" | "folder" | undefined {
  const path = pathOf(field, location);
  return path === undefined ? undefined : location.kindOf?.(path);
}

function follow(target: ShellField, location: ShellLocation): ShellLocation {
  if (target.text === "-") return location.previous ?? uncertain(location);
  return /^[+-]/.test(target.text) ? uncertain(location) : enter(target, location);
}

function atHome(location: ShellLocation): ShellLocation {
  return location.home === undefined
    ? uncertain(location)
    : { ...location, folder: location.home, isCertain: true };
}
