import { countOf, formatCount } from "../../core/quantities.ts";
import { listSome } from "../../core/text.ts";

export const MOST_LISTED = 20;
const MOST_FOLDERS = 5;

/** A line for each claim. Too many to read are counted instead, by folder and the fullest first. */
export function summariseClaims(targets: string[]): string[] {
  if (targets.length <= MOST_LISTED) return targets;
  const counts = new Map<string, number>();
  for (const folder of targets.map(folderOf)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const folders = [...counts]
    .sort(([, one], [, other]) => other - one)
    .map(([folder, count]) => `${formatCount(count)} in ${folder}`);
  return [`${countOf(targets.length, "claim")}: ${listSome(folders, MOST_FOLDERS)}. --json lists them all.`];
}

/** A claim's folder, two levels deep at most. */
function folderOf(target: string): string {
  const [path = ""] = target.split("#");
  return `${path.split("/").slice(0, -1).slice(0, 2).join("/") || "."}/`;
}
