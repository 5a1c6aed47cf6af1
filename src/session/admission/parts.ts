import type { TetherError } from "../../core/errors.ts";
import type { SessionMemory } from "../../memory/session-memory.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { Logger } from "../../system/logger.ts";
import type { Settings } from "../../system/settings/settings.ts";
import type { Workspace } from "../../system/workspace.ts";
import type { HoldDisplay } from "./hold.ts";

/** What the shim or the harness gives a session to work with. */
export interface AdmissionParts {
  master: MasterClient;
  workspace: Workspace;
  session: string;
  /** Set for a subagent that has intents of its own; see `subagentSchema`. */
  lineage?: string[] | undefined;
  /** Whether the plans that stand are a parent's. */
  borrowsPlan?(): boolean;
  agent: string;
  /** False for a plain command, which has no hooks to show its calls. */
  editsAreSeen: boolean;
  /** The intent is for the user's own plan, which is granted before the command starts. */
  startsOnPlan?: boolean;
  /** The wrapped command, with its arguments. */
  argv?: readonly string[];
  /** No user is there to answer, so whatever ends a turn ends the run. */
  headless: boolean;
  /** It was started from a terminal, so a user can allow a held call even if it is headless. */
  hasTerminal?: boolean;
  settings: Settings;
  holdTimeoutMs: number;
  /** A folder that is private to this launch, and removed after it. */
  scratchFolder: string;
  display: HoldDisplay;
  log: Logger;
  /** The session's memory. It is asked for each time, as every stage of a pipeline has its own. */
  memory(): SessionMemory | undefined;
  /** The run cannot go on, and its command has to be ended. */
  onFailure(failure: TetherError): void;
}
