// The checks of `tether doctor` that need no repository: the install, and what tether uses of the system.
import { mkdirSync, mkdtempSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf, TetherError } from "../../../core/errors.ts";
import { loadPty, Pty } from "../../../shim/terminal/pty.ts";
import { loadSqlite } from "../../../store/sqlite.ts";
import { isExecutableFile, pathWithSystemTools } from "../../../system/executable.ts";
import { git } from "../../../system/git/git.ts";
import { dependencyVersion, tetherVersion } from "../../../system/installation.ts";
import { runtimeFolder, userCacheFolder } from "../../../system/paths.ts";
import { processFacts } from "../../../system/processes.ts";
import { findProgram } from "../../../system/sandbox/programs.ts";
import { createScratchFolder, removeScratchFolder } from "../../../system/scratch-folder.ts";

export type CheckResult = string | { warn: string };

/** A check returns what it found, or a warning, and throws what is wrong. */
export type Check = () => CheckResult | Promise<CheckResult>;

/** The first git with `--end-of-options`, which the comparison of two edits passes. */
const OLDEST_GIT = "2.24";

export const MACHINE_CHECKS: Record<string, Check> = {
  tether: () => `${tetherVersion()} on Node ${process.versions.node}`,
  system: checkSystem,
  terminal: checkTerminal,
  sqlite: () => loadSqlite() && `better-sqlite3 ${dependencyVersion("better-sqlite3")} loads`,
  git: checkGit,
  runtime: checkRuntimeFolder,
  cache: checkCacheFolder,
};

function checkSystem(): CheckResult {
  if (!isExecutableFile("/bin/sh"))
    throw new TetherError("/bin/sh is missing, and tether runs it beside every command. Install a shell.");
  if (!processFacts(process.pid)) {
    const [source, advice] =
      process.platform === "linux" ? ["/proc", "Mount it"] : ["/bin/ps", "Run tether outside any sandbox"];
    throw new TetherError(
      `${source} does not answer, so tether cannot inspect its agents' processes. ${advice}.`,
    );
  }
  if (!findProgram("stty", pathWithSystemTools()))
    return { warn: "stty is missing, so an agent's screen may be drawn wrongly. Install coreutils." };
  return "/bin/sh, stty and the list of processes are there";
}

async function checkTerminal(): Promise<CheckResult> {
  loadPty();
  try {
    await new Promise((onExit) => {
      const command = { file: process.execPath, args: ["--version"] };
      new Pty({ command, env: {}, size: { columns: 80, rows: 24 }, onOutput() {}, onExit });
    });
    return "node-pty opens one";
  } catch (error) {
    const advice =
      process.platform === "linux"
        ? "Check that /dev/pts is mounted, and that you may open /dev/ptmx."
        : `Check that ${loadPty().helperPath} can be run, and run tether outside any sandbox.`;
    throw new TetherError(`no pseudo-terminal can be opened (${messageOf(error)}). ${advice}`);
  }
}

async function checkGit(): Promise<CheckResult> {
  const answer = await git("/", ["--version"]).catch(() => undefined);
  if (answer?.code !== 0) return { warn: "not installed; only folders outside git can be coordinated" };
  const named = answer.stdout.trim();
  const version = /\d+\.\d+/.exec(named)?.[0] ?? OLDEST_GIT;
  if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0) return named;
  throw new TetherError(
    `${named} is too old for tether to compare edits. Install git ${OLDEST_GIT} or later.`,
  );
}

function checkRuntimeFolder(): CheckResult {
  removeScratchFolder(createScratchFolder());
  return runtimeFolder();
}

/** A failure here is only a warning: an install that needed the cache to compile itself would not have come this far. */
function checkCacheFolder(): CheckResult {
  const folder = userCacheFolder();
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    rmdirSync(mkdtempSync(join(folder, "trial-")));
    return folder;
  } catch (error) {
    return {
      warn:
        `${folder} cannot be written (${codeOf(error)}), so every launch of an agent repeats the trial of its guard.\n` +
        "Set XDG_CACHE_HOME to a folder that you can write in.",
    };
  }
}
