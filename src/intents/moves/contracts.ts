// Who is told of a symbol whose signature has changed.

import { listSome } from "../../core/text.ts";
import { type BrokenContracts, breaksAny } from "../footprint.ts";
import { mayShareContracts } from "../index/keys.ts";
import { asOther, type Intent, isGranted } from "../intent.ts";
import { markOf } from "../line-diff.ts";
import { partyOf } from "../subagents.ts";
import type { EventNotice } from "../verdict.ts";
import { symbolsOverlap } from "../verdicts/plan-overlaps.ts";
import type { IntentSet } from "./intent-set.ts";
import { addNotices, noticeFrom } from "./notices.ts";

/** The symbols of one file that get a notice each. The rest share one. */
const MOST_TOLD_APART = 3;
const MOST_LISTED = 8;

/** Whether an intent's work uses this symbol. */
export type UsesSymbol = (path: string, symbol: string) => boolean;

/** Warns those whose plans say that they use a broken symbol. Of a teammate's work, nothing more is known. */
export function warnOfContracts(intents: IntentSet, id: string, writes: BrokenContracts[]): void {
  const writer = intents.get(id);
  const others = intents.index.lookUp(mayShareContracts(writer, writes));
  const warnings = findWarnings(writer, writes, others, plannedUsage);
  for (const { intent, alerts } of warnings) addNotices(intents, intent, alerts);
}

/**
 * The notices for everyone who uses what `writer` has just broken, and for `writer` about what others have
 * broken in worktrees that it cannot see.
 */
export function findWarnings(
  writer: Intent,
  writes: BrokenContracts[],
  intents: readonly Intent[],
  usageOf: (user: Intent) => UsesSymbol,
): { intent: string; alerts: EventNotice[] }[] {
  const others = intents.filter((other) => partyOf(other) !== partyOf(writer));
  const users = writes.some(breaksAny) ? others.filter(isGranted) : [];
  let writerUses: UsesSymbol | undefined;
  const unseen = others.flatMap((author) => {
    const brokenFiles = author.footprints.filter(
      (each) => each.worktree !== writer.worktree && breaksAny(each),
    );
    if (brokenFiles.length === 0) return [];
    writerUses ??= usageOf(writer);
    return noticesOf(author, brokenFiles, writerUses);
  });
  return [
    ...users.map((user) => ({ user, alerts: noticesOf(writer, writes, usageOf(user)) })),
    { user: writer, alerts: unseen },
  ].flatMap(({ user, alerts }) => {
    const unheard = alerts.filter(({ id }) => !user.alerts.some((earlier) => earlier.id === id));
    return unheard.length > 0 ? [{ intent: user.id, alerts: unheard }] : [];
  });
}

function plannedUsage({ claims }: Intent): UsesSymbol {
  return (path, symbol) =>
    claims.some(
      (claim) =>
        claim.action === "use" &&
        (claim.path ?? path) === path &&
        (!claim.symbol || symbolsOverlap(claim.symbol, symbol)),
    );
}

function noticesOf(author: Intent, brokenFiles: BrokenContracts[], uses: UsesSymbol): EventNotice[] {
  const notice = (evidence: string, subject: string): EventNotice =>
    noticeFrom(asOther(author), "contract", evidence, subject);
  return brokenFiles.flatMap(({ path, brokenContracts }) => {
    const used = brokenContracts.filter(({ symbol }) => uses(path, symbol));
    const apart = used.slice(0, MOST_TOLD_APART).map(({ symbol, contract }) => {
      const evidence = `${contract === null ? "has removed" : "has changed the signature of"} ${path}#${symbol}`;
      return notice(evidence, `${evidence} ${contract}`);
    });
    const rest = used.slice(MOST_TOLD_APART);
    if (rest.length === 0) return apart;
    const names = listSome(
      rest.map(({ symbol }) => symbol),
      MOST_LISTED,
    );
    const evidence = `has also removed, or changed the signature of, ${names} in ${path}`;
    return [...apart, notice(evidence, `${path} ${markOf(JSON.stringify(rest))}`)];
  });
}
