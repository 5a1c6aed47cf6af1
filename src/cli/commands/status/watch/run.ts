// `status --watch`: reads the status over and over, and acts on the chosen row.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { isatty } from "node:tty";
import { messageOf, TetherError } from "../../../../core/errors.ts";
import { endsIfRefused, isHeld, labelOf } from "../../../../intents/intent.ts";
import { situationOf } from "../../../../intents/moves/overrides.ts";
import { listWorktrees } from "../../../../system/git/worktree-list.ts";
import { launcherPath } from "../../../../system/installation.ts";
import { refuseIfWrapped } from "../../../../system/nesting.ts";
import { Wakeup } from "../../../../system/wakeup.ts";
import { requireGitFolder, type Workspace } from "../../../../system/workspace.ts";
import { type Sources, withSources } from "../../../names/intents.ts";
import { describeOverride } from "../../../override.ts";
import { readStatus, type Status } from "../reading.ts";
import { findScope, type Scope } from "../scope.ts";
import { describeNobody, tabulateOthers, tabulateWork } from "../view.ts";
import { type Board, follow, layOut, move, type Row } from "./board.ts";
import { Screen } from "./screen.ts";

const REFRESH_MS = 1000;

export function watch(name: string | undefined, all: boolean): Promise<void> {
  refuseIfWrapped("status --watch");
  if (!isatty(0) || !isatty(1) || process.env.TERM === "dumb")
    throw new TetherError(
      "--watch needs a terminal for its input and its output. In a script, run `tether status --json`.",
    );
  return withSources(async (sources) => {
    const scope = await findScope(sources, name);
    await new LiveView(sources, await readStatus(sources, scope, all), all).run();
  });
}

class LiveView {
  private readonly sources: Sources;
  private readonly scope: Scope;
  private readonly all: boolean;
  private readonly screen = new Screen(
    (key) => void this.press(key),
    () => this.draw(),
  );
  private readonly acted = new Wakeup();
  private board: Board;
  private chosen: Row | undefined;
  private message = "";
  /** Why the board is out of date, if it is. */
  private fault: string | undefined;
  private isActing = false;
  /** Passes a signal to the `diff` or `land` that has the terminal, and resolves when that has ended. */
  private endCommand: ((signal: NodeJS.Signals) => Promise<unknown>) | undefined;

  constructor(sources: Sources, first: Status, all: boolean) {
    this.sources = sources;
    this.scope = first.scope;
    this.all = all;
    this.board = boardOf(first);
    this.chosen = move(undefined, this.board, 1);
  }

  async run(): Promise<never> {
    // The keyboard's signals reach a command by themselves, and are its to handle.
    for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => this.endCommand ?? process.exit(0));
    for (const signal of ["SIGTERM", "SIGHUP"] as const)
      process.on(signal, async () => {
        await this.endCommand?.(signal);
        process.exit(0);
      });
    this.screen.open();
    for (;;) {
      this.draw();
      await this.acted.next(REFRESH_MS);
      if (!this.endCommand) await this.refresh();
    }
  }

  private async refresh(): Promise<void> {
    try {
      const counted = await this.sources.master.request("status", { all: false });
      this.board = boardOf(await readStatus({ ...this.sources, counted }, this.scope, this.all));
      this.chosen = follow(this.chosen, this.board);
      this.fault = undefined;
    } catch (error) {
      this.fault = `This is out of date: ${messageOf(error)}`;
    }
  }

  private draw(): void {
    this.screen.draw(layOut(this.board, this.chosen, this.fault ?? this.message, this.screen.size));
  }

  private async press(key: string): Promise<void> {
    if (["q", "ctrl-c", "ctrl-d"].includes(key)) process.exit(0);
    if (key === "ctrl-z") this.suspend();
    if (key === "up" || key === "k") this.chosen = move(this.chosen, this.board, -1);
    if (key === "down" || key === "j") this.chosen = move(this.chosen, this.board, 1);
    if (key === "a") await this.act((row) => this.override("allow", row));
    if (key === "r") await this.act((row) => this.override("replan", row));
    if (key === "d") await this.act((row) => this.runCommand("diff", row));
    if (key === "l") await this.act((row) => this.runCommand("land", row));
    this.draw();
  }

  /** Runs one action at a time, on the row that is chosen as the key arrives. It returns what to tell the user. */
  private async act(action: (row: Row) => Promise<string>): Promise<void> {
    if (this.isActing) return;
    this.isActing = true;
    this.message = this.chosen
      ? await action(this.chosen).catch(messageOf)
      : "Choose a row first, with ↑ or ↓.";
    this.isActing = false;
    this.acted.notify();
  }

  private async override(
    operation: "allow" | "replan",
    { id, label, hold, replanEndsIt }: Row,
  ): Promise<string> {
    if (hold === undefined) return `${label} is not held.`;
    await this.sources.master.request(operation, { idPrefix: id, seen: hold });
    return describeOverride(operation, label, replanEndsIt);
  }

  /** Hands the terminal to another command. `land` shows what it would do, and asks. */
  private async runCommand(command: "diff" | "land", { id }: Row): Promise<string> {
    const cwd = lastingFolder(this.sources.records.workspace, command);
    this.screen.close();
    try {
      const child = spawn(process.execPath, [launcherPath, command, id], { cwd, stdio: "inherit" });
      const ended = once(child, "exit");
      this.endCommand = (signal) => {
        child.kill(signal);
        return ended;
      };
      await ended;
      await this.screen.awaitKey("Press a key to go back.");
      return "";
    } finally {
      this.endCommand = undefined;
      this.screen.open();
    }
  }

  private suspend(): void {
    this.screen.close();
    process.kill(0, "SIGTSTP");
    this.screen.open();
  }
}

function boardOf(status: Status): Board {
  const { heading, rows } = tabulateWork(status);
  return {
    heading: rows.length > 0 ? heading : describeNobody(status.scope),
    rows: rows.map(({ intent, line, details }) => ({
      id: intent.id,
      label: labelOf(intent),
      hold: isHeld(intent) ? situationOf(intent) : undefined,
      replanEndsIt: endsIfRefused(intent),
      line,
      details,
    })),
    below: tabulateOthers(status).flatMap((part) => ["", ...part]),
  };
}

/** The worktree that the view was started in. Once a landing has removed that, another of the clone's. */
function lastingFolder(workspace: Workspace, verb: string): string | undefined {
  const others = listWorktrees(requireGitFolder(workspace, verb)).map(({ root }) => root);
  return [workspace.worktree, ...others].find((folder) => existsSync(folder));
}
