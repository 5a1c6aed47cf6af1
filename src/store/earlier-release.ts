// An earlier release's agents can use neither a later master nor a later format, so an upgrade waits for them.
import { isDeepStrictEqual } from "node:util";
import { ExitCode, TetherError } from "../core/errors.ts";
import { listSome, unique } from "../core/text.ts";
import type { ProcessIdentity } from "../intents/intent.ts";
import { isAlive, ownIdentity } from "../system/processes.ts";
import { FIRST_FORMAT } from "./migrations.ts";
import { cloneOf, isRunning } from "./presence.ts";
import { type Database, formatOf } from "./sqlite.ts";

/** The processes of live intents and sessions. This runs before a migration, so it must suit every released format. */
const OWNERS = `
  SELECT record ->> '$.owner.pid' AS pid, record ->> '$.owner.started' AS started FROM intents
  WHERE state IN ('active', 'held')
  UNION ALL
  SELECT owner_pid, owner_started FROM sessions WHERE state IN ('PENDING', 'RUNNING')`;

export function requireNoEarlierAgents(database: Database): void {
  if (formatOf(database) === 0) return;
  const pids = database
    .prepare<[], ProcessIdentity>(OWNERS)
    .all()
    .filter((owner) => !isDeepStrictEqual(owner, ownIdentity()))
    // Release 0.1.0 locks no file to show that it runs.
    .filter((owner) =>
      formatOf(database) === FIRST_FORMAT ? isAlive(owner) : isRunning(cloneOf(database), owner),
    )
    .map(({ pid }) => String(pid));
  if (pids.length === 0) return;
  throw new TetherError(
    "agents of an earlier release of tether still run in this clone (pid " +
      `${listSome(unique(pids), 10)}). This one cannot see them, so nothing was changed. Let those finish, or ` +
      "quit them, and try again: it then takes over, with every intent and record.",
    ExitCode.masterUnreachable,
  );
}
