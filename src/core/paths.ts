/** Whether `path` is `folder` or lies in it. Both are relative to a worktree, where `.` is the root. */
export function containsPath(folder: string, path: string): boolean {
  return folder === "." || path === folder || (path[folder.length] === "/" && path.startsWith(folder));
}

/** The pathspec of a whole checkout. It also stands for paths that are only known when the command runs. */
export const EVERY_PATH = ":/";
