/** What has been seen of each worktree's uncommitted files, and the calls that were run on them. */
export const SNAPSHOTS = `
`;
