// The queue in words, for the terminal and the dashboard alike.
import { formatDuration } from "../../core/quantities.ts";
import { PLACEHOLDER } from "../../core/redaction/spans.ts";
import { listSome, oneLine, shellWord } from "../../core/text.ts";
import { COMMIT_HOOKS, type Entry, type OtherWork, type Standing } from "./entry.ts";

const MOST_NAMED = 5;
const LONGEST_GATE = 60;

/** What has become of an entry, to follow its branch's name. */
export function describeStanding(standing: Standing, baseBranch: string, now = Date.now()): string {
  switch (standing.state) {
    case "waiting":
      if (standing.isBehindCommand) return `waits for a command in the checkout of ${baseBranch} to end`;
      return standing.parents.length > 0
        ? `waits for ${listSome(standing.parents, MOST_NAMED)} to land, as it is stacked on that`
        : "waits for its turn";
    case "testing": {
      const company = standing.among > 1 ? ` with ${standing.among - 1} more` : "";
      return `is being tested${company}: ${quote(standing.gate)}, ${formatDuration(now - standing.since)}`;
    }
    case "landed":
      return standing.files.length > 0
        ? `landed on ${baseBranch}`
        : `landed, and changed nothing on ${baseBranch}`;
    case "failed":
      return standing.gate === COMMIT_HOOKS
        ? "could not be committed, as a git hook refused"
        : `failed ${quote(standing.gate)} on top of ${nameOthers(standing.others, baseBranch)}`;
    case "conflict":
      return standing.isMarked
        ? `has conflict markers in ${listSome(standing.files, MOST_NAMED)}`
        : `conflicts with ${nameOthers(standing.others, baseBranch)} in ${listSome(standing.files, MOST_NAMED)}`;
    case "red_base":
      return `could not be tested, as ${quote(standing.gate)} fails on ${baseBranch} by itself`;
    case "blocked":
      return `did not land: ${standing.reason}`;
    case "undone":
      return "had its landing undone";
  }
}

/** The command that takes an entry further, if one does. For rejected work, it resumes `agent` on it. */
export function nextCommand(
  { branch, worktree, isOwnWorktree, standing, terms }: Entry,
  agent = "claude",
): string | null {
  if (standing.state === "failed" || standing.state === "conflict") {
    const gate = standing.state === "failed" ? standing.gate : COMMIT_HOOKS;
    const verify = gate === COMMIT_HOOKS || gate.includes(PLACEHOLDER) ? "" : ` --verify ${shellWord(gate)}`;
    const { sandbox } = terms;
    const confinement = sandbox ? ` --sandbox ${sandbox.mode}${sandbox.network ? "" : " --no-network"}` : "";
    const rest = `--land${verify}${confinement} ${agent}`;
    return worktree && !isOwnWorktree
      ? `cd ${shellWord(worktree)} && tether wrap ${rest}`
      : `tether wrap -w ${shellWord(branch)} ${rest}`;
  }
  const branches =
    standing.state === "waiting" ? standing.parents : standing.state === "undone" ? [branch] : [];
  return branches.length > 0 ? `tether land ${branches.map(shellWord).join(" ")}` : null;
}

/** What a process that waits for these branches shows meanwhile. */
export function describeProgress(branches: string[], queued: Entry[]): string {
  const underWay = queued.filter(
    ({ standing }) =>
      standing.state === "testing" || (standing.state === "waiting" && standing.isBehindCommand),
  );
  const [first] = underWay;
  if (!first) return `landing ${listSome(branches, MOST_NAMED)}`;
  const progress = `${first.branch} ${describeStanding(first.standing, first.terms.baseBranch)}`;
  return underWay.some(({ branch }) => branches.includes(branch)) ? progress : `in the queue; ${progress}`;
}

export function quote(gate: string): string {
  return `\`${oneLine(gate, LONGEST_GATE)}\``;
}

function nameOthers(others: OtherWork[], baseBranch: string): string {
  const branches = others.map(({ branch }) => branch);
  return branches.length > 0 ? `${baseBranch} (${listSome(branches, MOST_NAMED)})` : baseBranch;
}
