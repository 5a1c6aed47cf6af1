import picomatch from "picomatch";

const MANIFESTS = [
  "package.json",
  "{deno,composer}.json",
  "pnpm-workspace.yaml",
  "{Cargo,pyproject}.toml",
  "requirements*.txt",
  "setup.{cfg,py}",
  "{Pipfile,Gemfile,Podfile}",
  "go.{mod,sum,work}",
  "pom.xml",
  "{build,settings}.gradle{,.kts}",
  "libs.versions.toml",
  "*.{csproj,gemspec,podspec}",
  "{Directory.Packages.props,packages.config}",
  "{conanfile.py,conanfile.txt,vcpkg.json}",
  "Package.{swift,resolved}",
  "mix.exs",
];
const LOCKFILES = ["*.{lock,lockb,lockfile}", "*[-.]lock.{json,yaml}", "npm-shrinkwrap.json"];
const CHANGELOGS = ["{CHANGELOG,CHANGES,HISTORY,NEWS,Changelog,History,changelog}{,.md,.rst,.txt}"];

type Matcher = (path: string) => boolean;

/** The last matcher. Compiling takes milliseconds, and a clone's agents nearly always have the same settings. */
let latest: { key: string; matches: Matcher } | undefined;

/** Matches the files that everyone touches. As in .gitignore, a glob with no slash matches at any depth. */
export function sharedFileMatcher(userGlobs: string[]): Matcher {
  const key = JSON.stringify(userGlobs);
  if (latest?.key !== key) latest = { key, matches: compile(userGlobs) };
  return latest.matches;
}

let lockfiles: Matcher | undefined;

/** Whether a package manager writes this file afresh. */
export function isLockfile(path: string): boolean {
  lockfiles ??= matcherOf([...LOCKFILES, "go.sum", "Package.resolved"]);
  return lockfiles(path);
}

export function isChangelog(path: string): boolean {
  return matcherOf(CHANGELOGS)(path);
}

/** Compiles the globs. The last one that matches decides, so one with `!` takes back what earlier ones share. */
function compile(userGlobs: string[]): Matcher {
  const rules = [
    { shares: true, matches: matcherOf([...MANIFESTS, ...LOCKFILES, ...CHANGELOGS]) },
    ...userGlobs.map((glob) => ({
      shares: !glob.startsWith("!"),
      matches: matcherOf([glob.replace(/^!(?=.)/, "")]),
    })),
  ];
  return (path) => rules.findLast(({ matches }) => matches(path.normalize()))?.shares ?? false;
}

function matcherOf(globs: string[]): Matcher {
  const anchored = globs.flatMap((glob) => {
    const bare = glob.normalize().replace(/^\.?\/|\/$/g, "");
    const pattern = glob.slice(0, -1).includes("/") ? bare : `**/${bare}`;
    return [pattern, `${pattern}/**`];
  });
  return picomatch(anchored, { dot: true, nonegate: true });
}
