import { isAbsolute, resolve } from "node:path";
import { escapeGlob, type Field } from "./fields.ts";

const LONGEST_PATH = 4096;

/** What the caller knows of the machine. Each fact makes the answer more exact. */
export interface Surroundings {
  readonly home?: string;
  kindOf?(path: string): "file" | "folder" | undefined;
}

/** Where a command runs. */
export interface Place extends Surroundings {
  /** If it is not certain, the last folder that was. */
  readonly folder: string;
  readonly isCertain: boolean;
  /** Where `cd -` and `popd` lead. */
  readonly previous?: Place;
  readonly pushed?: Place;
}

/** The shell's place after a command, which only `cd`, `pushd` and `popd` change. They are taken to succeed. */
export function placeAfter(program: string, args: readonly Field[], place: Place): Place {
  if (program === "popd") return args.length > 0 ? lost(place) : (place.pushed ?? lost(place));
  if (program !== "cd" && program !== "pushd") return place;
  const target = args.find(({ text }) => !/^-(?:[LPe]+|-)$/.test(text));
  const next = target ? follow(target, place) : program === "cd" ? atHome(place) : lost(place);
  return { ...next, previous: place, pushed: program === "pushd" ? place : place.pushed };
}

export function enter(target: Field, place: Place): Place {
  const folder = target.glob === undefined ? pathOf(target, place) : undefined;
  return folder && folder.length <= LONGEST_PATH ? { ...place, folder, isCertain: true } : lost(place);
}

export function lost(place: Place): Place {
  return { ...place, isCertain: false };
}

/** The absolute path or glob that a field names, if that can be told. */
export function pathOf({ text, glob, isKnown }: Field, { folder, isCertain }: Place): string | undefined {
  if (!isKnown || text.length > LONGEST_PATH || !(isCertain || isAbsolute(text))) return undefined;
  return glob === undefined ? resolve(folder, text) : resolve(escapeGlob(folder), glob);
}

export function kindOf(field: Field, place: Place): "file" | "folder" | undefined {
  const path = pathOf(field, place);
  return path === undefined ? undefined : place.kindOf?.(path);
}

function follow(target: Field, place: Place): Place {
  if (target.text === "-") return place.previous ?? lost(place);
  return /^[+-]/.test(target.text) ? lost(place) : enter(target, place);
}

function atHome(place: Place): Place {
  return place.home === undefined ? lost(place) : { ...place, folder: place.home, isCertain: true };
}
