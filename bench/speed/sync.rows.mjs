// What a sync costs, beside the git commands that a user would type to do the same.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Branch, PLAIN_GIT } from "../../test/support/branches.ts";
import { timed } from "./master-ground.mjs";
import { mediansOf, ratioRow } from "./side-by-side.mjs";

export const name = "sync";

const FILES_TO_A_FOLDER = 100;
const pathOf = (index) => `d${Math.floor(index / FILES_TO_A_FOLDER)}/f${index}.txt`;

export async function measure({ quick }) {
  Object.assign(process.env, PLAIN_GIT);
  const rows = [];
  for (const count of quick ? [1000] : [1000, 20_000]) {
    const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tether-bench-")));
    try {
      rows.push(...(await measureAt(root, count, quick || count > 1000 ? 7 : 30)));
    } finally {
      fs.rmSync(root, { recursive: true, force: true });
    }
  }
  return rows;
}

/** Each child has a commit of its own, and a staged, an unstaged and an untracked change. */
async function measureAt(root, count, rounds) {
  const files = Array.from({ length: count }, (_, index) => [pathOf(index), `${index}\n`]);
  const main = Branch.init(root, Object.fromEntries(files));
  const [parent, ours, bare] = ["parent", "ours", "bare"].map((branch) => main.branch(branch));
  for (const child of [ours, bare]) {
    child
      .commit({ [pathOf(0)]: "committed\n" })
      .write({ [pathOf(1)]: "staged\n" })
      .git("add", "--all");
    child.write({ [pathOf(2)]: "unstaged\n", untracked: "untracked\n" });
  }
  let edits = 0;
  const moveBase = () => main.commit({ [pathOf(3)]: `${edits++}\n` });
  const editParent = () => parent.write({ [pathOf(4)]: `${edits++}\n` });
  const rebase = (...onto) => run(bare, ["stash"], ["rebase", ...onto], ["stash", "pop", "--index"]);

  async function stackByHand() {
    const env = { GIT_INDEX_FILE: join(root, "index") };
    const tree = await run({ ...parent, env }, ["read-tree", "HEAD"], ["add", pathOf(4)], ["write-tree"]);
    await rebase("--onto", await run(parent, ["commit-tree", "-p", "HEAD", "-m", "Snapshot", tree]), "HEAD^");
  }
  async function row(what, prepare, request, byHand) {
    const after = (step) => () => prepare() && timed(step);
    const { sync, git } = await mediansOf(
      { sync: after(() => expectSynced(ours, request)), git: after(byHand) },
      rounds,
    );
    const label = `${what}, ${count.toLocaleString("en-US")} files, p50`;
    return ratioRow(label, sync, "ms", "the same with git's own commands", git, { atMost: 2 });
  }
  const onBase = await row("A sync with the base branch", moveBase, {}, () => rebase("main"));
  parent.git("merge", "main");
  const add = [parent.work(pathOf(4))];
  return [
    onBase,
    await row("A sync with uncommitted work", editParent, { add, withBase: false }, stackByHand),
  ];
}

async function expectSynced(branch, request) {
  const result = await branch.sync(request);
  if (result.outcome !== "synced") throw new Error(JSON.stringify(result));
}

/** Runs git commands in turn, and returns what the last one prints. */
async function run({ worktree, env }, ...commands) {
  let output = "";
  for (const args of commands)
    output = (await promisify(execFile)("git", args, { cwd: worktree, env: { ...process.env, ...env } }))
      .stdout;
  return output.trim();
}
