import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { logOf, MAY_EDIT, startClaude, startCommand } from "../support/acting.ts";
import { call, statePlan } from "../support/scripted-model.mjs";
import { CART, CEIL, FLOOR, FREEZE, openShop } from "../support/shop.ts";

const TOTAL = { changes: [`${CART}#Cart.total`] };

/** A has changed `Cart.total` in two commits and added a file, and has finished. */
async function afterWork({ commits = true, ...options } = {}) {
  const shop = await openShop(options);
  const a = await shop.start("A", options.settings);
  await a.edit(...CEIL);
  if (commits) await a.shell("git commit -am Ceil");
  await a.edit(CART, "ceil", "floor");
  await a.write("src/tax.js", "export const TAX = 0.2;\n");
  if (commits) await a.shell("git add . && git commit -m Floor");
  await a.finish();
  const stateOfA = async () => (await shop.intentOf("A")).state;
  expect(await stateOfA()).toBe("unmerged");
  const change = (path, from, to) => {
    shop.sandbox.write(path, shop.sandbox.read(path).replace(from, to));
    shop.sandbox.commit();
  };
  const squash = () => {
    shop.sandbox.git("merge", "--squash", "a");
    shop.sandbox.commit();
  };
  return { ...shop, stateOfA, change, squash, git: (...args) => shop.sandbox.git(...args) };
}

describe("it is merged when it lands by", () => {
  test.each([
    ["a fast-forward", ({ git }) => git("merge", "a")],
    ["a merge", ({ git, change }) => [change(...FREEZE), git("merge", "--no-edit", "a")]],
    [
      "a rebase that leaves the branch behind",
      ({ git, change }) => [change(...FREEZE), git("cherry-pick", "main..a")],
    ],
    ["a squash", ({ squash }) => squash()],
    ["a squash onto a base that has moved", ({ squash, change }) => [change(...FREEZE), squash()]],
    [
      "a squash that brings more along",
      ({ git, change }) => [git("merge", "--squash", "a"), change(...FREEZE)],
    ],
    ["a squash that is built on at once", ({ squash, change }) => [squash(), change(CART, "floor", "trunc")]],
    [
      "a squash, after which its worktree and branch are deleted",
      ({ git, squash, worktreeOf }) => [
        squash(),
        git("worktree", "remove", worktreeOf("A")),
        git("branch", "-D", "a"),
      ],
    ],
    ["a push to the remote's base branch", ({ git }) => git("update-ref", "refs/remotes/origin/main", "a")],
  ])("%s", async (_how, land) => {
    const work = await afterWork();
    await work.sandbox.tether(["master", "stop"]);
    land(work);
    expect(await work.stateOfA()).toBe("merged");
    expect((await work.sandbox.json(["status"])).intents).toEqual([]);
    expect((await logOf(work.sandbox)).at(-1)).toMatchObject({ event: "merge", state: "merged" });
  });
});

test("uncommitted work on a branch with no commits of its own is not taken for merged", async () => {
  const { git, gitOf, change, squash, stateOfA } = await afterWork({ commits: false });
  change(...FREEZE);
  git("merge", "a");
  expect(await stateOfA()).toBe("unmerged");
  gitOf("A", "add", ".");
  gitOf("A", "commit", "-m", "Floor");
  expect(await stateOfA()).toBe("unmerged");
  squash();
  expect(await stateOfA()).toBe("merged");
});

test("work of which only a part has landed still counts, for the rest", async () => {
  const { git, sandbox, intentOf } = await afterWork();
  git("checkout", "a", "--", "src/tax.js");
  sandbox.commit();
  expect(await intentOf("A")).toMatchObject({ state: "unmerged", claims: TOTAL.changes });
});

test("a file that was never committed does not keep the rest from landing", async () => {
  const { gitOf, squash, stateOfA, start } = await afterWork({ commits: false });
  gitOf("A", "commit", "-am", "Floor");
  gitOf("B", "merge", "a");
  expect(await (await start("B", { plan: TOTAL, waitsForMerge: true })).edit(...FREEZE)).toEqual({
    ran: true,
    told: "",
  });
  squash();
  expect(await stateOfA()).toBe("merged");
});

test("pushed work outlives its local branch, and lands when the merge is fetched", async () => {
  const { git, sandbox, worktreeOf, stateOfA } = await afterWork();
  git("update-ref", "refs/remotes/origin/a", "a");
  git("worktree", "remove", worktreeOf("A"));
  git("branch", "-D", "a");
  expect(await stateOfA()).toBe("unmerged");
  git("merge", "--squash", "origin/a");
  sandbox.commit();
  expect(await stateOfA()).toBe("merged");
});

test("work on the base branch itself lands when it is committed", async () => {
  const { sandbox, stateOfA } = await afterWork({ together: true, commits: false });
  sandbox.commit();
  expect(await stateOfA()).toBe("merged");
});

test("work is followed to a branch that it is given afterwards", async () => {
  const { git, sandbox, intentOf } = await afterWork({ together: true, commits: false });
  git("switch", "-c", "later");
  sandbox.commit();
  git("switch", "main");
  expect(await intentOf("A")).toMatchObject({ state: "unmerged", branch: "later" });
});

test("work is found on the branch that its agent has just left", async () => {
  const { start, intentOf } = await openShop({ together: true });
  const a = await start("A");
  await a.shell("git switch -c topic");
  await a.edit(...FLOOR);
  await a.shell("git commit -am Floor && git switch main");
  await a.finish();
  expect(await intentOf("A")).toMatchObject({ state: "unmerged", branch: "topic" });
});

test.each([
  ["undoes its edit", (a) => a.edit(CART, FLOOR[2], FLOOR[1])],
  ["commits to the base branch", (a) => a.shell("git commit -am Floor")],
])("an agent that %s is closed", async (_what, act) => {
  const { start, intentOf } = await openShop({ together: true });
  const a = await start("A");
  await a.edit(...FLOOR);
  await act(a);
  await a.finish();
  expect(await intentOf("A")).toMatchObject({ state: "closed", claims: [] });
});

test.each([
  ["`base_branch`", { baseBranch: "develop" }, () => {}],
  [
    "the remote's default",
    {},
    (git) => {
      git("update-ref", "refs/remotes/origin/develop", "main");
      git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop");
    },
  ],
])("%s says where it has to land", async (_what, settings, prepare) => {
  const { git, stateOfA } = await afterWork({ settings });
  git("branch", "develop");
  prepare(git);
  git("merge", "a");
  expect(await stateOfA()).toBe("unmerged");
  git("branch", "--force", "develop", "a");
  expect(await stateOfA()).toBe("merged");
});

test("work that has landed is found under more than a thousand later commits to its files", async () => {
  const { sandbox, git, squash, stateOfA } = await afterWork();
  await sandbox.tether(["master", "stop"]);
  squash();
  const commit = (_, n) =>
    `commit refs/heads/main\ncommitter t <t@example.com> ${2e9 + n} +0000\ndata 0\n${n === 0 ? "from main^0\n" : ""}` +
    `M 644 inline ${CART}\ndata <<END\n// ${n}\nEND\n`;
  const input = Array.from({ length: 1001 }, commit).join("");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: sandbox.repo, env: sandbox.env, input });
  git("reset", "--hard");
  await expect.poll(stateOfA).toBe("merged");
});

test("work is found on a renamed branch, behind many newer ones that change its files", async () => {
  const { sandbox, git, worktreeOf, intentOf } = await afterWork();
  await sandbox.tether(["master", "stop"]);
  git("worktree", "remove", worktreeOf("A"));
  git("branch", "--move", "a", "renamed");
  const branch = (_, n) =>
    `commit refs/heads/other-${n}\ncommitter t <t@example.com> ${2e9 + n} +0000\ndata 0\nfrom main^0\n` +
    `M 644 inline src/tax.js\ndata <<END\n// ${n}\nEND\n`;
  const input = Array.from({ length: 11 }, branch).join("");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: sandbox.repo, env: sandbox.env, input });
  await expect.poll(() => intentOf("A")).toMatchObject({ state: "unmerged", branch: "renamed" });
});

describe("it is abandoned when", () => {
  test.each([
    ["reverted", ({ gitOf }) => gitOf("A", "revert", "--no-edit", "main..a")],
    [
      "branch is gone",
      ({ git, worktreeOf }) => [git("worktree", "remove", worktreeOf("A")), git("branch", "-D", "a")],
    ],
    [
      "gives up its claims",
      async ({ sandbox, intentOf }) => sandbox.json(["release", (await intentOf("A")).id]),
    ],
    [
      "7 days",
      async ({ sandbox }) => {
        await sandbox.tether(["master", "stop"]);
        const database = new (loadSqlite())(sandbox.path(".git/tether/tether.db"));
        database
          .prepare("UPDATE intents SET record = json_set(record, '$.ended.at', ?)")
          .run(Date.now() - 7.1 * 86_400_000);
        database.close();
      },
    ],
  ])("%s", async (why, act) => {
    const work = await afterWork();
    await act(work);
    expect(await work.stateOfA()).toBe("abandoned");
    expect((await logOf(work.sandbox)).at(-1).message).toContain(why);
  });

  test("its worktree is removed before a commit, which is not called a revert", async () => {
    const { git, worktreeOf, stateOfA, sandbox } = await afterWork({ commits: false });
    git("worktree", "remove", "--force", worktreeOf("A"));
    expect(await stateOfA()).toBe("abandoned");
    expect((await logOf(sandbox)).at(-1).message).toContain("neither its worktree nor a branch");
  });

  test("a commit on no branch is left behind, which is not called a lost branch", async () => {
    const { start, gitOf, intentOf, sandbox } = await openShop();
    const a = await start("A");
    await a.shell("git switch --detach");
    await a.edit(...FLOOR);
    await a.shell("git commit -am Floor");
    await a.finish();
    expect(await intentOf("A")).toMatchObject({ state: "unmerged", branch: null });
    gitOf("A", "switch", "a");
    expect((await intentOf("A")).state).toBe("abandoned");
    expect((await logOf(sandbox)).at(-1).message).toContain("neither its worktree nor a branch");
  });
});

describe.each([
  ["a plan", { plan: TOTAL }, FREEZE],
  ["an unplanned edit", {}, CEIL],
])("%s that collides with it", (_what, options, edit) => {
  test("is refused once with its branch and the part of its diff that matters, then continues and is logged", async () => {
    const { sandbox, git, start, worktreeOf } = await afterWork();
    git("worktree", "remove", worktreeOf("A"));
    const b = await start("B", options);
    const { ran, told } = await b.edit(...edit);
    expect(ran).toBe(false);
    expect(told).toContain('A colleague on branch a finished "A".');
    expect(told).toContain("+    return Math.floor(sum);");
    expect(told).not.toContain("TAX");
    expect(await b.edit(...edit)).toMatchObject({ ran: true });
    expect((await sandbox.tether(["log"])).stdout).toContain("continues, though the unmerged");
  });

  test("waits for the merge under `unmerged: hold`", async () => {
    const { start, squash } = await afterWork();
    const b = await start("B", { ...options, waitsForMerge: true });
    const { later } = await b.edit(...edit);
    expect(b.conflicts).toMatchObject([{ summary: "A", activity: "unmerged" }]);
    squash();
    expect(await later).toMatchObject({ ran: false, told: expect.stringContaining("brought up to date") });
  });

  test("meets nothing in a tree that has the work already", async () => {
    const { start, gitOf } = await afterWork();
    gitOf("B", "merge", "--squash", "a");
    const b = await start("B", { ...options, waitsForMerge: true });
    expect(await b.edit(CART, "floor", "trunc")).toEqual({ ran: true, told: "" });
  });
});

test("what was planned and never done holds nobody afterwards", async () => {
  const { start, intentOf } = await openShop();
  const a = await start("A", { plan: { changes: [`${CART}#Cart.total`, `${CART}#isEmpty`, "README.md"] } });
  await a.edit(...FLOOR);
  await a.finish();
  expect((await intentOf("A")).claims).toEqual(TOTAL.changes);
});

test("an idle agent's work is unmerged, and active again at its next change", async () => {
  const { start, intentOf } = await openShop();
  const a = await start("A", { idleReleaseMs: 0 });
  await a.edit(...FLOOR);
  await a.stop();
  await expect.poll(() => intentOf("A")).toMatchObject({ state: "unmerged" });
  await a.edit("README.md", "things", "hats");
  expect(await intentOf("A")).toMatchObject({ state: "active", changed_files: [CART, "README.md"] });
  expect(await (await start("B")).edit(...CEIL)).toHaveProperty("held");
});

describe("when it removed what a plan needs", () => {
  async function afterRemoval() {
    const shop = await openShop();
    const a = await shop.start("A");
    await a.shell("git rm src/money.js && git commit -m Remove");
    await a.finish();
    return shop;
  }
  const NEEDS_IT = { changes: [`${CART}#Cart.add`], uses: ["src/money.js#round"] };

  test("the agent is asked for a new plan, and one that does without it continues", async () => {
    const b = await (await afterRemoval()).start("B", { plan: NEEDS_IT });
    const { told } = await b.edit(...FREEZE);
    expect(told).toMatch(
      /Your plan needs what they removed: src\/money\.js\..*-export function round.*State a new plan/s,
    );
    b.statePlan({ changes: NEEDS_IT.changes });
    expect(await b.edit(...FREEZE)).toMatchObject({ ran: true });
  });

  test("one that still needs it is held until the work is in its own tree", async () => {
    const { start, gitOf } = await afterRemoval();
    const b = await start("B", { plan: NEEDS_IT });
    await b.edit(...FREEZE);
    const { held, later } = await b.edit(...FREEZE);
    expect(held).toContain("has removed src/money.js");
    gitOf("B", "merge", "a");
    expect(await later).toMatchObject({ ran: true });
  });

  test("a plain command, which cannot plan again, waits", async () => {
    const { sandbox } = await afterRemoval();
    const run = startCommand(sandbox, { summary: "Format", changes: ["src/money.js"] });
    await expect.poll(() => run.stderr).toContain("(finished, not merged), which has removed src/money.js");
    sandbox.git("merge", "a");
    await expect.poll(() => run.stdout).toBe("started\n");
  });
});

test("a class is not removed when one of its methods is, so a plan for it gets an ordinary handoff", async () => {
  const { start } = await openShop();
  const a = await start("A");
  await a.edit(CART, "  add(item) {\n    this.items.push(item);\n  }\n", "");
  await a.finish();
  const b = await start("B", { plan: { changes: [`${CART}#Cart`] } });
  expect((await b.edit(...FLOOR)).told).toContain("Make it again");
  expect(await b.edit(...FLOOR)).toMatchObject({ ran: true });
});

test("under `unmerged: handoff` a plain command goes ahead of it, and its user is told; `check` says so beforehand", async () => {
  const { sandbox } = await afterWork();
  sandbox.write("tether.yaml", "unmerged: handoff\n");
  expect(await sandbox.json(["check", "--plan", `Rewrite ${TOTAL.changes[0]}`])).toMatchObject({
    verdict: "continue",
    notices: [{ activity: "unmerged", branch: "a" }],
  });
  const run = await sandbox.tether(["wrap", "--plan", `Format ${CART}`, "true"]);
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("on a (finished, not merged)") });
});

test("an edit counts even if its agent is killed before it can report it", async () => {
  const { sandbox, intentOf } = await openShop();
  const edit = call("Edit", { file_path: sandbox.path(CART), old_string: FLOOR[1], new_string: FLOOR[2] });
  const model = await sandbox.model([[statePlan({ summary: "A", ...TOTAL }), edit]]);
  const hooks = {
    PostToolUse: [
      { matcher: "Edit", hooks: [{ type: "command", command: "while kill -0 $PPID; do sleep 0.1; done" }] },
    ],
  };
  const run = startClaude(sandbox, model, { args: [...MAY_EDIT, "--settings", JSON.stringify({ hooks })] });
  await expect.poll(() => sandbox.read(CART)).toContain(FLOOR[2]);
  run.kill("SIGKILL");
  await expect
    .poll(() => intentOf("A"))
    .toMatchObject({ state: "unmerged", claims: TOTAL.changes, changed_files: [CART] });
});
