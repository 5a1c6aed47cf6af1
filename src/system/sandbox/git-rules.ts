// The rules that keep git's config and hooks read-only. git runs what they name, and tether runs git outside the
// sandbox.
import { dirname, join, resolve } from "node:path";
import { gitOutput, records } from "../git/git.ts";
import { commonFolderOf, gitFolderOf } from "../git/head.ts";
import { realDestination } from "../paths.ts";
import type { AccessRule } from "./rules.ts";
import { entriesOf } from "./survey.ts";

export interface Checkout {
  root: string;
  /** Its own git folder, which for a linked worktree is not the common one. */
  gitFolder: string;
  commonFolder: string;
}

const EMPTY = { content: "" };

export function checkoutAt(root: string): Checkout {
  const gitFolder = gitFolderOf(root);
  return { root, gitFolder, commonFolder: commonFolderOf(gitFolder) };
}

/** The rules for the workspace's own checkout, in which a session may commit. */
export async function gitRules(checkout: Checkout, home: string): Promise<AccessRule[]> {
  const { root, gitFolder, commonFolder } = checkout;
  const settings = await settingsOf(root);
  const named = (key: RegExp, from: (file: string) => string): string[] =>
    settings
      .filter((setting) => key.test(setting.key) && setting.value)
      .map(({ file, value }) => resolve(from(file), value.replace(/^~(?=\/)/, home)));
  const hookFolders = [join(commonFolder, "hooks"), ...named(/^core\.hookspath$/, () => root)];
  const hasOwnConfig = settings.some(({ key }) => key === "extensions.worktreeconfig");
  return [
    { path: commonFolder, access: "write", isPinned: true },
    { path: gitFolder, access: "write", isPinned: true },
    ...nestedGitRules(checkout),
    // A `commondir` file in any git folder makes git take its config from another.
    protect(join(commonFolder, "commondir"), { content: ".\n" }),
    protect(join(commonFolder, "config.worktree"), hasOwnConfig ? EMPTY : undefined),
    protect(join(gitFolder, "config.worktree"), hasOwnConfig ? EMPTY : undefined),
    ...["commondir", "gitdir"].map((name) => protect(join(gitFolder, name))),
    ...["worktrees", "modules"].map((name) => protect(join(commonFolder, name), "folder")),
    protect(join(gitFolder, "modules")),
    ...hookFolders.filter((folder) => folder !== root).map((folder) => protect(folder, "folder")),
    ...hookFolders.flatMap(linkedHooks).map((hook) => protect(hook)),
    ...[...new Set(settings.map(({ file }) => file))].map((file) => protect(file)),
    ...named(/^include(?:if\..*)?\.path$/s, dirname).map((file) => protect(file, EMPTY)),
  ];
}

/** The rules that leave a linked worktree only its own git folder and the objects to write. */
export function refRules({ commonFolder }: Checkout): AccessRule[] {
  return [
    { path: commonFolder, access: "read", why: "this session may change no branch, tag or stash" },
    { path: realDestination(join(commonFolder, "objects")), access: "write" },
  ];
}

/** The rules for any checkout in the workspace. */
export function nestedGitRules({ root, gitFolder, commonFolder }: Checkout): AccessRule[] {
  const dotGit = realDestination(join(root, ".git"));
  return [
    ...(dotGit === gitFolder ? [] : [protect(dotGit)]),
    protect(join(commonFolder, "config")),
    protect(join(commonFolder, "hooks")),
  ];
}

function protect(path: string, placeholder?: AccessRule["placeholder"]): AccessRule {
  const why = "git takes its config or hooks from there";
  return {
    path: realDestination(path),
    access: "read",
    why,
    isPinned: true,
    ...(placeholder && { placeholder }),
  };
}

function linkedHooks(folder: string): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return links.map(({ name }) => join(folder, name));
}

async function settingsOf(root: string): Promise<{ file: string; key: string; value: string }[]> {
  const fields = records(await gitOutput(root, ["config", "--list", "--show-origin", "-z"]));
  return fields.flatMap((origin, index) => {
    if (index % 2 === 1 || !origin.startsWith("file:")) return [];
    const [key = "", ...lines] = fields[index + 1]?.split("\n") ?? [];
    return [{ file: resolve(root, origin.slice("file:".length)), key, value: lines.join("\n") }];
  });
}
