// An override lets two agents write what conflicts, but does not put off the sync for ever. Once one of them is at
// rest, the other's next change brings that work in, and its agent resolves the conflict.
import { listSome, unique } from "../../core/text.ts";
import { editedPath } from "../change.ts";
import type { HeldIntent, Intent } from "../intent.ts";
import type { Overlap } from "./plan-overlaps.ts";
import { restingVersion } from "./taking-in.ts";
import { isWaived } from "./waivers.ts";

const CAUSE = "overdue ";

/** The overlap that makes a change wait for that sync, if it is due. `found` are the change's own overlaps. */
export function overdueSync(waiter: HeldIntent, other: Intent, found: Overlap[]): Overlap[] {
  const version = waiter.syncs && waiter.request.change && restingVersion(other);
  if (!version) return [];
  const written = waiter.knownConflicts.filter(({ intent, isShared }) => intent === other.id && !isShared);
  const waived = found.filter(({ merge, cause }) => merge && isWaived(waiter, other, cause));
  const files = unique([
    ...written.map(({ path }) => path),
    ...waived.flatMap(({ cause }) => editedPath(cause) ?? []),
  ]);
  if (files.length === 0) return [];
  const evidence = `has changes to ${listSome(files, 3)} that conflict with this work`;
  return [{ severity: "hold", evidence, cause: CAUSE + version }];
}

/** Whether only an overdue sync is asked for. The change itself has been allowed, so it goes on if that sync fails. */
export function isOverdueSync({ cause }: Overlap): boolean {
  return cause.startsWith(CAUSE);
}
