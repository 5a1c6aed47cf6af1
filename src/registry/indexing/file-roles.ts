import { syntaxOf } from "../parsing/grammars.ts";

export type FileRole = "source" | "test" | "docs" | "types" | "example" | "other";

const PATTERNS: [FileRole, RegExp][] = [
  [
    "test",
    /(?:^|\/)(?:tests?|__tests__|specs?|e2e|fixtures|testdata)\/|(?:^|[/._-])(?:test|spec)s?(?:-d)?\.\w+$|(?:^|\/)test_[^/]*$|[a-z]Tests?\.\w+$/,
  ],
  ["docs", /\.(?:mdx?|rst|adoc|txt)$|^docs?\/|(?:^|\/)(?:LICENSE|README)$/],
  ["types", /\.d\.[cm]?ts$|\.pyi$/],
  [
    "example",
    /^(?:examples?|samples?|demos?|bench(?:marks?)?|dist|build)\/|(?:^|\/)(?:vendor|third_party)\//,
  ],
];

/** What a file is for, going by the conventions of its path. */
export function roleOf(path: string): FileRole {
  const [role] = PATTERNS.find(([, pattern]) => pattern.test(path)) ?? [];
  return role ?? (syntaxOf(path) === "text" ? "other" : "source");
}
