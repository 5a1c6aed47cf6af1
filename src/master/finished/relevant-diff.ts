// Picks the hunks of finished work that its reader most needs, within a budget and without secrets.
import type { Claim } from "../../intents/claim.ts";
import type { UnmergedWork } from "../../intents/unmerged-work.ts";
import { symbolsOverlap } from "../../intents/verdicts/plan-overlaps.ts";
import type { Registry } from "../../registry/registry.ts";
import type { ScratchStore } from "../../system/git/scratch-store.ts";
import { withoutSecretFiles } from "../../system/sandbox/secret-files.ts";
import { hunkRedactor } from "./secrets-in-diffs.ts";
import { commitOfWork, diffOf } from "./work-in-git.ts";

const BUDGET_CHARACTERS = 3000;
const MOST_FILES = 5;
const CONTEXT_LINES = 2;

interface DiffHunk {
  path: string;
  text: string;
  /** It lies in a symbol that the reader claims. */
  isClaimed: boolean;
}

export async function relevantDiff(
  scratch: ScratchStore,
  home: string,
  unmerged: UnmergedWork[],
  claims: Claim[],
  registry: Registry,
): Promise<string> {
  const isWanted = (file: string): boolean => claims.some(({ path }) => path === file);
  const hasWanted = unmerged.some(({ files }) => files.some(isWanted));
  const hunks: DiffHunk[] = [];
  for (const work of unmerged) {
    const commit = await commitOfWork(scratch, home, work);
    if (!commit) continue;
    const files = await withoutSecretFiles(work.worktree, work.files);
    for (const path of files.filter((file) => !hasWanted || isWanted(file)).slice(0, MOST_FILES)) {
      const symbols = claims.flatMap((claim) => (claim.path === path && claim.symbol ? [claim.symbol] : []));
      const original = await scratch.git(home, ["cat-file", "blob", `${work.fork}:${path}`]);
      const spans = (await registry.outline(path, original.stdout)).filter(({ symbol }) =>
        symbols.some((claimed) => symbolsOverlap(claimed, symbol) && !claimed.startsWith(`${symbol}.`)),
      );
      const diff = await diffOf(scratch, home, [work.fork, commit], [path], CONTEXT_LINES);
      const changed = await scratch.git(home, ["cat-file", "blob", `${commit}:${path}`]);
      const redactHunk = hunkRedactor([original.stdout, changed.stdout]);
      for (const text of diff.split(/^(?=@@ )/m).slice(1)) {
        const [, first = 0, count = 1] = /^@@ -(\d+)(?:,(\d+))?/.exec(text) ?? [];
        const [from, to] = [Number(first), Number(first) + Number(count)];
        hunks.push({
          path,
          text: redactHunk(text),
          isClaimed: spans.some((span) => span.firstLine < to && span.lastLine >= from),
        });
      }
    }
  }
  return withinBudget(hunks.toSorted((a, b) => Number(b.isClaimed) - Number(a.isClaimed)));
}

function withinBudget(hunks: DiffHunk[]): string {
  const whole = hunks
    .map(({ path, text }, index) => (path === hunks[index - 1]?.path ? text : `--- ${path}\n${text}`))
    .join("");
  if (whole.length <= BUDGET_CHARACTERS) return whole.trimEnd();
  return `${whole.slice(0, whole.lastIndexOf("\n", BUDGET_CHARACTERS))}\n(The rest is left out.)`;
}
