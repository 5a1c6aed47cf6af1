// The keys that an intent is filed under, and the queries that find it by them. A query may find too many, as the
// rules judge each one. It must never find too few: a rule that lets two intents meet in a new way needs a key here.
import { memoizeByObject } from "../../core/memoize-by-object.ts";
import type { Change, WorktreeFile } from "../change.ts";
import type { Claim } from "../claim.ts";
import { type BrokenContracts, breaksAny } from "../footprint.ts";
import { claimsOf, type HeldIntent, type Intent } from "../intent.ts";
import type { Gist } from "../verdicts/gist.ts";
import type { PlanScope } from "../verdicts/plan-overlaps.ts";

/** It matches the intents that are filed under any of `anyOf`, or under two of `twoOf`. */
export interface Query {
  anyOf: string[];
  twoOf?: string[];
}

export const HELD: Query = { anyOf: ["held"] };

export function keysOf(intent: Intent): Set<string> {
  const { id, session, origin, worktree, footprints, pending, request, knownConflicts } = intent;
  const changes = request?.change ? [...pending, request.change] : pending;
  const files = [...footprints, ...changes.flatMap(({ edits }) => edits)];
  const named = [...knownConflicts, ...(request?.conflicts ?? []), ...(request?.findings ?? [])];
  const { claims, gists } = wholeScopeOf(intent);
  const keys = new Set([`id ${id}`, `session ${session}`, `site ${origin?.site}`, `worktree ${worktree}`]);
  if (request) keys.add("held");
  if (changes.some(({ stash }) => stash)) keys.add(`stash ${origin?.site}`);
  for (const other of named) keys.add(`names ${other.intent}`);
  for (const file of files) fileByPath(keys.add(`worktree ${file.worktree}`), file.path);
  for (const { path } of footprints.filter(breaksAny)) keys.add("breaks").add(`breaks ${path}`);
  for (const claim of claims) fileByClaim(keys, claim);
  for (const gist of gists) fileByGist(keys, gist);
  // Waiters are few, and every move looks for those that it bears on.
  if (request) for (const key of [...keys]) keys.add(ofWaiter(key));
  return keys;
}

export function inSession(session: string): Query {
  return { anyOf: [`session ${session}`] };
}

export function atSite(site: string): Query {
  return { anyOf: [`site ${site}`] };
}

/** Those that wait for one of these intents, have had a call compared with it, or are known to conflict with it. */
export function naming(ids: string[]): Query {
  return { anyOf: ids.map((id) => `names ${id}`) };
}

export function withThoseNaming(ids: string[]): Query {
  return { anyOf: ids.flatMap((id) => [`id ${id}`, `names ${id}`]) };
}

export function atPath(path: string): Query {
  return { anyOf: [`at ${path}`] };
}

/** Those whose work or request may have an overlap with this scope that holds. */
export function mayHold({ claims, gists }: PlanScope): Query {
  return {
    anyOf: [...claims.flatMap(meetingClaim), ...gists.flatMap(meetingGist)],
    // Plans of the same work have at least two words of their subjects in common.
    twoOf: gists.flatMap(({ subject }) => subject.map((stem) => `subject ${stem}`)),
  };
}

/** The same for any overlap, since a file that both are likely to change is enough for a notice. */
export function mayOverlap(scope: PlanScope): Query {
  const likely = scope.gists.flatMap(({ files }) => files.map(({ path }) => `likely ${path}`));
  return withKeys(mayHold(scope), likely);
}

/** Those that a request may conflict with. */
export const mayBlock = memoizeByObject(({ request, knownConflicts, origin }: HeldIntent): Query => {
  if (!request.change) return mayHold(request);
  const ids = [...request.findings, ...knownConflicts].map(({ intent }) => `id ${intent}`);
  return { anyOf: request.change.stash ? [...ids, `stash ${origin?.site}`] : ids };
});

/** Those whose requests may conflict with this intent. */
export const mayBeBlockedBy = memoizeByObject((intent: Intent): Query => {
  const onStash = intent.pending.some(({ stash }) => stash) ? [`stash ${intent.origin?.site}`] : [];
  const { anyOf, twoOf } = withKeys(mayHold(wholeScopeOf(intent)), [`names ${intent.id}`, ...onStash]);
  return { anyOf: anyOf.map(ofWaiter), twoOf: twoOf?.map(ofWaiter) };
});

/** Those with work that a call may have to be compared with. */
export function mayBeTouched(
  { origin }: Intent,
  { edits, discards, refMoves = [] }: Pick<Change, "edits" | "discards" | "refMoves">,
  renamed: WorktreeFile[],
): Query {
  const takesPlaces = refMoves.length > 0 || discards.some(({ removes }) => removes);
  return {
    anyOf: [
      ...[...edits, ...discards].map(({ worktree }) => `worktree ${worktree}`),
      ...edits.flatMap(({ path }) => meetingPath(path)),
      ...renamed.map(({ path }) => `at ${path}`),
      ...(takesPlaces ? [`site ${origin?.site}`] : []),
    ],
  };
}

/** Those whose plans may use what these writes have broken, and those who may have broken what the writer's uses. */
export function mayShareContracts(writer: Intent, writes: BrokenContracts[]): Query {
  const used = writer.claims.filter(({ action }) => action === "use");
  return {
    anyOf: [
      ...writes.filter(breaksAny).flatMap(({ path }) => ["uses", `uses ${path}`]),
      ...used.map(({ path }) => (path === undefined ? "breaks" : `breaks ${path}`)),
    ],
  };
}

function fileByClaim(keys: Set<string>, { action, path, symbol, concept, whole }: Claim): void {
  if (path) fileByPath(keys, path);
  // It covers every edit, wherever that is made.
  if (whole && (!path || concept)) keys.add("at .");
  if (symbol) keys.add(`${path ? "symbol" : "unplaced"} ${symbol}`);
  if (concept) keys.add(`concept ${concept}`);
  if (action === "use") keys.add(path === undefined ? "uses" : `uses ${path}`);
}

function meetingClaim({ path, symbol, concept }: Claim): string[] {
  const keys = path ? meetingPath(path) : [];
  if (symbol) keys.push(`unplaced ${symbol}`);
  if (symbol && !path) keys.push(`symbol ${symbol}`);
  if (concept) keys.push(`concept ${concept}`);
  return keys;
}

function fileByPath(keys: Set<string>, path: string): void {
  if (keys.has(`at ${path}`)) return;
  keys.add(`at ${path}`);
  for (const folder of foldersOf(path)) keys.add(`under ${folder}`);
}

/** The keys of the same path, of what lies in it, and of the folders that it lies in. */
function meetingPath(path: string): string[] {
  return [`at ${path}`, `under ${path}`, ...foldersOf(path).map((folder) => `at ${folder}`)];
}

function fileByGist(keys: Set<string>, gist: Gist): void {
  for (const { path } of gist.files) keys.add(`likely ${path}`);
  for (const key of likelySymbols(gist)) keys.add(key);
  for (const stem of gist.subject) keys.add(`subject ${stem}`);
  for (const [, stems] of gist.newTypes) keys.add(`new-type ${lastWord(stems)}`);
  for (const stems of gist.newThings) keys.add(`new-thing ${lastWord(stems)}`);
}

function meetingGist(gist: Gist): string[] {
  return [
    ...likelySymbols(gist),
    ...gist.newTypes.flatMap(([, stems]) => [`new-type ${lastWord(stems)}`, `new-thing ${lastWord(stems)}`]),
    ...gist.newThings.map((stems) => `new-type ${lastWord(stems)}`),
  ];
}

function likelySymbols({ files }: Gist): string[] {
  return files.flatMap(({ path, symbols }) => symbols.map(([symbol]) => `likely ${path}#${symbol}`));
}

/** What it has been granted, with what it asks for. */
function wholeScopeOf(intent: Intent): PlanScope {
  const { claims = [], gists = [] } = intent.request ?? {};
  return { claims: [...claimsOf(intent), ...claims], gists: [...intent.gists, ...gists] };
}

function ofWaiter(key: string): string {
  return `held ${key}`;
}

function withKeys(query: Query, keys: string[]): Query {
  return { ...query, anyOf: [...query.anyOf, ...keys] };
}

function foldersOf(path: string): string[] {
  const folders = ["."];
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1))
    folders.push(path.slice(0, end));
  return folders;
}

function lastWord(stems: string): string {
  return stems.slice(stems.lastIndexOf(" ") + 1);
}
