import type { SessionRecord } from "../store/record.ts";
import type { Settings } from "../system/settings/settings.ts";
import type { Workspace } from "../system/workspace.ts";
import type { CustomTool } from "./api.d.ts";
import type { Budget } from "./budget.ts";
import type { Records } from "./records.ts";
import type { UnredactedTexts } from "./unredacted-texts.ts";

/** Where sessions work, and what they may use there. */
export interface RunContext {
  records: Records;
  /** The workspace to work in. It is not always that of `records`: a session can be resumed from another worktree. */
  workspace: Workspace;
  cwd: string;
  settings: Settings;
  originals: UnredactedTexts;
  customTools: readonly CustomTool[];
}

/** A run or a pipeline that this process has made its own, and must now drive or hand on. */
export interface HarnessJob extends RunContext {
  root: SessionRecord;
  /** Set if it is a subagent. */
  parent?: Parentage;
}

/** What a subagent's job has from its parent's. */
export interface Parentage {
  /** The session that the parent's intents belong to, and the parent's own lineage there. */
  sessionId: string;
  lineage: string[];
  budget: Budget | undefined;
  protectedPaths: string[];
  /** By id, for every subagent of the whole run that is held: whose intents hold it, and what its user is told besides. */
  holds: Map<string, { intents: string[]; remark: string | undefined }>;
  /** Called when the subagent wants to finish. Returns why it may not yet. */
  beforeDone(): Promise<string | undefined>;
}
