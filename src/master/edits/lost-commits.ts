// Whether deleting or moving branches would leave another intent's commits on none, or take its branch from under it.
import { listSome, unique } from "../../core/text.ts";
import type { WorktreeRefMove } from "../../intents/change.ts";
import { discardCause } from "../../intents/discard.ts";
import type { Footprint } from "../../intents/footprint.ts";
import type { Intent } from "../../intents/intent.ts";
import { marksIn } from "../../intents/line-diff.ts";
import { branchesOf, branchIn } from "../../intents/verdicts/discard-rules.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import type { Overlap } from "../../intents/verdicts/plan-overlaps.ts";
import { git, gitOutput, records } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/head.ts";

const MOST_FILES_READ = 50;

/** What becomes of one ref that exists. */
interface Outcome {
  move: WorktreeRefMove;
  ref: string;
  from: string;
  /** Absent if it is deleted, or goes where only the running command knows. */
  to: string | undefined;
}

/** The refs as one command would leave them. Its moves count together, as one may delete what another relies on. */
export class RefsAfter {
  private readonly home: string;
  private readonly outcomes: Outcome[];
  /** By ref: the commits that are still named afterwards. */
  private readonly kept: Map<string, string>;

  private constructor(home: string, outcomes: Outcome[], kept: Map<string, string>) {
    this.home = home;
    this.outcomes = outcomes;
    this.kept = kept;
  }

  /** `home` is a folder of the clone to run git in. */
  static async of(moves: WorktreeRefMove[], home: string): Promise<RefsAfter> {
    const before = await listRefs(home);
    const kept = new Map(before);
    const outcomes: Outcome[] = [];
    for (const move of moves) {
      const to = move.to === null ? undefined : await commitOf(move.to, move.worktree);
      for (const ref of await refsOf(move, [...before.keys()])) {
        const from = before.get(ref);
        if (from && from !== to) outcomes.push({ move, ref, from, to });
        if (to && move.ref !== null) kept.set(ref, to);
        else if (move.ref !== null) kept.delete(ref);
      }
    }
    return new RefsAfter(home, outcomes, kept);
  }

  async against(author: Intent, { other, against, footprints }: OtherWork): Promise<Overlap[]> {
    const overlaps: Overlap[] = [];
    for (const outcome of against === "request" ? [] : this.outcomes) {
      const { command, ref, deletes } = outcome.move;
      const branch = branchIn(outcome.ref);
      if (!branch || !branchesOf(other).includes(branch)) continue;
      const isSure = ref !== null && (deletes || outcome.to !== undefined);
      const act = `${command} ${isSure ? "would" : "may"}`;
      const isUnderIt =
        against === "work" &&
        ref !== null &&
        outcome.ref === `refs/heads/${other.branch}` &&
        (deletes || other.worktree !== author.worktree);
      const files = isUnderIt ? [] : await this.filesLost(outcome, footprints, author);
      const evidence = isUnderIt
        ? `works on the branch ${branch}, which ${act} ${deletes ? "delete" : "move"}`
        : `has commits to ${listSome(files, 3)} on ${branch} that ${act} leave on no branch`;
      if (isUnderIt || files.length > 0)
        overlaps.push({ severity: "hold", evidence, cause: discardCause(command) });
    }
    return overlaps;
  }

  /** The commits that only this ref has, a line each. One that is rebased along with it is not lost. */
  private async commitsLost({ ref, from, to, move }: Outcome): Promise<string> {
    // A remote's copy is replaced after every rebase, and the work is then on the branch here.
    if (ref.startsWith("refs/remotes/") && this.kept.has(`refs/heads/${branchIn(ref)}`)) return "";
    const kept = [...this.kept].flatMap(([name, commit]) =>
      move.ref === null && name === ref ? [] : `^${commit}`,
    );
    const input = `${[from, ...unique(kept)].join("\n")}\n`;
    const unnamed = await gitOutput(this.home, ["rev-list", "--stdin"], { input });
    if (unnamed === "" || !to) return unnamed;
    const unmatched = await gitOutput(this.home, [
      "rev-list",
      "--cherry-pick",
      "--right-only",
      `${to}...${from}`,
    ]);
    const isUnmatched = new Set(unmatched.split("\n"));
    return unnamed.replace(/^(\w+)\n/gm, (line, commit) => (isUnmatched.has(commit) ? line : ""));
  }

  /** The other's files in the commits that would be lost. */
  private async filesLost(outcome: Outcome, footprints: Footprint[], author: Intent): Promise<string[]> {
    const lost = await this.commitsLost(outcome);
    if (lost === "") return [];
    const diff = (...args: string[]): Promise<string> =>
      gitOutput(
        this.home,
        [
          "--literal-pathspecs",
          "diff-tree",
          "--stdin",
          "-r",
          "--root",
          "--no-commit-id",
          "--no-renames",
          ...args,
        ],
        { input: lost },
      );
    const changed = new Set(records(await diff("-z", "--name-only")));
    const files: string[] = [];
    for (const [index, { path, wrote }] of footprints.filter((each) => changed.has(each.path)).entries()) {
      // Where both have written, the commits may be the author's own.
      const isInDoubt = wrote.length > 0 && index < MOST_FILES_READ && author.changedFiles.includes(path);
      const added = isInDoubt && marksIn(addedIn(await diff("-p", "--unified=0", "--", path)));
      if (!added || wrote.some((mark) => added.has(mark))) files.push(path);
    }
    return unique(files);
  }
}

/** The commit of each branch, remote branch and tag. A symbolic ref keeps nothing by itself. */
async function listRefs(home: string): Promise<Map<string, string>> {
  const format = "--format=%(refname) %(objectname) %(symref)";
  const lines = await gitOutput(home, ["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"]);
  const fields = lines.split("\n").map((line) => line.split(" "));
  return new Map(
    fields.flatMap(([name, commit, target]) => (name && commit && !target ? [[name, commit]] : [])),
  );
}

/** The refs that a move may be of. One that does not say which may be of any branch. */
async function refsOf({ ref, worktree }: WorktreeRefMove, all: string[]): Promise<string[]> {
  if (ref === null) return all.filter((name) => name.startsWith("refs/heads/"));
  if (ref !== "HEAD") return [ref];
  const branch = await currentBranch(worktree);
  return branch ? [`refs/heads/${branch}`] : [];
}

async function commitOf(revision: string, worktree: string): Promise<string | undefined> {
  const found = await git(worktree, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
  return found.code === 0 ? found.stdout.trim() : undefined;
}

function addedIn(patch: string): string {
  return patch.match(/(?<=^\+).*/gm)?.join("\n") ?? "";
}
