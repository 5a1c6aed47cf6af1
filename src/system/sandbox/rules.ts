// One list of rules says what a session may touch. bubblewrap, sandbox-exec and `resolve` all work from it.
import { ancestorsOf } from "../paths.ts";

/** The kinds of access, from the widest to the narrowest. */
const ACCESSES = ["write", "read", "hidden"] as const;
export type Access = (typeof ACCESSES)[number];

/** The access to a real path and all below it, down to the next rule. What no rule covers can be read. */
export interface AccessRule {
  path: string;
  access: Access;
  /** The reason, which completes "PATH is read-only:" or "PATH is hidden:". */
  why?: string;
  /** Whether the folders above it must stay where they are, so that nothing else can take its place. */
  isPinned?: boolean;
  /** What to put there if it is absent: only what exists can be mounted on. */
  placeholder?: "folder" | { content: string };
  /** A file to show in its place. */
  standIn?: string;
}

export function ruleFor(rules: AccessRule[], path: string): AccessRule | undefined {
  return rules.findLast((rule) => covers(rule.path, path));
}

export function covers(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** One rule to a path, the narrowest, in the order in which they apply: folders before what they hold. */
export function arrange(rules: AccessRule[]): AccessRule[] {
  const byPath = new Map<string, AccessRule>();
  for (const rule of rules) {
    const other = byPath.get(rule.path);
    if (!other || ACCESSES.indexOf(rule.access) >= ACCESSES.indexOf(other.access)) {
      byPath.set(rule.path, { ...other, ...rule });
    }
  }
  const listed = outermostFirst([...byPath.values()]);
  for (const { path } of listed.filter((rule) => rule.isPinned)) {
    for (const folder of ancestorsOf(path)) {
      if (byPath.has(folder) || ruleFor(listed, folder)?.access !== "write") continue;
      byPath.set(folder, { path: folder, access: "write" });
    }
  }
  return outermostFirst([...byPath.values()]);
}

function outermostFirst(rules: AccessRule[]): AccessRule[] {
  return rules.sort((one, other) => one.path.length - other.path.length);
}
