// A scratch repository, home and environment. Nothing of the machine's own reaches what runs in it.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startModel } from "./scripted-model.mjs";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const FASTIFY = join(PROJECT, "node_modules/.cache/tether/fastify");
/** Where the fuller run installs the packages of fixtures/agents. */
export const MORE_AGENTS = join(PROJECT, "node_modules/.cache/tether/agents");
/** A sandbox's options for a tree of Fastify's source alone. Its tests are most of it, and take seconds to index. */
export const FASTIFY_SOURCE = { tree: FASTIFY, only: ["lib", "fastify.js", "package.json"] };
export const MCP_SERVER = join(PROJECT, "fixtures/mcp-server.mjs");

const IDENTITY = "-c user.name=tether -c user.email=tether@example.com -c maintenance.auto=false";
const COMMIT_ALL = `git add --all && git ${IDENTITY} commit --quiet --allow-empty --message=Import`;

export class Sandbox {
  #endings = [];
  /** The processes that are older than this sandbox, and so need not be looked at when it closes. */
  #olderProcesses = new Set(allProcesses());

  /** `files` are committed on top of a copy of `tree`, or of `only` these paths in it. `tether` is the launcher to put on the PATH. */
  constructor({
    files = {},
    tree,
    only = ["."],
    folder = "repo",
    git = true,
    tether = join(PROJECT, "bin/tether.cjs"),
  } = {}) {
    // Not the system's temporary folder, whose path can be too long for a socket.
    this.root = fs.realpathSync(fs.mkdtempSync("/tmp/tether-test-"));
    this.home = join(this.root, "home");
    this.repo = join(this.root, folder);
    this.bin = join(this.root, "bin");
    for (const path of [this.home, this.repo, this.bin, join(this.root, "tmp")])
      fs.mkdirSync(path, { recursive: true });
    const agents = ["claude", "opencode", "codex"].map((name) => [
      name,
      join(PROJECT, "node_modules/.bin", name),
    ]);
    const programs = {
      node: process.execPath,
      tether,
      "tether-claude": join(PROJECT, "bin/tether-claude.cjs"),
      ...Object.fromEntries(agents),
    };
    for (const [name, target] of Object.entries(programs)) fs.symlinkSync(target, join(this.bin, name));
    const npm = join(dirname(process.execPath), "npm");
    this.write(join(this.bin, "npm"), `#!/bin/sh\nexec "${npm}" --no-update-notifier "$@"\n`, 0o755);

    this.env = {
      HOME: this.home,
      PATH: `${this.bin}:/usr/bin:/bin`,
      // Unset, Claude Code takes zsh wherever that is installed.
      SHELL: "/bin/bash",
      TERM: "xterm-256color",
      LANG: "C.UTF-8",
      TMPDIR: join(this.root, "tmp"),
      CLAUDE_CODE_TMPDIR: join(this.root, "tmp"),
      XDG_RUNTIME_DIR: join(this.root, "run"),
      GIT_CONFIG_NOSYSTEM: "1",
      // Some remotes only name a repository, and a waiter for a teammate's work fetches.
      GIT_ALLOW_PROTOCOL: "file",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ANTHROPIC_AUTH_TOKEN: "scripted",
    };
    for (const path of tree ? only : []) fs.cpSync(join(tree, path), this.path(path), { recursive: true });
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    if (git) this.#run(`git init --initial-branch=main && ${COMMIT_ALL}`);
    this.#trustFolder(this.repo);
  }

  get stateFolder() {
    return join(this.repo, fs.existsSync(join(this.repo, ".git")) ? ".git/tether" : ".tether");
  }

  path(path) {
    return path.startsWith("/") ? path : join(this.repo, path);
  }

  write(path, content, mode = 0o644) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), content, { mode });
    return this.path(path);
  }

  /** Undefined if the file does not exist. */
  read(path) {
    return fs.existsSync(this.path(path)) ? fs.readFileSync(this.path(path), "utf8") : undefined;
  }

  git(...args) {
    return this.#run(`exec git ${IDENTITY} "$@"`, args);
  }

  commit() {
    this.#run(COMMIT_ALL);
  }

  /** Lets whatever runs in the sandbox make commits. */
  setGitUser() {
    const user = "[user]\nname = tether\nemail = tether@example.com\n[maintenance]\nauto = false\n";
    this.write(join(this.home, ".gitconfig"), user);
  }

  /** Puts one of the agents of fixtures/agents on the PATH. */
  addAgent(name) {
    const [command, link] = [join(MORE_AGENTS, "bin", name), join(this.bin, name)];
    if (!fs.existsSync(command))
      throw new Error(`${name} is not installed. Run \`sh scripts/set-up.sh agents\`.`);
    if (!fs.existsSync(link)) fs.symlinkSync(command, link);
  }

  addWorktree(branch) {
    const path = join(this.root, branch);
    this.git("worktree", "add", "-b", branch, path);
    this.#trustFolder(path);
    return path;
  }

  /**
   * Starts a program on pipes. Its `stdout` and `stderr` grow as it runs, `spoke` resolves at its first output or its
   * end, `says` to whether it prints a pattern before it ends, and `ended` to the run itself.
   */
  start([file, ...args], { cwd = this.repo, env = {}, input = "" } = {}) {
    const child = spawn(file, args, { cwd, env: { ...this.env, ...env } });
    const run = {
      pid: child.pid,
      stdin: child.stdin,
      stdout: "",
      stderr: "",
      kill: (signal) => child.kill(signal),
    };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        run[name] += text;
      });
    }
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    run.ended = new Promise((resolve) =>
      child.on("close", (code, signal) => resolve(Object.assign(run, { code, signal }))),
    );
    run.says = (pattern) =>
      new Promise((resolve) => {
        const look = () => (pattern.test(run.stdout) || pattern.test(run.stderr)) && resolve(true);
        for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
        run.ended.then(() => resolve(false));
        look();
      });
    run.spoke = run.says(/./s);
    this.onClose(() => child.kill("SIGKILL") && run.ended);
    return run;
  }

  tether(args, options) {
    return this.start(["tether", ...args], options).ended;
  }

  async json(args, options) {
    const { stdout, stderr, code } = await this.tether([...args, "--json"], options);
    if (code !== 0) throw new Error(`tether ${args.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  async model(replies, subagentReplies, options) {
    const model = await startModel(replies, subagentReplies, options);
    this.onClose(model.close);
    return model;
  }

  onClose(ending) {
    this.#endings.push(ending);
  }

  async close() {
    for (const ending of this.#endings.reverse()) await ending();
    await this.#killLeftovers();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Several commands go in one script, as it is costly for a test's large process to start another. */
  #run(script, args = []) {
    const options = { cwd: this.repo, env: this.env, encoding: "utf8", stdio: "pipe" };
    return execFileSync("/bin/sh", ["-c", script, "sh", ...args], options);
  }

  /** Ends the master, the worker and any agent that has outlived its parent, so that nothing writes in a folder that is going. */
  async #killLeftovers() {
    if (process.platform !== "linux") return fs.existsSync(this.repo) && this.tether(["master", "stop"]);
    const leftovers = () =>
      allProcesses().filter((pid) => !this.#olderProcesses.has(pid) && belongsTo(this.root, pid));
    for (let pids = leftovers(); pids.length > 0; pids = leftovers()) {
      for (const pid of pids) unlessGone(() => process.kill(pid, "SIGKILL"));
      await sleep(5);
    }
  }

  /** Answers the questions that Claude Code's TUI asks on a first start. */
  #trustFolder(folder) {
    const file = join(this.home, ".claude.json");
    const projects = {
      ...JSON.parse(this.read(file) ?? "{}").projects,
      [folder]: { hasTrustDialogAccepted: true },
    };
    this.write(file, JSON.stringify({ hasCompletedOnboarding: true, projects }));
  }
}

function allProcesses() {
  return process.platform === "linux" ? fs.readdirSync("/proc").map(Number).filter(Boolean) : [];
}

/**
 * Whether the process serves this sandbox's clone, or has its home in it. Not this process's own children: a service
 * such as esbuild's is kept for later tests, with whatever HOME the test that started it had.
 */
function belongsTo(root, pid) {
  const has = (file, text) =>
    unlessGone(() => fs.readFileSync(`/proc/${pid}/${file}`, "latin1").includes(text));
  const isStray = has("environ", `HOME=${root}/`) && !has("status", `\nPPid:\t${process.pid}\n`);
  return isStray || has("cmdline", `--on-demand\0${root}/`);
}

function unlessGone(act) {
  try {
    return act();
  } catch {
    return false;
  }
}
