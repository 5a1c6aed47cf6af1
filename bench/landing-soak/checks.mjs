// What must be true after a landing soak. What happened is taken from git and the files, and never from tether.
import fs from "node:fs";
import { COMMON_CHECKS } from "../soak/checks.mjs";
import { GATE, noteOf } from "./project.mjs";

export const CHECKS = {
  ...COMMON_CHECKS,
  "main passed its gate wherever it was left": redCommits,
  "no finished work lost or doubled": (soak) => soak.tasks.flatMap((task) => lossOf(soak, task) ?? []),
  "all work that nothing was wrong with landed": unlandedWork,
  "no worktree removed while in use": (soak) => soak.evictions,
  "nothing stuck": stuck,
  "no trial worktree, lock or half-moved checkout left": leftovers,
};

async function redCommits({ sandbox }) {
  const script = `
    for commit in $(git rev-list --walk-reflogs main); do
      tree=$(mktemp -d) && git archive "$commit" | tar -xC "$tree" || exit
      (cd "$tree" && ${GATE} 0 >/dev/null) || echo "$commit is red"
      rm -r "$tree"
    done`;
  const { code, stdout, stderr } = await sandbox.start(["sh", "-c", script]).ended;
  if (code !== 0) throw new Error(stderr);
  return linesOf(stdout);
}

/** Written work is in main, once, or else on its branch, where an entry or an intent accounts for it. */
function lossOf(soak, task) {
  const { sandbox } = soak;
  const { tag, isWritten } = task;
  const subjects = linesOf(
    sandbox.git("log", "--format=%s", "--full-history", "--no-merges", "main", "--", noteOf(tag)),
  );
  // A branch that has resolved a conflict with a snapshot of this work keeps that in its history.
  const additions = subjects.filter((subject) => !subject.startsWith("Uncommitted work from"));
  if (additions.length === 0 && subjects.length > 0) return `${tag} is in main only as a snapshot`;
  if (additions.length > 1) return `${tag} is in ${additions.length} commits of main`;
  if (additions.length === 1) return flawIn(task, (path) => shown(sandbox, "main", path), "main");
  if (!isWritten) return undefined;

  const worktree = soak.worktreeOf(task);
  const read = (path) =>
    fs.existsSync(worktree) ? sandbox.read(`${worktree}/${path}`) : shown(sandbox, tag, path);
  const accounts = soak.query(
    `SELECT 1 FROM queue_entries WHERE branch = @tag AND state != 'landed' UNION ALL
     SELECT 1 FROM intents WHERE record ->> 'branch' = @tag AND state IN ('unmerged', @given)`,
    { tag, given: task.wasReleased ? "abandoned" : "" },
  );
  return (
    flawIn(task, read, "its branch") ??
    (accounts.length > 0 ? undefined : `nothing says why ${tag} has not landed`)
  );
}

function flawIn({ tag, sort, file }, read, place) {
  const lacking = [noteOf(tag), file].find((path) => path && !read(path));
  if (lacking) return `${place} lacks ${lacking} of ${tag}`;
  if (sort !== "list") return undefined;
  const count = read(file)
    .split(/\s/)
    .filter((word) => word === tag).length;
  return count === 1 || (count > 1 && place !== "main")
    ? undefined
    : `${place} has ${tag} ${count} times in ${file}`;
}

/** Or tether could pass the rest by landing nothing. */
function unlandedWork(soak) {
  return soak.tasks.flatMap((task) => {
    const last = task.launches.findLast(({ kind }) => kind === "shims");
    if (task.sort !== "plain" || last.wasKilled || soak.hasLanded(task)) return [];
    return `${task.tag} exited with ${last.code}: ${last.stderr.slice(-400)}`;
  });
}

function stuck(soak) {
  const entries = soak.query(`
    SELECT branch, state FROM queue_entries
    WHERE state = 'testing' OR state = 'waiting' AND json_array_length(record, '$.standing.parents') = 0
      OR json_array_length(record, '$.chores') > 0`);
  return [
    ...soak.tasks.flatMap(({ tag, isOver, launches }) =>
      isOver ? [] : `${tag} never ended: ${launches.at(-1).stderr.slice(-300)}`,
    ),
    ...soak.liveIntents().map(({ summary, state }) => `"${summary}" is still ${state}`),
    ...entries.map(({ branch, state }) => `the queue has not finished with ${branch}, which is ${state}`),
  ];
}

function leftovers({ sandbox }) {
  const places = [...linesOf(sandbox.git("worktree", "list")), ...fs.readdirSync(sandbox.root)];
  // tether's own locks are the kernel's, on files that stay.
  const gitFiles = fs
    .readdirSync(sandbox.path(".git"), { recursive: true })
    .filter((path) => !path.includes("tether"));
  return [
    ...places.filter((place) => place.includes("tether-trial-")),
    ...gitFiles.filter((path) => path.endsWith(".lock")).map((path) => `.git/${path}`),
    ...linesOf(sandbox.git("status", "--porcelain")).map((line) => `in the checkout of main: ${line}`),
  ];
}

/** Undefined if there is no such branch or file. */
function shown(sandbox, branch, path) {
  try {
    return sandbox.git("show", `${branch}:${path}`);
  } catch {
    return undefined;
  }
}

const linesOf = (text) => text.split("\n").filter(Boolean);
