// Keeps a session out of the way of others in its checkout: it commits only its own work, and is told when its
// branch is switched, or when a command fails among others' unfinished edits.
import { homedir } from "node:os";
import { dirname } from "node:path";
import { v4 as uuid } from "uuid";
import { unique } from "../../core/text.ts";
import type { CommitCheck, GitStep } from "../../intents/git-steps.ts";
import type { OtherInCheckout } from "../../intents/verdict.ts";
import { gitAliases } from "../../system/git/commits.ts";
import { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { checkoutOf, realDestination } from "../../system/paths.ts";
import type { IntentAtMaster, IntentClient } from "../admission/intent-client.ts";
import type { OpenIntents } from "../admission/open-intents.ts";
import type { AdmissionParts } from "../admission/parts.ts";
import * as say from "../agent-messages.ts";
import { type ShellScript, scriptRunBy, type ToolCall } from "../checkpoints.ts";
import { findGitUse, type GitUse } from "../shell/git-steps.ts";
import { describeSwitchedBranch, describeTakenWork } from "../user-messages.ts";
import { BranchWatch } from "./branch-watch.ts";
import { forbiddenWork } from "./commit-rules.ts";

/** Why a call is not run, in words for the agent and for the user. */
export interface Objection {
  tellAgent: string;
  tellUser: string;
}

/** A running call that commits in one checkout, and its intent there. */
interface Committing {
  call: string;
  intent: IntentAtMaster;
}

/** What is kept for the main agent, and for each subagent, as none hears what another is told. */
interface Author {
  branches: BranchWatch;
  /** The finished files and commits that it has been refused, and the states of their edits that it has heard of. */
  told: Set<string>;
  committing: Committing[];
  /** The folders in which its commands have failed since it was last told anything. */
  failedIn: string[];
}

export class SharedCheckout {
  private readonly parts: AdmissionParts;
  private readonly intents: OpenIntents;
  private readonly worktrees: WorktreeFinder;
  private readonly authors = new Map<string, Author>();
  /** The folders whose checkouts have been looked for. */
  private readonly checkouts = new Map<string, string | undefined>();
  private hasCommitted = false;

  constructor(parts: AdmissionParts, intents: OpenIntents) {
    this.intents = intents;
    this.parts = parts;
    this.worktrees = new WorktreeFinder(parts.workspace);
  }

  /** An author is at work in this folder, so the branch there matters to it from now on. */
  enter(author: string, folder: string): void {
    if (!this.checkouts.has(folder)) this.checkouts.set(folder, checkoutOf(realDestination(folder)));
    const checkout = this.checkouts.get(folder);
    if (checkout) this.authorOf(author).branches.enter(checkout);
  }

  /** Notes any call, a read included, that an author is about to make. */
  noteCall({ author, reply, effect }: ToolCall): void {
    this.authorOf(author).branches.noteReply(reply);
    this.enter(author, effect.kind === "shell" ? effect.cwd : this.intents.cwd);
    if (effect.kind === "edit") for (const { file } of effect.edits) this.enter(author, dirname(file));
  }

  /** The last check on a call that has its continue. If there is no objection, the call is taken to run. */
  async objectionTo(
    { author, effect }: Omit<ToolCall, "reply">,
    intent: IntentClient,
  ): Promise<Objection | undefined> {
    const script = scriptRunBy(effect);
    if (!script || ![script.command, script.input].some((text) => text?.includes("git"))) return undefined;
    const cwd = realDestination(script.cwd);
    const use = await readGitUse({ ...script, cwd });
    for (const { folder } of use.steps) this.enter(author, folder);
    const state = this.authorOf(author);
    const objection =
      (await this.objectToBranch(state, use.steps)) ?? (await this.objectToWork(state, use, cwd, intent));
    if (objection) return objection;
    state.branches.expect(use.switchesTo);
    await this.beginCommits(state, use.steps, intent);
    return undefined;
  }

  noteFailure(author: string, folder: string): void {
    this.authorOf(author).failedIn.push(folder);
  }

  /** An author's calls are over. Returns what to tell it. A switch must not count as told if that comes late. */
  async takeNotices(author: string, { isLate = false } = {}): Promise<string[]> {
    const state = this.authorOf(author);
    await this.endCommits(state);
    const switches = isLate ? [] : await state.branches.takeSwitches();
    return [...switches.map(say.describeBranchSwitch), ...(await this.explainFailures(author))];
  }

  /** What to tell an author whose commands have failed: the others' edits that it has not heard of. */
  async explainFailures(author: string): Promise<string[]> {
    const { told, failedIn } = this.authorOf(author);
    const { log } = this.parts;
    const notices: string[] = [];
    try {
      for (const folder of unique(failedIn.splice(0))) {
        const others = await this.othersAround(realDestination(folder));
        const unheard = others.filter(({ state }) => !told.has(state));
        for (const { state } of unheard) told.add(state);
        if (unheard.length > 0) notices.push(say.explainFailedCommand(unheard));
      }
    } catch (error) {
      log.warn({ err: error }, "a command's failure goes without the colleagues' edits");
    }
    return notices;
  }

  /** Every call is over. */
  async finishCalls(): Promise<void> {
    for (const state of this.authors.values()) await this.endCommits(state);
  }

  private async othersAround(folder: string): Promise<OtherInCheckout[]> {
    const { master, session } = this.parts;
    const own = await this.worktrees.find(folder);
    if (own) return master.request("neighbours", { session, worktree: own });
    const worktree = checkoutOf(folder);
    const intent = worktree && this.intents.current?.inCheckout(worktree);
    return intent ? intent.master.request("neighbours", { session, worktree }) : [];
  }

  private async objectToBranch({ branches }: Author, steps: GitStep[]): Promise<Objection | undefined> {
    const onBranch = steps.filter(({ kind }) => kind === "commit" || kind === "rewrite");
    for (const checkout of unique(checkoutsOf(onBranch))) {
      const change = await branches.unknownSwitch(checkout);
      if (change)
        return { tellAgent: say.refuseOnSwitchedBranch(change), tellUser: describeSwitchedBranch(change) };
    }
    return undefined;
  }

  private async objectToWork(
    { told }: Author,
    use: GitUse,
    cwd: string,
    intent: IntentClient,
  ): Promise<Objection | undefined> {
    if (use.steps.every(({ kind }) => kind === "unstage")) return undefined;
    const check = await this.check(use.steps, intent);
    const taken = forbiddenWork(check, { ...use, hasCommitted: this.hasCommitted, told });
    if (taken.length === 0) return undefined;
    if (taken.every(({ isLive }) => !isLive))
      for (const { files, commits } of taken) for (const each of [...files, ...commits]) told.add(each);
    return {
      tellAgent: say.refuseOthersWork({ ...check, taken }, cwd),
      tellUser: describeTakenWork(taken, cwd),
    };
  }

  /** Asks about each checkout that the steps are in, of the master whose it is. */
  private async check(all: GitStep[], intent: IntentClient): Promise<CommitCheck> {
    const { session } = this.parts;
    const checks = await Promise.all(
      unique(checkoutsOf(all)).map(async (checkout) => {
        const steps = all.filter(({ folder }) => checkoutOf(folder) === checkout);
        const params = { call: uuid(), session, checkout, steps };
        for (;;) {
          const answer = await intent.inCheckout(checkout).master.request("checkCommit", params);
          if ("taken" in answer) return answer;
        }
      }),
    );
    return {
      taken: checks.flatMap(({ taken }) => taken),
      ownFiles: checks.flatMap(({ ownFiles }) => ownFiles),
      mixedFiles: checks.flatMap(({ mixedFiles }) => mixedFiles),
    };
  }

  private async beginCommits(state: Author, steps: GitStep[], intent: IntentClient): Promise<void> {
    const committedIn = checkoutsOf(steps.filter(({ kind }) => kind === "commit"));
    for (const checkout of unique(committedIn)) {
      const running = { call: uuid(), intent: intent.inCheckout(checkout) };
      await this.expectCommits(
        running,
        committedIn.filter((each) => each === checkout),
      );
      state.committing.push(running);
      this.hasCommitted = true;
    }
  }

  private async endCommits({ committing }: Author): Promise<void> {
    for (const running of committing.splice(0)) {
      await this.expectCommits(running, []).catch((error) =>
        this.parts.log.warn({ err: error }, "a commit goes without its author"),
      );
    }
  }

  private expectCommits({ call, intent }: Committing, checkouts: string[]): Promise<null> {
    return intent.master.request("expectCommits", {
      call,
      intent: intent.id,
      session: this.parts.session,
      checkouts,
    });
  }

  private authorOf(name: string): Author {
    const author = this.authors.get(name) ?? {
      branches: new BranchWatch(),
      told: new Set(),
      committing: [],
      failedIn: [],
    };
    this.authors.set(name, author);
    return author;
  }
}

async function readGitUse({ command, cwd, input }: ShellScript): Promise<GitUse> {
  const surroundings = { home: homedir(), input };
  let use = findGitUse(command, cwd, surroundings);
  if (use.mayUseAlias) use = findGitUse(command, cwd, surroundings, await gitAliases(cwd));
  return { ...use, steps: use.steps.map((step) => ({ ...step, folder: realDestination(step.folder) })) };
}

function checkoutsOf(steps: GitStep[]): string[] {
  return steps.flatMap(({ folder }) => checkoutOf(folder) ?? []);
}
