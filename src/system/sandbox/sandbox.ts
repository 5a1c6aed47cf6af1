// The entry to the sandbox, in which the harness runs commands and gates.

import { delimiter } from "node:path";
import { messageOf, TetherError } from "../../core/errors.ts";
import { portVariable } from "../git/worktree-record.ts";
import { lendToken, type TokenLoan } from "../settings/team/token-loan.ts";
import type { Workspace } from "../workspace.ts";
import { BubblewrapMissing } from "./bubblewrap.ts";
import { type Confinement, confine, unconfined } from "./confinement.ts";
import { withoutCredentials } from "./credentials.ts";
import { withoutSecrets } from "./known-secrets.ts";
import type { SandboxPolicy } from "./policy.ts";
import { notStarted, runScript, type ScriptOptions, type ShellResult } from "./script.ts";

export type { ShellResult };

export interface SandboxOptions {
  /** What scripts may touch. Without a policy, they run in the user's own environment, unconfined. */
  policy: SandboxPolicy | undefined;
  workspace: Workspace;
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** Folders that go first on the PATH. */
  extraPath?: string[];
  /** Paths that are read-only, even inside the workspace. */
  protectedPaths?: string[];
  /** Whether branches, tags and the stash are read-only. Only a detached HEAD can then be committed on. */
  protectsRefs?: boolean;
  /** Further variables to withhold. */
  secretVariables?: string[];
  /** A sandbox of this policy has started here already, so this one needs no trial. */
  isProven?: boolean;
}

export interface Sandbox {
  /** Runs a script, and never rejects. Whatever the script started has ended by the time it returns. */
  run(script: string, options: ScriptOptions): Promise<ShellResult>;
  /** The real, absolute path. Throws, in words for a model, unless the policy allows this access. */
  resolve(path: string, access: "read" | "write"): string;
  /** Aborts what still runs, and removes the temporary folder. */
  close(): void;
}

const TRIAL_TIMEOUT_MS = 30_000;
/** How the last line begins of the error for a sandbox that cannot start. */
export const WAY_ROUND = "Or run commands unconfined";

const INSTALL = "Install bubblewrap: `sudo apt install bubblewrap`, or the same with dnf, pacman or apk.";
const NAMESPACES =
  "Allow user namespaces: `sudo sysctl user.max_user_namespaces=15000`, and on older Debian `kernel.unprivileged_userns_clone=1`.";
const APPARMOR =
  "On Ubuntu 24.04 and later, give bwrap an AppArmor profile that allows `userns`, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.";
const CONTAINER =
  "Start a container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`, and run as an ordinary user in it.";

/** The advice for each thing that the sandbox's program may say. */
const FIXES: [RegExp, string][] = [
  [/^(?:ENOSPC|EDQUOT)/, "A disk is full. Free some space for .git/tether and the temporary folder."],
  [/^(?:EROFS|EACCES).*\/tether\//, "Make .git/tether and all in it writable for this user."],
  [/uid map|RTM_NEW(?:ADDR|LINK)/, APPARMOR],
  [/mount proc|make \/ slave|pivot_root/, CONTAINER],
  [/namespace/, `${NAMESPACES}\n${CONTAINER}`],
  [/sandbox_apply/, "macOS cannot nest sandboxes. Run tether outside the one that it is in."],
];

/** Opens a sandbox. Throws a TetherError if the policy needs the operating system's, and that does not work. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { policy, cwd, isProven } = options;
  const confinement = policy ? await enforce(policy, options) : unconfined(options);
  // A confined command cannot reach the master, so it has no use for the team.
  const loan = !policy || policy.mode === "full-access" ? await lendToken() : undefined;
  const env = { ...environmentFor(options), ...confinement.variables };
  const sandbox = sandboxOf(confinement, cwd, loan?.environment(env) ?? env, loan);
  if (!policy || isProven || (policy.mode === "full-access" && policy.network)) return sandbox;

  const trial = await sandbox.run("", { timeoutMs: TRIAL_TIMEOUT_MS });
  if (trial.exitCode === 0) return sandbox;
  sandbox.close();
  throw new TetherError(whyUnavailable(trial.output.trim() || `its trial ${trial.ending}`, policy));
}

async function enforce(policy: SandboxPolicy, options: SandboxOptions): Promise<Confinement> {
  try {
    return policy.mode === "full-access" ? unconfined(options) : await confine(policy, options);
  } catch (error) {
    throw new TetherError(whyUnavailable(error, policy));
  }
}

function environmentFor(options: SandboxOptions): NodeJS.ProcessEnv {
  const { policy, env = process.env, extraPath = [], secretVariables = [] } = options;
  const PATH = [...extraPath, env.PATH ?? "/usr/bin:/bin"].join(delimiter);
  return {
    ...(policy ? withoutCredentials(env, secretVariables) : env),
    ...portVariable(options.workspace.worktree),
    PATH,
  };
}

function sandboxOf(confinement: Confinement, cwd: string, env: NodeJS.ProcessEnv, loan?: TokenLoan): Sandbox {
  const running = new Set<AbortController>();
  let isClosed = false;
  return {
    async run(script, options) {
      if (isClosed) return notStarted("the sandbox is closed");
      const stop = new AbortController();
      const abort = (): void => stop.abort();
      if (options.signal?.aborted) abort();
      options.signal?.addEventListener("abort", abort);
      running.add(stop);
      try {
        const launch = { cwd, env, prefix: confinement.prefix() };
        const result = await runScript(script, launch, { ...options, signal: stop.signal });
        return { ...result, output: withoutSecrets(result.output, confinement.secrets) };
      } catch (error) {
        return notStarted(messageOf(error));
      } finally {
        running.delete(stop);
        options.signal?.removeEventListener("abort", abort);
      }
    },
    resolve: confinement.resolve,
    close() {
      if (isClosed) return;
      isClosed = true;
      for (const stop of running) stop.abort();
      confinement.close();
      loan?.end();
    },
  };
}

/** Why there is no sandbox, how to get one, and the way round. */
function whyUnavailable(failure: unknown, { network }: SandboxPolicy): string {
  const cause = messageOf(failure);
  const fix = failure instanceof BubblewrapMissing ? INSTALL : fixFor(cause);
  const wayRound = `${WAY_ROUND}, with \`--sandbox full-access\`${network ? "" : " and without `--no-network`"}.`;
  return [`the sandbox cannot start: ${cause}`, fix, wayRound].join("\n");
}

function fixFor(cause: string): string {
  return FIXES.find(([symptom]) => symptom.test(cause))?.[1] ?? "Mend that, and try again.";
}
