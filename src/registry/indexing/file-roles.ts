import { isCode } from "../parsing/grammars.ts";

export const ROLES = ["source", "test", "docs", "types", "example", "other"] as const;
export type FileRole = (typeof ROLES)[number];

const PATTERNS: [FileRole, RegExp][] = [
  [
    "test",
    /(?:^|\/)(?:tests?|__tests__|specs?|e2e|fixtures|testdata|[\w.]*Tests|src\/\w+Test)\/|(?:^|[/._-])(?:(?:unit)?test|spec)s?(?:-d)?\.\w+$|(?:^|\/)test_[^/]*$|[a-z]Tests?\.\w+$|\.bats$/,
  ],
  ["other", /(?:^|\/)CMakeLists\.txt$/],
  ["docs", /\.(?:mdx?|rst|adoc|txt)$|^docs?\/|(?:^|\/)(?:LICENSE|README)$/],
  ["types", /\.d\.[cm]?ts$|\.pyi$/],
  [
    "example",
    /^(?:[Ee]xamples?|[Ss]amples?|[Dd]emos?|bench(?:marks?)?|dist|build)\/|(?:^|\/)(?:vendor|third_party|Pods)\//,
  ],
];

/** What a file is for, going by the conventions of its path. */
export function roleOf(path: string): FileRole {
  const [role] = PATTERNS.find(([, pattern]) => pattern.test(path)) ?? [];
  return role ?? (isCode(path) ? "source" : "other");
}
