import type { SessionRecord } from "../store/record.ts";
import type { Settings } from "../system/settings/settings.ts";
import type { Workspace } from "../system/workspace.ts";
import type { CustomTool } from "./api.d.ts";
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
}
