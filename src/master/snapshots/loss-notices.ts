import { v4 as uuid } from "uuid";
import { unique } from "../../core/text.ts";
import type { Loss, UntoldLoss } from "./records.ts";

/**
 * The notices of some losses, for those who erased and those who lost. Files that went the same way share one.
 * `putBack` is the snapshot from before the work was put back.
 */
export function noticesOf(
  losses: Loss[],
  putBack: string | undefined,
): { reader: string; notice: UntoldLoss }[] {
  const groups = new Map<string, [Loss, ...Loss[]]>();
  for (const loss of losses) {
    const key = JSON.stringify([loss.snapshot, loss.victim, loss.outcome, loss.erasers]);
    const group = groups.get(key);
    if (group) group.push(loss);
    else groups.set(key, [loss]);
  }
  return [...groups.values()].flatMap((group) => {
    const [{ snapshot, outcome, commands, erasers, victim, stash }] = group;
    const hasReplaced = outcome === "put back" && group.some(({ replacesNewText }) => replacesNewText);
    const loss = {
      id: uuid(),
      snapshot,
      outcome,
      commands,
      files: unique(group.map(({ swap }) => swap.path)),
      isAuthorUnsure: group.some(({ isAuthorUnsure }) => isAuthorUnsure),
      stash: stash ?? null,
      replaced: (hasReplaced && putBack) || null,
    };
    const toVictim = { ...loss, role: "victim", other: erasers.at(-1) ?? null } as const;
    return [
      ...erasers.map((reader) => ({ reader, notice: { ...loss, role: "eraser", other: victim } as const })),
      ...(victim ? [{ reader: victim, notice: toVictim }] : []),
    ];
  });
}
