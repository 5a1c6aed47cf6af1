// The paths that a call is seen to reach, by which the clones that have a say in it are found.
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { readContent } from "../../../system/files.ts";
import { ancestorsOf, isCheckout, realDestination } from "../../../system/paths.ts";
import type { ToolEffect } from "../../checkpoints.ts";
import { findInvocations } from "../../shell/discards/invocations.ts";
import type { Invocation } from "../../shell/discards/launchers.ts";
import { pathOf } from "../../shell/discards/location.ts";
import { findDiscards } from "../../shell/discards.ts";

const MOST_PATHS = 200;
const MAX_GITMODULES_BYTES = 1024 * 1024;

export interface ReachedPath {
  /** A real path, which need not exist. */
  path: string;
  /** A path that a command only `names` may be one that it reads, or no path at all. */
  how: "removes" | "writes" | "runs in" | "names";
}

export function pathsReachedBy(effect: ToolEffect): ReachedPath[] {
  if (effect.kind === "edit") return effect.edits.map(({ file }) => ({ path: file, how: "writes" }));
  if (effect.kind !== "shell") return [];
  const cwd = realDestination(effect.cwd);
  const surroundings = { home: homedir() };
  const discards = findDiscards(effect.command, cwd, surroundings);
  const discarded = discards.flatMap(({ paths, folder }) => (paths.length > 0 ? paths : folder));
  const removed = discards.flatMap(({ command, paths }) => (/^(?:rm|mv)\b/.test(command) ? paths : []));
  const invocations = invocationsIn(effect.command, cwd);
  return [
    ...reached("removes", removed),
    ...reached("writes", discarded),
    ...reached("runs in", [cwd, ...invocations.map(({ location }) => location.folder)]),
    ...reached("names", [...invocations.flatMap(submodulesOf), ...invocations.flatMap(pathsNamedBy)]),
  ];
}

function reached(how: ReachedPath["how"], paths: string[]): ReachedPath[] {
  return [...new Set(paths)].slice(0, MOST_PATHS).map((path) => ({ path: realDestination(path), how }));
}

function invocationsIn(command: string, cwd: string): Invocation[] {
  try {
    return findInvocations(command, cwd, { home: homedir() });
  } catch {
    // The parser can exhaust the stack.
    return [];
  }
}

/** Its arguments as paths, and the paths inside them: `--prefix=../app`, or a script that opens "app/a.js". */
function pathsNamedBy({ args, location }: Invocation): string[] {
  return args.flatMap((field) => [
    ...(field.text.startsWith("-") ? [] : [pathOf(field, location) ?? []].flat()),
    ...field.text
      .split(/[\s"'`=(),;]+/)
      .filter((part) => part.includes("/"))
      .map((part) => resolve(location.folder, part)),
  ]);
}

/** The submodules that a git command such as `git submodule update` reaches without naming them. */
function submodulesOf({ program, args, location }: Invocation): string[] {
  if (program !== "git" || !args.some(({ text }) => /^(?:--recurse-)?submodules?\b/.test(text))) return [];
  const checkout = ancestorsOf(location.folder).find(isCheckout);
  return checkout ? submodulesIn(checkout) : [];
}

function submodulesIn(checkout: string): string[] {
  const listing = readContent(join(checkout, ".gitmodules"), MAX_GITMODULES_BYTES);
  if (!Buffer.isBuffer(listing)) return [];
  return [...listing.toString().matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)]
    .map(([, path = ""]) => realDestination(join(checkout, path)))
    .filter((folder) => ancestorsOf(dirname(folder)).includes(checkout))
    .flatMap((folder) => [folder, ...submodulesIn(folder)]);
}
