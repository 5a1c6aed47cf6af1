// Who is told of a symbol whose signature has changed.

import type { Footprint } from "../footprint.ts";
import { colleagueOf, type Intent, isGranted } from "../intent.ts";
import type { Alert } from "../verdict.ts";
import { symbolsOverlap } from "../verdicts/collision.ts";
import { alertFrom, raiseAlerts } from "./alerts.ts";
import type { Board } from "./board.ts";

const MOST_SYMBOLS_TOLD = 3;

/** Whether an intent's work uses this symbol. */
export type Usage = (path: string, symbol: string) => boolean;
export type Breach = Pick<Footprint, "path" | "brokenContracts">;

/** Warns those whose plans say that they use a broken symbol. Of a teammate's work, nothing more is known. */
export function warnOfContracts(board: Board, id: string, writes: Breach[]): void {
  const warnings = findWarnings(board.get(id), writes, board.counted, plannedUsage);
  for (const { intent, alerts } of warnings) raiseAlerts(board, intent, alerts);
}

/**
 * The notices for everyone who uses what `writer` has just broken, and for `writer` about what others have
 * broken in worktrees that it cannot see.
 */
export function findWarnings(
  mover: Intent,
  writes: Breach[],
  intents: readonly Intent[],
  usageOf: (user: Intent) => Usage,
): { intent: string; alerts: Alert[] }[] {
  const breaksAny = ({ brokenContracts }: Breach): boolean => brokenContracts.length > 0;
  const others = intents.filter(({ session }) => session !== mover.session);
  const users = writes.some(breaksAny) ? others.filter(isGranted) : [];
  let moverUses: Usage | undefined;
  const unseen = others.flatMap((author) => {
    const breaches = author.footprints.filter((each) => each.worktree !== mover.worktree && breaksAny(each));
    if (breaches.length === 0) return [];
    moverUses ??= usageOf(mover);
    return alertsOf(author, breaches, moverUses);
  });
  return [
    ...users.map((user) => ({ user, alerts: alertsOf(mover, writes, usageOf(user)) })),
    { user: mover, alerts: unseen },
  ].flatMap(({ user, alerts }) => {
    const unheard = alerts.filter(({ id }) => !user.alerts.some((earlier) => earlier.id === id));
    return unheard.length > 0 ? [{ intent: user.id, alerts: unheard }] : [];
  });
}

function plannedUsage({ claims }: Intent): Usage {
  return (path, symbol) =>
    claims.some(
      (claim) =>
        claim.action === "use" &&
        (claim.path ?? path) === path &&
        (!claim.symbol || symbolsOverlap(claim.symbol, symbol)),
    );
}

function alertsOf(author: Intent, breaches: Breach[], uses: Usage): Alert[] {
  return breaches.flatMap(({ path, brokenContracts }) =>
    brokenContracts
      .filter(({ symbol }) => uses(path, symbol))
      .slice(0, MOST_SYMBOLS_TOLD)
      .map(({ symbol, contract }) => {
        const evidence = `${contract === null ? "has removed" : "has changed the signature of"} ${path}#${symbol}`;
        return alertFrom(colleagueOf(author), "contract", evidence, `${evidence} ${contract}`);
      }),
  );
}
