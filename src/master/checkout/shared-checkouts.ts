// Answers what a session has to know of the others who work in its checkout.
import { join } from "node:path";
import { digestOf } from "../../core/digest.ts";
import { unique } from "../../core/text.ts";
import type { CommitCheck, GitStep, TakenWork } from "../../intents/git-steps.ts";
import { asOther, type Intent, isGranted, isLive } from "../../intents/intent.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import type { OtherInCheckout } from "../../intents/verdict.ts";
import type { OperationParams, OperationResult } from "../../protocol/operations.ts";
import { SlowJobs } from "../../protocol/slow-jobs.ts";
import type { Registry } from "../../registry/registry.ts";
import { fileStamp } from "../../system/files.ts";
import { commitsSince, uncommittedFiles } from "../../system/git/commits.ts";
import { checkoutOf, isCheckout } from "../../system/paths.ts";
import type { CommitStore } from "../sqlite/commit-store.ts";
import { CommitAuthors } from "./commit-authors.ts";
import { FileOwners, filesWrittenBy } from "./file-owners.ts";
import { findTakenFiles } from "./taken-files.ts";

/** The most files in one list of an answer, which has to fit in a frame. */
const MOST_FILES = 1000;
const FROM_HEAD = /^(?:HEAD|@)[~^]/;

interface SharedCheckoutParts {
  ledger: Ledger;
  registry: Registry;
  commits: CommitStore;
}

export class SharedCheckouts {
  private readonly parts: SharedCheckoutParts;
  private readonly authors: CommitAuthors;
  private readonly checks = new SlowJobs<CommitCheck>();

  constructor(parts: SharedCheckoutParts) {
    this.parts = parts;
    this.authors = new CommitAuthors(parts.commits, (id) =>
      parts.ledger.counted.some((intent) => intent.id === id && isLive(intent)),
    );
  }

  async checkCommit({
    call,
    checkout,
    session,
    steps,
  }: OperationParams<"checkCommit">): Promise<OperationResult<"checkCommit">> {
    const outcome = await this.checks.outcome(call, () => this.check(checkout, session, steps));
    return outcome?.value ?? { verdict: "busy", reason: "finding whose work this would commit" };
  }

  async expectCommits({ call, checkouts, ...author }: OperationParams<"expectCommits">): Promise<null> {
    await this.authors.expect(call, author, checkouts);
    return null;
  }

  /** The live others with uncommitted edits in this worktree, who may be to blame for a command that fails there. */
  async unfinishedEdits({ session, worktree }: OperationParams<"neighbours">): Promise<OtherInCheckout[]> {
    const { ledger, registry } = this.parts;
    const intents = ledger.counted.filter((intent) => intent.session === session || isGranted(intent));
    const owners = new FileOwners(worktree, session, intents, registry);
    if (owners.isAlone) return [];
    const paths = await mayBeUncommitted(worktree, intents);
    return [...(await owners.othersIn(paths, "tree"))].map(([other, edited]) => {
      // The stamp of a file that both have changed would move with the asker's own edits.
      const states = edited.map((path) =>
        owners.isOwn(path) ? owners.footprintOf(other, path)?.wrote : fileStamp(join(worktree, path)),
      );
      const files = edited.filter((path) => !owners.isOwn(path)).slice(0, MOST_FILES);
      return { ...asOther(other), files, state: digestOf([other.id, edited, states]) };
    });
  }

  private async check(checkout: string, session: string, steps: GitStep[]): Promise<CommitCheck> {
    const { ledger, registry } = this.parts;
    const owners = new FileOwners(checkout, session, ledger.counted, registry);
    const rewritten = await this.findRewritten(checkout, session, steps);
    if (owners.isAlone && rewritten.length === 0) return { taken: [], ownFiles: [], mixedFiles: [] };

    const uncommitted = await uncommittedFiles(checkout);
    const { tree, index } = await findTakenFiles(steps, uncommitted);
    const [inTree, inIndex] = [await owners.othersIn(tree, "tree"), await owners.othersIn(index, "index")];
    const absolute = (paths: string[]): string[] =>
      paths.slice(0, MOST_FILES).map((path) => join(checkout, path));
    const swept = unique([...inTree.keys(), ...inIndex.keys()]).map((other) => {
      const files = unique([...(inTree.get(other) ?? []), ...(inIndex.get(other) ?? [])]);
      return { ...asOther(other), isLive: isGranted(other), files: absolute(files), commits: [] };
    });

    const own = uncommitted.map(({ path }) => path).filter((path) => owners.isOwn(path));
    const mixed = unique([...(await owners.othersIn(own, "tree")).values()].flat());
    return {
      taken: [...rewritten, ...swept],
      ownFiles: absolute(own.filter((path) => !mixed.includes(path))),
      mixedFiles: absolute(mixed),
    };
  }

  /** The other sessions' commits that the steps would replace or drop. */
  private async findRewritten(checkout: string, session: string, steps: GitStep[]): Promise<TakenWork[]> {
    const { ledger } = this.parts;
    const commits = await commitsRewrittenBy(steps, checkout);
    const authored = (await this.authors.of(commits, checkout)).filter(
      (author) => author.session !== session,
    );
    const found: TakenWork[] = [];
    for (const id of unique(authored.map(({ intent }) => intent))) {
      const other = ledger.find(id) ?? (await ledger.intents({ countedOnly: false, idPrefix: id }))[0];
      if (!other) continue;
      const isAtWork = (intent: Intent): boolean => intent.session === other.session && isLive(intent);
      const theirs = authored.filter(({ intent }) => intent === id).map(({ commit }) => commit);
      found.push({ ...asOther(other), isLive: ledger.counted.some(isAtWork), files: [], commits: theirs });
    }
    return found;
  }
}

/** What git lists as uncommitted, and what the intents wrote where it lists nothing: in a submodule, or outside git. */
async function mayBeUncommitted(worktree: string, intents: Intent[]): Promise<string[]> {
  const listed = isCheckout(worktree) ? await uncommittedFiles(worktree) : [];
  const unlisted = intents
    .flatMap(filesWrittenBy)
    .filter((file) => file.worktree === worktree && checkoutOf(join(worktree, file.path)) !== worktree);
  return unique([...listed, ...unlisted].map(({ path }) => path));
}

/** In `git commit && git reset HEAD~`, HEAD will have moved on by the commit that the command makes itself. */
async function commitsRewrittenBy(steps: GitStep[], checkout: string): Promise<string[]> {
  const commits: string[] = [];
  let made = 0;
  for (const step of steps) {
    if (step.kind === "commit") made++;
    if (step.kind !== "rewrite") continue;
    const range = await commitsSince(checkout, step.tip, step.base);
    commits.push(...(made > 0 && FROM_HEAD.test(step.base ?? "") ? range.slice(0, -made) : range));
  }
  return unique(commits);
}
