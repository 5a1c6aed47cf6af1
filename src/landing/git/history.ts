// The commits that a sync looks at, and those that it makes. All that the base branch lacks are held in memory, so
// most questions about ancestry start no process.
import { unique } from "../../core/text.ts";
import { gitFailure, records } from "../../system/git/git.ts";
import type { Identity, Repository } from "./repository.ts";

const FORMAT = ["--format=%T %ct %P%n%an%n%ae%n%ad%n%B%x00", "--date=raw", "--encoding=UTF-8"];
const ENTRY = /^\n?commit (-?)(\w+)\n(\w+) (\d+) (.*)\n(.*)\n(.*)\n(.*)\n([^\0]*)$/;

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  author: Identity;
  message: string;
  /** When it was committed. */
  seconds: number;
  /** Whether the base branch has it. */
  isInBase: boolean;
}

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  /** With none, the commit is the user's and is dated as its latest parent, so whoever makes it gets the same id. */
  author?: Identity;
  /** It is for no branch, and so is not signed. */
  isAside?: boolean;
}

export class History {
  /** Where the base branch is, here and on its remotes. */
  readonly baseTips: string[];
  private readonly repo: Repository;
  private readonly signs: boolean;
  private readonly commits = new Map<string, Commit>();
  private readonly answers = new Map<string, Promise<string[]>>();

  constructor(repo: Repository, baseTips: string[], dryRun: boolean) {
    this.repo = repo;
    this.baseTips = baseTips;
    this.signs = !dryRun && repo.isOn("commit.gpgsign");
  }

  /** Reads these commits, and their ancestors down to the base branch. */
  async load(ids: string[]): Promise<void> {
    const unknown = (): string[] => unique([...ids, ...this.baseTips]).filter((id) => !this.commits.has(id));
    const tips = unknown().filter((id) => !this.baseTips.includes(id));
    if (tips.length > 0) await this.read("--boundary", [...tips, ...this.baseTips.map((id) => `^${id}`)]);
    if (unknown().length > 0) await this.read("--no-walk", unknown());
  }

  get(id: string): Commit {
    const commit = this.commits.get(id);
    if (!commit) throw new Error(`commit ${id} has not been read`);
    return commit;
  }

  treeOf(id: string): string {
    return this.get(id).tree;
  }

  /** A commit that was not read is an ancestor of one that the base branch has. */
  isInBase(id: string): boolean {
    return this.commits.get(id)?.isInBase ?? true;
  }

  /** These commits and their ancestors, as far as the base branch lacks them, each after its parents. */
  unlanded(tips: string[], parentsOf = (commit: Commit): string[] => commit.parents): Set<string> {
    const found = new Set<string>();
    const entered = new Set<string>();
    const pending = [...tips];
    for (let id = pending.at(-1); id !== undefined; id = pending.at(-1)) {
      if (this.isInBase(id)) pending.pop();
      else if (entered.has(id)) found.add(pending.pop() ?? id);
      else {
        entered.add(id);
        pending.push(...parentsOf(this.get(id)).toReversed());
      }
    }
    return found;
  }

  /** The latest commits of the base branch that this one has. There are several only if the base has diverged. */
  forkPoints(id: string): Promise<string[]> {
    const parents = [...this.unlanded([id])].flatMap((each) => this.get(each).parents);
    return this.latestOf([id, ...parents].filter((each) => this.isInBase(each)));
  }

  /** Whether any of `tips` is this commit or descends from it. */
  async reaches(tips: string[], id: string): Promise<boolean> {
    if (!this.isInBase(id)) return this.unlanded(tips).has(id);
    const forks = (await Promise.all(tips.map((tip) => this.forkPoints(tip)))).flat();
    if (forks.includes(id) || this.baseTips.every((tip) => forks.includes(tip))) return true;
    return !(await this.latestOf([...forks, id])).includes(id);
  }

  /** Those of these commits of the base branch that are no other's ancestor, in the order given. */
  async latestOf(ids: string[]): Promise<string[]> {
    const distinct = unique(ids);
    if (distinct.length < 2) return distinct;
    const [onlyTip = ""] = this.baseTips;
    if (this.baseTips.length === 1 && distinct.includes(onlyTip)) return [onlyTip];
    const latest = await this.ask(["merge-base", "--independent", ...distinct.toSorted()]);
    return distinct.filter((id) => latest.includes(id));
  }

  async mergeBase(one: string, others: string[]): Promise<string | undefined> {
    return (await this.ask(["merge-base", one, ...others]))[0];
  }

  async commit({ tree, parents, message, author, isAside }: NewCommit): Promise<string> {
    const latest = Math.max(0, ...parents.map((id) => this.commits.get(id)?.seconds ?? 0));
    const seconds = author ? Math.floor(Date.now() / 1000) : latest;
    const committer = { ...this.repo.user, date: author ? undefined : `${seconds} +0000` };
    const env = { ...variablesOf("AUTHOR", author ?? committer), ...variablesOf("COMMITTER", committer) };
    const signing = this.signs && !isAside ? "--gpg-sign" : "--no-gpg-sign";
    const args = ["commit-tree", signing, ...parents.flatMap((id) => ["-p", id]), tree];
    const id = await this.repo.output(args, { env, input: message });
    const commit = { id, tree, parents, message, seconds, author: author ?? committer, isInBase: false };
    // Making a commit again gives the same id, and the base branch may have that by now.
    if (!this.commits.has(id)) this.commits.set(id, commit);
    return id;
  }

  private async read(walk: "--boundary" | "--no-walk", revisions: string[]): Promise<void> {
    const input = `${revisions.join("\n")}\n`;
    for (const record of records(
      await this.repo.output(["rev-list", walk, ...FORMAT, "--stdin"], { input }),
    )) {
      const [
        ,
        boundary,
        id = "",
        tree = "",
        seconds,
        parents = "",
        name = "",
        email = "",
        date,
        message = "",
      ] = ENTRY.exec(record) ?? [];
      this.commits.set(id, {
        id,
        tree,
        parents: parents.split(" ").filter(Boolean),
        author: { name: name || email || "unknown", email, date },
        message,
        seconds: Number(seconds),
        isInBase: walk === "--no-walk" || boundary === "-",
      });
    }
  }

  /** The commits that a query prints. Each is asked once. */
  private ask(args: string[]): Promise<string[]> {
    const answer =
      this.answers.get(args.join()) ??
      this.repo.run(args).then((result) => {
        if (result.code !== 0 && result.code !== 1) throw gitFailure(result);
        return result.stdout.match(/\w+/g) ?? [];
      });
    this.answers.set(args.join(), answer);
    return answer;
  }
}

function variablesOf(role: "AUTHOR" | "COMMITTER", { name, email, date }: Identity): NodeJS.ProcessEnv {
  return {
    [`GIT_${role}_NAME`]: name,
    [`GIT_${role}_EMAIL`]: email,
    [`GIT_${role}_DATE`]: date && `@${date}`,
  };
}
