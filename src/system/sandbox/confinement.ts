// Turns a policy into what enforces it: a prefix for commands, and a check of the paths that tools use.
import { basename } from "node:path";
import { realDestination } from "../paths.ts";
import { commonGitFolder } from "../workspace.ts";
import { bubblewrap, bubblewrapOffline, findBubblewrap } from "./bubblewrap.ts";
import { linkedWorktrees, takenEntries, userTemporaryFolder } from "./mac-temporary.ts";
import { Placeholders } from "./placeholders.ts";
import type { SandboxPolicy } from "./policy.ts";
import { absolutePath, followLinks } from "./resolution.ts";
import { type AccessRule, arrange, covers, ruleFor } from "./rules.ts";
import type { Sandbox, SandboxOptions } from "./sandbox.ts";
import { SEATBELT_OFFLINE, seatbelt } from "./seatbelt.ts";
import { sessionRulesOf } from "./session-rules.ts";
import { standInRules } from "./stand-ins.ts";
import { isEnvName } from "./survey.ts";
import { TemporaryFolder } from "./temporary-folder.ts";
import { userFolders } from "./user-folders.ts";

/** How a policy is enforced. */
export interface Confinement extends Pick<Sandbox, "resolve" | "close"> {
  /** The words that go before the next command. */
  prefix(): string[];
  variables: NodeJS.ProcessEnv;
  /** What is taken out of commands' output. */
  secrets: string[];
}

const IS_MAC = process.platform === "darwin";
const ENV_FILE = { access: "hidden", why: ".env files may hold secrets" } as const;

/** A confinement that leaves every file open. The network may still be off. */
export function unconfined({ policy, workspace, cwd, env = process.env }: SandboxOptions): Confinement {
  const offline = () =>
    IS_MAC ? SEATBELT_OFFLINE : bubblewrapOffline(findBubblewrap(env, workspace.worktree));
  const prefix = policy?.network === false ? offline() : [];
  return {
    prefix: () => prefix,
    variables: {},
    secrets: [],
    resolve: (path) => followLinks(absolutePath(path, cwd, userFolders(env).home)),
    close() {},
  };
}

export async function confine(policy: SandboxPolicy, options: SandboxOptions): Promise<Confinement> {
  const { workspace, cwd, env = process.env } = options;
  const canWrite = policy.mode === "workspace-write";
  const program = IS_MAC ? undefined : findBubblewrap(env, workspace.worktree);
  const sessionRules = await sessionRulesOf(options, canWrite);
  const taken = IS_MAC ? takenEntries(realDestination("/tmp"), await userTemporaryFolder()) : [];
  const gitFolder = commonGitFolder(workspace);
  const othersPaths = (): string[] => [...taken, ...(gitFolder ? linkedWorktrees(gitFolder) : [])];
  const placeholders = new Placeholders(workspace);
  const temporary = new TemporaryFolder(workspace.worktree);
  for (const path of new Set(sessionRules.neededPaths)) temporary.share(path);

  const shared = [...temporary.shared]
    .filter((path) => !sessionRules.rules.some((rule) => rule.path === path))
    .map((path): AccessRule => ({ path, access: "read" }));

  const currentRules = (): AccessRule[] => {
    const envFiles = sessionRules.envFiles().filter((path) => !temporary.holds(path));
    return arrange([
      { path: temporary.seenAs, access: "write", standIn: temporary.path },
      ...shared,
      ...sessionRules.rules.filter(({ path }) => !temporary.holds(path)),
      ...envFiles.map((path) => ({ path, ...ENV_FILE })),
      ...(IS_MAC ? [] : standInRules(envFiles, sessionRules.checkouts, temporary.standIns)),
    ]);
  };

  return {
    variables: { TMPDIR: temporary.seenAs, TMP: temporary.seenAs, TEMP: temporary.seenAs },
    secrets: sessionRules.secrets,
    prefix() {
      const rules = currentRules();
      if (!program) return seatbelt(rules, { network: policy.network, othersPaths: othersPaths() });
      placeholders.provideFor(rules);
      return bubblewrap(rules, { program, network: policy.network, cwd: realDestination(cwd) });
    },
    resolve(path, access) {
      const absolute = temporary.asSeen(absolutePath(path, cwd, userFolders(env).home));
      const seen = followLinks(absolute, (step) => temporary.locate(step));
      // Where case is ignored, only the file system knows a name's real spelling.
      const real = IS_MAC ? realDestination(seen) : seen;
      // Commands have their own /proc and /dev, and tether's /proc holds its keys.
      if (["/proc", "/dev"].some((folder) => covers(folder, real)) && !covers(workspace.worktree, real)) {
        throw new Error(`${path} is not an ordinary file. Use a command for it.`);
      }
      if (sessionRules.loginFiles.includes(real))
        throw new Error(`${path} is hidden: it holds credentials. A command shows it without them.`);
      // A new .env file would be hidden as soon as it was written.
      const isEnvFile = access === "write" && covers(workspace.worktree, real) && isEnvName(basename(real));
      const rule = isEnvFile ? ENV_FILE : ruleFor(currentRules(), real);
      if (rule?.access === "hidden") throw new Error(`${path} is hidden: ${rule.why}. Do without it.`);
      if (access === "read" || rule?.access === "write") return temporary.locate(real);
      const writable = [...(canWrite ? [workspace.worktree] : []), temporary.seenAs].join(" and ");
      throw new Error(`${path} is read-only: ${rule?.why ?? `this session may write only in ${writable}`}.`);
    },
    close() {
      placeholders.release();
      temporary.remove();
    },
  };
}
