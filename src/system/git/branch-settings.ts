// A branch's section of git's config, which git forgets with the branch.
import { writeConfig } from "./config.ts";
import { git, records } from "./git.ts";

/** Names within the section, such as `remote`, and their values. A name may come more than once. */
export type BranchSettings = [string, string][];

export async function readBranchSettings(cwd: string): Promise<Map<string, BranchSettings>> {
  const { stdout } = await git(cwd, ["config", "--local", "-z", "--get-regexp", "^branch\\..*\\."]);
  const settings = new Map<string, BranchSettings>();
  for (const record of records(stdout)) {
    const [, branch = "", name = "", value = "true"] =
      /^branch\.([^\n]+)\.([^.\n]+)(?:\n(.*))?$/s.exec(record) ?? [];
    settings.set(branch, [...(settings.get(branch) ?? []), [name, value]]);
  }
  return settings;
}

export async function addBranchSettings(
  cwd: string,
  branch: string,
  settings: BranchSettings,
): Promise<void> {
  for (const [name, value] of settings)
    await writeConfig(cwd, ["config", "--add", "--", `branch.${branch}.${name}`, value]);
}
