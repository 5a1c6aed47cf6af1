// The settings in force. A flag comes first, then the environment, the repository's tether.yaml, and the user's
// config.yaml.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, TetherError } from "../../core/errors.ts";
import { unique } from "../../core/text.ts";
import type { DeclaredConcept } from "../../intents/claim.ts";
import { listBranches, tipsOf } from "../git/base-branch.ts";
import { gitFolderOf } from "../git/head.ts";
import { readWorktreeRecord } from "../git/worktree-record.ts";
import { userConfigFolder } from "../paths.ts";
import { commonGitFolder, type Workspace } from "../workspace.ts";
import type { ModelEndpoint } from "./endpoints.ts";
import { readSettingsFile } from "./settings-file.ts";
import type { OnConflict, SettingsFile } from "./settings-keys.ts";
import { type CommandList, isTrusted } from "./trust.ts";
import { A_SYNTHESIS_MODE, type SynthesisMode, secondsSchema, synthesisModeSchema } from "./values.ts";

export type { ModelEndpoint, SynthesisMode };

export const SETTINGS_FILE = "tether.yaml";

/** The settings that apply outside any repository. */
export interface UserSettings {
  model: string | undefined;
  endpoints: Record<string, ModelEndpoint>;
  synthesis: { mode: SynthesisMode; model?: string; dailyCalls: number };
}

export interface Settings extends UserSettings {
  onConflict: OnConflict;
  idleReleaseMs: number;
  pauseReleaseMs: number;
  transcriptTimeoutMs: number;
  /** How long a hold may last. Absent unless the user set it: the default depends on whether anyone is watching. */
  holdTimeoutMs: number | undefined;
  baseBranch: string | null;
  waitsForMerge: boolean;
  syncs: boolean;
  concepts: DeclaredConcept[];
  sharedFiles: string[];
  safeCommands: string[];
  safeTools: string[];
  gates: string[];
  gateTimeoutMs: number;
  /** Where ready worktrees go, as it was written. */
  worktreeDir: string | null;
  worktreeSetup: string[];
  /** Whether `worktreeSetup` lacks the repository's commands, as they are not trusted. */
  hasUntrustedSetup: boolean;
  /** The time limit of the harness's `bash`. */
  commandTimeoutMs: number;
  maxSteps: number;
  /** The budget of the notes that go with a prompt. 0 turns them off. */
  contextTokens: number;
  /** The repository's commands and tools, which stay off until `tether trust`. */
  untrustedCommands: string[];
  hasUntrustedGates: boolean;
}

/** The worktree's own file, unless it is a ready worktree that goes by the main checkout's. */
export function repositorySettingsPath({ worktree }: Workspace): string {
  const borrowed = readWorktreeRecord(gitFolderOf(worktree))?.settingsFile;
  return borrowed && existsSync(borrowed) ? borrowed : join(worktree, SETTINGS_FILE);
}

export async function loadSettings(workspace: Workspace): Promise<Settings> {
  const [user, repository] = await readBothFiles(workspace);
  const files = { ...user, ...repository };
  const trustsAll = trustVariable();
  const untrustedCommands: string[] = [];
  const isUntrusted = (list: CommandList): boolean =>
    !trustsAll && !isTrusted(workspace, list, repository[list] ?? []);
  const commandsIn = (list: CommandList): string[] => {
    const listed = repository[list] ?? [];
    const trusted = !isUntrusted(list);
    if (!trusted) untrustedCommands.push(...listed);
    return unique([...(user[list] ?? []), ...(trusted ? listed : [])]);
  };
  const holdTimeout = secondsVariable("TETHER_HOLD_TIMEOUT_SECS");
  return {
    onConflict: files.on_conflict ?? "wait",
    idleReleaseMs: (files.idle_release ?? 60) * 1000,
    pauseReleaseMs: (files.pause_release ?? Math.max(3600, files.idle_release ?? 0)) * 1000,
    transcriptTimeoutMs: (secondsVariable("TETHER_TRANSCRIPT_TIMEOUT_SECS") ?? 600) * 1000,
    holdTimeoutMs: holdTimeout === undefined ? undefined : holdTimeout * 1000,
    baseBranch: files.base_branch ?? null,
    waitsForMerge: files.unmerged === "hold",
    syncs: (files.unmerged ?? "sync") === "sync",
    concepts: Object.entries({ ...user.concepts, ...repository.concepts }).map(([name, targets]) => ({
      name,
      targets,
    })),
    sharedFiles: [...(user.shared_files ?? []), ...(repository.shared_files ?? [])],
    safeCommands: commandsIn("safe_commands"),
    safeTools: commandsIn("safe_tools"),
    gates: commandsIn("verify"),
    gateTimeoutMs: (files.gate_timeout ?? 600) * 1000,
    worktreeDir: files.worktree_dir ?? null,
    worktreeSetup: commandsIn("worktree_setup"),
    hasUntrustedSetup: isUntrusted("worktree_setup"),
    commandTimeoutMs: (files.command_timeout ?? 120) * 1000,
    maxSteps: files.max_steps ?? 50,
    contextTokens: files.context_tokens ?? 1500,
    untrustedCommands,
    hasUntrustedGates: isUntrusted("verify"),
    ...userSettingsOf({ ...user, model: files.model }),
  };
}

/** The user's settings alone, for background work, in which a repository has no say. */
export async function loadUserSettings(): Promise<UserSettings> {
  return userSettingsOf(await readUserFile());
}

/** Whether the user has set synthesis to off, which calls off queued jobs. A mode that is merely unset does not. */
export async function isSynthesisTurnedOff(): Promise<boolean> {
  return (synthesisVariable() ?? (await readUserFile()).synthesis) === "off";
}

/**
 * The user's file and the repository's, or one error with the mistakes of both. The user's base branch need not exist,
 * as that setting serves every repository.
 */
async function readBothFiles(workspace: Workspace): Promise<[SettingsFile, SettingsFile]> {
  const hasBranch = async (name: string): Promise<boolean> =>
    !commonGitFolder(workspace) || tipsOf(await listBranches(workspace.worktree), name).length > 0;
  const readings = [
    readUserFile(),
    readSettingsFile(repositorySettingsPath(workspace), "repository", hasBranch),
  ] as const;
  const [user, repository] = await Promise.allSettled(readings);
  if (user.status === "rejected" && repository.status === "rejected")
    throw new TetherError(`${messageOf(user.reason)}\n${messageOf(repository.reason)}`);
  return Promise.all(readings);
}

function readUserFile(): Promise<SettingsFile> {
  return readSettingsFile(join(userConfigFolder(), "config.yaml"), "user");
}

function userSettingsOf(file: SettingsFile): UserSettings {
  return {
    model: process.env.TETHER_MODEL?.trim() || file.model,
    endpoints: file.endpoints ?? {},
    synthesis: {
      mode: synthesisVariable() ?? file.synthesis ?? "off",
      model: file.synthesis_model,
      dailyCalls: file.synthesis_daily_calls ?? 40,
    },
  };
}

function secondsVariable(name: string): number | undefined {
  const text = process.env[name]?.trim();
  if (!text) return undefined;
  const { data: seconds } = secondsSchema.safeParse(text);
  if (seconds) return seconds;
  throw new TetherError(
    `invalid ${name}: expected a number of seconds above 0 and up to 20 days, such as 600, but got "${text}".`,
  );
}

function trustVariable(): boolean {
  const text = process.env.TETHER_TRUST?.trim() || "0";
  if (text === "0" || text === "1") return text === "1";
  throw new TetherError(`invalid TETHER_TRUST: expected 1 or 0, but got "${text}".`);
}

function synthesisVariable(): SynthesisMode | undefined {
  const text = process.env.TETHER_SYNTHESIS?.trim();
  if (!text) return undefined;
  const { data: mode } = synthesisModeSchema.safeParse(text);
  if (mode) return mode;
  throw new TetherError(`invalid TETHER_SYNTHESIS: ${A_SYNTHESIS_MODE}, but got "${text}".`);
}
