import type { SyncRequest, SyncResult } from "./request.ts";

/** Brings into a worktree the work that it lacks, all or nothing. */
export declare function sync(request: SyncRequest): Promise<SyncResult>;

/** Takes a sync back, and keeps whatever has been done in the worktree since. */
export declare function undoSync(worktree: string, undo: string, dryRun: boolean): Promise<SyncResult>;

/** Puts a worktree back as it was if a sync was killed half way there. Returns whether one was. */
export declare function recoverFromKilledSync(worktree: string): Promise<boolean>;
