// Turns a plan into its claims and its gist.
import { basename } from "node:path";
import { unique } from "../core/text.ts";
import { type Claim, claimedFiles, claimTarget, uniqueClaims } from "../intents/claim.ts";
import { changesNothing, type Plan } from "../intents/plan.ts";
import { compactGist, EMPTY_GIST, type Gist, type LikelyFile, MAX_FILES } from "../intents/verdicts/gist.ts";
import { checksum } from "./checksum.ts";
import { namedClaims } from "./claims/named-claims.ts";
import { lastPart } from "./claims/names.ts";
import { isTypeOfOtherFiles, plannedConceptsOf } from "./claims/planned-concepts.ts";
import { SourceTree } from "./claims/source-tree.ts";
import type { PastCommit } from "./indexing/git-history.ts";
import type { WorktreeIndex } from "./indexing/worktree-index.ts";
import type { MatchInputs } from "./matching/file-evidence.ts";
import { CommitHistory } from "./matching/history.ts";
import { likelyFiles, type Weights } from "./matching/likely-files.ts";
import { planQueryOf } from "./matching/query.ts";
import { FileSearch } from "./matching/search.ts";
import { WEIGHTS } from "./matching/weights.ts";
import { wordingOf } from "./matching/wording.ts";
import { mayHaveGrammar } from "./parsing/grammars.ts";
import type { PlanContext, PlanReading } from "./registry.ts";
import { tagClaims } from "./tag-claims.ts";

export interface IndexedRepository {
  index: WorktreeIndex;
  commits: readonly PastCommit[];
}

const MAX_CLAIMED_SYMBOLS = 4;

export function readPlan(
  plan: Plan,
  context: PlanContext,
  repository: IndexedRepository,
  weights: Weights = WEIGHTS,
): PlanReading {
  if (changesNothing(plan)) return { claims: [], gist: EMPTY_GIST };
  const tree = new SourceTree(context.worktree, context.cwd, repository.index);
  const named = namedClaims(plan, context, tree, repository.commits);
  const claims = tagClaims(uniqueClaims(named.all), context);
  const changes = claims.filter(isChange);
  const listed = named.listed.filter(isChange);
  const inputs = matchInputsOf(plan, claims, repository);

  const isOnlyShared = changes.length > 0 && changes.every(({ shared }) => shared);
  const shared = new Set(claimedFiles(changes.filter((claim) => claim.shared)));
  const files = listed.some(({ path }) => path)
    ? listedFiles(changes)
    : withoutNamesakes(likelyFiles(inputs, weights), claims, tree);
  const gist: Gist = {
    files: tagShared(files, context),
    ...wordingOf(inputs, files[0]?.path),
    ...plannedConceptsOf(plan, changes, tree),
    aim: isOnlyShared ? "shared" : inputs.query.aim,
    names: unique(changes.filter((claim) => !shared.has(claim.path ?? "")).map(nameOf)),
    ...(listed.length > 0 && { listed: checksum(unique(listed.map(claimTarget)).sort()) }),
  };
  return { claims, gist: compactGist(gist) };
}

/** The files and folders whose present state a plan's reading rests on. */
export interface PlanSources {
  files: string[];
  folders: string[];
}

/** The sources of a plan that lists its changes by path. Nothing for any other, which is read against the whole tree. */
export function sourcesOf(plan: Plan, context: PlanContext, index: WorktreeIndex): PlanSources | undefined {
  if (changesNothing(plan)) return { files: [], folders: [] };
  if (!plan.changes) return undefined;
  const tree = new SourceTree(context.worktree, context.cwd, index);
  const { listed } = namedClaims(plan, context, tree);
  const folders = [...tree.searched];
  const isByPath = folders.length > 0 || listed.some((claim) => claim.path && isChange(claim));
  if (!isByPath || tree.searched.has(".")) return undefined;
  if (listed.some((claim) => isChange(claim) && isTypeOfOtherFiles(claim, tree))) return undefined;
  return {
    files: unique(listed.flatMap(({ path, symbol }) => (symbol && path) || [])).filter(mayHaveGrammar),
    folders,
  };
}

export function matchInputsOf(
  plan: Plan,
  claims: Claim[],
  { index, commits }: IndexedRepository,
): MatchInputs {
  const query = planQueryOf(plan);
  return { query, claims, search: new FileSearch(index, query.aim), history: CommitHistory.of(commits) };
}

function isChange({ action }: Claim): boolean {
  return action !== "use";
}

/** The likely files of a plan that lists its changes, which leaves nothing to guess. */
function listedFiles(changes: Claim[]): LikelyFile[] {
  return claimedFiles(changes)
    .slice(0, MAX_FILES)
    .map((path): LikelyFile => {
      const symbols = changes.flatMap((claim) => (claim.path === path && claim.symbol) || []);
      return {
        path,
        weight: 1,
        claimed: true,
        symbols: symbols.slice(0, MAX_CLAIMED_SYMBOLS).map((symbol) => [symbol, 1]),
      };
    });
}

/** Leaves out the guesses that only share a name with what a plan in a subfolder means: other `index.js` files. */
function withoutNamesakes(files: LikelyFile[], claims: Claim[], { folder }: SourceTree): LikelyFile[] {
  if (folder === ".") return files;
  const claimed = claimedFiles(claims);
  const names = new Set(claimed.map((path) => basename(path)));
  return files.filter(({ path }) => claimed.includes(path) || !names.has(basename(path)));
}

function tagShared(files: LikelyFile[], context: PlanContext): LikelyFile[] {
  const tagged = tagClaims(
    files.map(({ path }) => ({ action: "change", path })),
    context,
  );
  return files.map((file, index) => (tagged[index]?.shared ? { ...file, shared: true } : file));
}

function nameOf({ path, symbol, concept }: Claim): string {
  return checksum([symbol ? lastPart(symbol) : (path ?? concept ?? "")]).slice(0, 6);
}
