// Proves that this Claude Code, with this policy and these settings, really calls per-launch hooks.
// It takes a start of the agent, so the proof is kept until something that it depends on changes.
import { createHash } from "node:crypto";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { truncate } from "../../core/text.ts";
import { realPathOf } from "../../system/executable.ts";
import { fileStamp, writePrivateFile } from "../../system/files.ts";
import { tetherVersion } from "../../system/installation.ts";
import { userCacheFolder } from "../../system/paths.ts";
import { type Finished, run } from "../../system/subprocess.ts";
import type { Trial } from "../profile.ts";
import { transcriptTimedOut } from "../transcript-deadline.ts";
import { guardHooks, hookTo, withHooks } from "./guard-settings.ts";
import { cannotGuard } from "./off-switches.ts";
import { type ClaudeSettings, configFolder, type UserSettings } from "./user-settings.ts";

/** The first release whose hooks can fail closed. */
const OLDEST_VERSION = "2.1.295";
/** Long enough for `npx` to download the agent. */
const PROBE_TIMEOUT_MS = 180_000;
/** Behind `npx` or a script, the agent can change with nothing here to show it. */
const PROOF_LIFETIME_MS = 24 * 3600_000;
const POLICY_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
const FIRED_BY_PROBE = ["Setup", "SessionStart", "SessionEnd", "InstructionsLoaded"];

export class GuardProof {
  private readonly trial: Trial;
  private readonly user: UserSettings;
  private readonly path: string;
  private transcriptTimeoutMs = Number.POSITIVE_INFINITY;

  constructor(trial: Trial, user: UserSettings) {
    this.trial = trial;
    this.user = user;
    this.path = join(userCacheFolder(), "guards", `claude-${this.fingerprint()}`);
  }

  /** A headless run's wait for its transcript has begun by now, and so bounds the trial too. */
  async establish(transcriptTimeoutMs: number | undefined): Promise<void> {
    this.transcriptTimeoutMs = transcriptTimeoutMs ?? this.transcriptTimeoutMs;
    if (Date.now() - this.provenAt() > PROOF_LIFETIME_MS) await this.renew();
  }

  /** Returns the agent's version. */
  async renew(): Promise<string> {
    this.discard();
    const version = await this.checkVersion();
    await this.checkHooksFire();
    try {
      writePrivateFile(this.path, `${version}\n`);
    } catch (error) {
      this.trial.log.warn({ err: error }, "the guard's proof cannot be kept");
    }
    return version;
  }

  discard(): void {
    if (this.provenAt() > 0) rmSync(this.path, { force: true });
  }

  private provenAt(): number {
    try {
      return statSync(this.path).mtimeMs;
    } catch {
      return 0;
    }
  }

  private async checkVersion(): Promise<string> {
    const answer = await this.runAgent(["--version"]);
    const version = /\b\d+\.\d+\.\d+\b/.exec(answer.stdout)?.[0];
    if (!version)
      throw cannotGuard(
        `\`--version\` gave no version${outcomeOf(answer)}. Check that the command is Claude Code, or use \`--profile generic\`.`,
      );
    if (version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) >= 0) return version;
    throw cannotGuard(
      `in version ${version} a failed hook lets the tool run. Run \`claude update\` for ${OLDEST_VERSION} or later.`,
    );
  }

  /** `--init-only` starts and ends a session with no model call, and its end fires an HTTP hook. */
  private async checkHooksFire(): Promise<void> {
    let fired = false;
    const endpoint = await this.trial.serveHooks(async () => {
      fired = true;
      return {};
    });
    try {
      const hooks = { ...guardHooks(endpoint), SessionEnd: [{ hooks: [hookTo(endpoint)] }] };
      const settings = withHooks(this.user, withoutSideEffects(this.user.fromFlag), hooks, endpoint);
      const file = join(this.trial.scratchFolder, "probe.json");
      writePrivateFile(file, JSON.stringify(settings));
      const answer = await this.runAgent(["--settings", file, "--setting-sources", "", "--init-only"]);
      if (fired) return;
      const suspects =
        Object.keys(this.user.fromFlag).length > 0 ? "an invalid value in your --settings, or " : "";
      throw cannotGuard(
        `it did not call its hooks in a trial start${outcomeOf(answer)}. Look for ${suspects}a managed policy ` +
          "that sets disableAllHooks, allowManagedHooksOnly or allowedHttpHookUrls.",
      );
    } finally {
      endpoint.close();
    }
  }

  private async runAgent(args: string[]): Promise<Finished> {
    const { transcriptTimeoutMs } = this;
    const timeoutMs = Math.min(PROBE_TIMEOUT_MS, transcriptTimeoutMs);
    const { file, args: launcherArgs } = this.trial.launcher;
    const answer = await run(
      { file, args: [...launcherArgs, ...args] },
      { cwd: process.cwd(), timeoutMs },
    ).catch((error) => {
      throw cannotGuard(`it does not start (${messageOf(error)}). Reinstall it.`);
    });
    if (answer.timedOut && timeoutMs === transcriptTimeoutMs) throw transcriptTimedOut(transcriptTimeoutMs);
    return answer;
  }

  private fingerprint(): string {
    const { launcher } = this.trial;
    const executables = [launcher.file, ...launcher.args.slice(-1)].flatMap(realPathOf);
    const files = [...executables, join(configFolder(), "remote-settings.json"), ...policyFiles()];
    const variables = Object.entries(process.env).filter(([name]) => /^CLAUDE_|_proxy$/i.test(name));
    const facts = [
      tetherVersion(),
      launcher.args,
      files,
      files.map(fileStamp),
      variables.sort(),
      this.user.fromFlag,
    ];
    return createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 32);
  }
}

/** One invalid value discards all the settings, so the user's are tried too, less what the trial would run. */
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

function outcomeOf({ code, timedOut, stderr }: Finished): string {
  const said = truncate(stderr.trim().replace(/\s+/g, " "), 300);
  const facts = [timedOut ? "it hung" : code === 0 ? "" : `exit status ${code}`, said].filter(Boolean);
  return facts.length > 0 ? ` (${facts.join(": ")})` : "";
}
