// The rules of one confined session.
import { readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { unique } from "../../core/text.ts";
import { launcherPath } from "../installation.ts";
import { ancestorsOf, realDestination, runtimeFolder, userCacheFolder, userConfigFolder } from "../paths.ts";
import { commonGitFolder, mainCheckout, type Workspace } from "../workspace.ts";
import { packageCaches } from "./caches.ts";
import { credentialPaths, sensitivePaths } from "./credentials.ts";
import { type Checkout, checkoutAt, gitRules, nestedGitRules, refRules } from "./git-rules.ts";
import { knownSecrets, secretsInFile } from "./known-secrets.ts";
import { linkedWorktrees } from "./mac-temporary.ts";
import { type AccessRule, covers } from "./rules.ts";
import type { SandboxOptions } from "./sandbox.ts";
import { envFilesIn, realFile, surveyTree } from "./survey.ts";
import { userFolders } from "./user-folders.ts";

export interface SessionRules {
  /** The rules, fixed when the session starts so that no command can widen them for the next. */
  rules: AccessRule[];
  checkouts: Checkout[];
  /** What commands need to reach, should it lie in the real /tmp. */
  neededPaths: string[];
  /** The .env files as they are now. One that has been hidden stays so. */
  envFiles(): string[];
  /** The files with secrets that commands may read, and tools may not. */
  loginFiles: string[];
  /** What no command's output may show. */
  secrets: string[];
}

export async function sessionRulesOf(options: SandboxOptions, canWrite: boolean): Promise<SessionRules> {
  const { workspace, cwd, env = process.env, extraPath = [], protectedPaths = [] } = options;
  const { worktree } = workspace;
  const folders = userFolders(env);
  const survey = surveyTree(worktree);
  const checkouts = survey.checkouts.map(checkoutAt);
  const own = commonGitFolder(workspace) ? checkouts.find(({ root }) => root === worktree) : undefined;
  const rules: AccessRule[] = [
    { path: worktree, access: canWrite ? "write" : "read" },
    ...packageCaches(env, worktree).map((path): AccessRule => ({ path, access: "write" })),
    ...(canWrite && own ? await gitRules(own, folders.home) : []),
    ...(canWrite && own && options.protectsRefs ? refRules(own) : []),
    ...(canWrite ? checkouts.flatMap(nestedGitRules) : []),
    ...protectedPaths.map((path) => fixed(path, "read", "it is part of this session's set-up")),
    ...tetherRules(workspace, env),
    ...credentialPaths(folders, env).map((path) => fixed(path, "hidden", "it holds credentials")),
  ];

  const above = [...ancestorsOf(dirname(worktree)), folders.home, mainCheckout(workspace)];
  const nearby = unique(above).filter((folder) => !covers(worktree, folder));
  const hiddenFiles = new Set([...survey.envFiles, ...envFilesOfOtherCheckouts(workspace, survey.envFiles)]);
  const sensitive = sensitivePaths(folders, env).flatMap(realFile);
  const { SSH_AUTH_SOCK: _agent, TETHER_TEAM_SOCKET: _lender, ...variables } = env;
  return {
    rules,
    checkouts,
    loginFiles: sensitive.filter((file) => !covers(worktree, file) && secretsInFile(file).length > 0),
    secrets: knownSecrets(env, [...sensitive, ...hiddenFiles, ...nearby.flatMap(envFilesIn)]),
    neededPaths: [
      ...rules.filter(({ access }) => access !== "hidden").map(({ path }) => path),
      ...[cwd, workspace.stateFolder, launcherPath, process.execPath, ...extraPath, ...survey.links],
      ...Object.values(variables).flatMap((value) => value?.match(/(?<=^|[:= ])\/[^:]*/g) ?? []),
    ],
    envFiles() {
      for (const file of [...surveyTree(worktree).envFiles, ...nearby.flatMap(envFilesIn)])
        hiddenFiles.add(file);
      return unique([...hiddenFiles].flatMap(realFile));
    },
  };
}

/**
 * The .env files of the clone's other checkouts. There may be many linked worktrees, so those are not walked: they
 * are searched at the top, and wherever this checkout or the main one has such a file.
 */
function envFilesOfOtherCheckouts(workspace: Workspace, own: string[]): string[] {
  const { worktree } = workspace;
  const [main, gitFolder] = [mainCheckout(workspace), commonGitFolder(workspace)];
  const inMain = main === worktree ? [] : surveyTree(main).envFiles;
  const foldersIn = (root: string, files: string[]): string[] =>
    files.filter((file) => covers(root, file)).map((file) => relative(root, dirname(file)));
  const folders = unique(["", ...foldersIn(worktree, own), ...foldersIn(main, inMain)]);
  const linked = gitFolder ? linkedWorktrees(gitFolder) : [];
  return [
    ...inMain,
    ...linked.flatMap((root) => folders.flatMap((folder) => envFilesIn(join(root, folder)))),
  ];
}

function tetherRules(workspace: Workspace, env: NodeJS.ProcessEnv): AccessRule[] {
  const why = "it is tether's own";
  const { config, cache } = userFolders(env);
  const local = join(workspace.worktree, ".tether");
  const configs = [userConfigFolder(), join(config, "tether")];
  const hidden = [
    workspace.stateFolder,
    // The state moves there if a command runs `git init`.
    ...(commonGitFolder(workspace) ? [] : [join(workspace.worktree, ".git/tether")]),
    ...configs.flatMap((folder) => [join(folder, "config.yaml"), join(folder, "trusted")]),
    runtimeFolder(),
    `/tmp/tether-${process.getuid?.()}`,
    ...(env.XDG_RUNTIME_DIR ? [join(env.XDG_RUNTIME_DIR, "tether")] : []),
    ...masterFolder(workspace),
  ];
  return [
    ...hidden.map((path) => fixed(path, "hidden", why)),
    { ...fixed(local, "hidden", why), placeholder: "folder" },
    // Without its .gitignore, `git clean` and `git stash -u` would try to remove the folder, and fail.
    ...realFile(join(local, ".gitignore"))
      .filter((path) => path === join(local, ".gitignore"))
      .map((path) => fixed(path, "read", why)),
    ...[...configs, userCacheFolder(), join(cache, "tether")].map(
      (path): AccessRule => ({ ...fixed(path, "read", why), placeholder: "folder" }),
    ),
  ];
}

/** The folder of the master's socket. A master that was started from another environment has another runtime folder. */
function masterFolder({ stateFolder }: Workspace): string[] {
  try {
    const folder = dirname(JSON.parse(readFileSync(join(stateFolder, "master.json"), "utf8")).socketPath);
    return basename(folder).startsWith("tether") ? [folder] : [];
  } catch {
    return [];
  }
}

function fixed(path: string, access: "read" | "hidden", why: string): AccessRule {
  return { path: realDestination(path), access, why, isPinned: true };
}
