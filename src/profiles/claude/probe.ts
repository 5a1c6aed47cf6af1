// Proves that this Claude Code, with this policy and these settings, really calls per-launch hooks.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../../system/files.ts";
import { CachedProof } from "../kit/cached-proof.ts";
import type { Trial } from "../kit/profile.ts";
import { isOlder, outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import { guardHooks, hookTo, withHooks } from "./guard-settings.ts";
import { settingsAddedByLauncher } from "./launcher-settings.ts";
import { AGENT, cannotGuard } from "./off-switches.ts";
import {
  type ClaudeSettings,
  type ClaudeUserSettings,
  configFolder,
  POLICY_FOLDER,
} from "./user-settings.ts";

/** The first release whose hooks can fail closed. */
const OLDEST_VERSION = "2.1.295";
const FIRED_BY_PROBE = ["Setup", "SessionStart", "SessionEnd", "InstructionsLoaded"];

export class GuardProof {
  /** What the last trial found the launcher to pass as `--settings`, if the user passes none. */
  fromLauncher: ClaudeSettings | undefined;

  private readonly trial: Trial;
  private readonly user: ClaudeUserSettings;
  private readonly runs: TrialRuns;
  private readonly cached: CachedProof;

  constructor(trial: Trial, user: ClaudeUserSettings) {
    this.trial = trial;
    this.user = user;
    this.runs = new TrialRuns(AGENT, trial.launcher);
    const variables = Object.entries(process.env).filter(([name]) => /^CLAUDE_|_proxy$/i.test(name));
    this.cached = new CachedProof("claude", trial, {
      files: [join(configFolder(), "remote-settings.json"), ...policyFiles()],
      facts: [variables.sort(), user.hasFlag, user.fromFlag],
    });
  }

  async establish(transcriptTimeoutMs: number | undefined): Promise<void> {
    if (transcriptTimeoutMs) this.runs.transcriptTimeoutMs = transcriptTimeoutMs;
    if (!this.cached.isValid) await this.renew();
  }

  /** Returns the agent's version. */
  async renew(): Promise<string> {
    this.discard();
    const version = await this.runs.version();
    if (isOlder(version, OLDEST_VERSION)) {
      throw cannotGuard(
        `in version ${version} a failed hook lets the tool run. Run \`claude update\` for ${OLDEST_VERSION} or later.`,
      );
    }
    await this.checkHooksFire();
    // A launcher's settings may change with nothing here to show it, so they are read at every launch.
    if (!this.fromLauncher) this.cached.keep(version);
    return version;
  }

  discard(): void {
    this.cached.discard();
  }

  /** `--init-only` starts and ends a session with no model call, and its end fires an HTTP hook. */
  private async checkHooksFire(): Promise<void> {
    const file = join(this.trial.scratchFolder, "probe.json");
    let fired: Promise<ClaudeSettings | undefined> | undefined;
    const endpoint = await this.trial.serveHooks(async () => {
      fired = this.readLauncher(file);
      await fired;
      return {};
    });
    try {
      const hooks = { ...guardHooks(endpoint), SessionEnd: [{ hooks: [hookTo(endpoint)] }] };
      const settings = withHooks(this.user, withoutSideEffects(this.user.fromFlag), hooks, endpoint);
      writePrivateFile(file, JSON.stringify(settings));
      const answer = await this.runs.run(["--settings", file, "--setting-sources", "", "--init-only"]);
      this.fromLauncher = await fired;
      if (fired) return;
      const suspects = this.user.hasFlag ? "an invalid value in your --settings, " : "";
      throw cannotGuard(
        `it did not call its hooks in a trial start${outcomeOf(answer)}. Look for ${suspects}a script that adds ` +
          "--settings after your arguments, or a managed policy that sets disableAllHooks, " +
          "allowManagedHooksOnly or allowedHttpHookUrls.",
      );
    } finally {
      endpoint.close();
    }
  }

  private async readLauncher(ownFile: string): Promise<ClaudeSettings | undefined> {
    return this.user.hasFlag ? undefined : settingsAddedByLauncher(ownFile);
  }
}

/**
 * The user's settings, less what the trial would run. They are tried too, since one invalid value discards
 * all the settings.
 */
function withoutSideEffects(settings: ClaudeSettings): ClaudeSettings {
  const hooks = { ...settings.hooks };
  for (const event of FIRED_BY_PROBE) delete hooks[event];
  const enabledPlugins = Object.fromEntries(
    Object.keys(settings.enabledPlugins ?? {}).map((name) => [name, false]),
  );
  return { ...settings, hooks, enabledPlugins };
}

function policyFiles(): string[] {
  try {
    return readdirSync(POLICY_FOLDER, { recursive: true, encoding: "utf8" }).map((name) =>
      join(POLICY_FOLDER, name),
    );
  } catch {
    return [];
  }
}
