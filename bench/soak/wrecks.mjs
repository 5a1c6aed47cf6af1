// Commands that take turns in one worktree. Each erases what is uncommitted there, and then leaves work of its own.
import { fileOf, PARTS } from "./tasks.mjs";

const FILE = fileOf(PARTS[0]);
const ERASURES = [
  "git reset -q --hard; git clean -fdq",
  `rm ${FILE}; git checkout-index -a`,
  "git stash -qu; git stash drop -q",
  "git diff | git apply -R",
  "find . -name '*.txt' -delete",
  `sed -i /wreck/d ${FILE}`,
];

export class Wrecks {
  all = [];

  constructor(sandbox, random) {
    Object.assign(this, { sandbox, random, worktree: sandbox.addWorktree("wrecks") });
  }

  /** Starts the next one, as a script that nothing can read beforehand. */
  start(erasure = this.random.pick(ERASURES)) {
    const { sandbox, worktree } = this;
    const tag = `wreck${this.all.length}x`;
    const text = `${erasure}\necho '// ${tag}' >>${FILE}; echo ${tag} >${tag}.txt; echo written; sleep 0.3\n`;
    const command = ["sh", sandbox.write(`${sandbox.root}/tmp/${tag}.sh`, text)];
    const flags = ["--on-conflict", "wait", "--plan", `Tidy up for ${tag}`];
    const wreck = { tag, run: sandbox.start(["tether", "wrap", ...flags, ...command], { cwd: worktree }) };
    this.all.push(wreck);
    return wreck;
  }

  /** The work that is not in the tree, even after every loss that tether left has been undone. */
  async lost() {
    const { sandbox, worktree } = this;
    const snapshots = await sandbox.json(["snapshots"]);
    const losses = snapshots.filter(
      (each) => each.worktree === worktree && each.before !== "put back" && each.erased.length > 0,
    );
    for (const { id } of losses) await sandbox.tether(["undo", "--yes", id]);
    const has = (path, tag) => sandbox.read(`${worktree}/${path}`)?.includes(tag);
    return this.all
      .filter(({ run }) => run.stdout.includes("written"))
      .flatMap(({ tag }) =>
        [FILE, `${tag}.txt`].filter((path) => !has(path, tag)).map((path) => `${tag} in ${path}`),
      );
  }
}
