// Telling, without starting git, whether a checkout's HEAD or the base branch may have moved.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../core/text.ts";
import { fileStamp } from "../files.ts";
import { namesIn } from "../folders.ts";
import { CUSTOMARY } from "./base-branch.ts";
import { commonFolderOf, gitFolderOf, textAfter } from "./head.ts";

const TABLES = "reftable/tables.list";

/** A text that differs whenever HEAD, the config, or a branch that could be the base has changed. */
export function baseStamp(worktree: string, configured: string | null): string {
  const own = gitFolderOf(worktree);
  const common = commonFolderOf(own);
  const remotes = namesIn(join(common, "refs/remotes"));
  const names = unique([
    configured,
    ...remotes.map((name) =>
      textAfter(`ref: refs/remotes/${name}/`, join(common, "refs/remotes", name, "HEAD")),
    ),
    ...CUSTOMARY,
    textAfter("ref: refs/heads/", join(common, "HEAD")),
  ]);
  const places = ["heads", "remotes", ...remotes.map((remote) => `remotes/${remote}`)];
  const refs = [
    textAfter("ref: ", join(own, "HEAD")) ?? "HEAD",
    ...names.flatMap((name) => (name ? places.map((place) => `refs/${place}/${name}`) : [])),
  ];
  const files = [
    ...["HEAD", TABLES].map((file) => join(own, file)),
    ...["config", "packed-refs", TABLES, ...refs].map((file) => join(common, file)),
  ];
  // Most are absent, and asking first is many times faster than an exception.
  return [...names, ...files.map((file) => existsSync(file) && fileStamp(file))].join("\n");
}
