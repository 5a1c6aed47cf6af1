import { existsSync, mkdirSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { pathWithin, realDestination } from "../paths.ts";
import { findProgram } from "./programs.ts";
import { userFolders } from "./user-folders.ts";

/** The real paths of package caches. Those of installed tools are made, as the sandbox could not make them. */
export function packageCaches(env: NodeJS.ProcessEnv, worktree: string): string[] {
  const home = realDestination(userFolders(env).home);
  return Object.entries(cachesByProgram(env)).flatMap(([program, folders]) => {
    const isInstalled = findProgram(program, env.PATH) !== undefined;
    return folders
      .filter((folder) => isAbsolute(folder))
      .map((folder) => realDestination(folder))
      .filter((folder) => !pathWithin(folder, home) && !pathWithin(folder, worktree))
      .filter((folder) => !pathWithin(worktree, folder))
      .filter((folder) => existsSync(folder) || (isInstalled && make(folder)));
  });
}

function cachesByProgram(env: NodeJS.ProcessEnv): Record<string, string[]> {
  const { home, data, cache: xdgCache } = userFolders(env);
  const isMac = process.platform === "darwin";
  const cache = isMac ? join(home, "Library/Caches") : xdgCache;
  const under = (root: string, ...folders: string[]): string[] => folders.map((name) => join(root, name));
  const pnpmHome = env.PNPM_HOME || join(isMac ? join(home, "Library") : data, "pnpm");
  const pnpm = [join(pnpmHome, "store"), join(cache, "pnpm")];
  const goPath = env.GOPATH?.split(delimiter)[0] || join(home, "go");
  const gradleHome = env.GRADLE_USER_HOME || join(home, ".gradle");
  return {
    npm: [env.npm_config_cache || env.NPM_CONFIG_CACHE || join(home, ".npm"), join(cache, "node-gyp")],
    corepack: [env.COREPACK_HOME || join(xdgCache, "node/corepack")],
    // pnpm fails without its store, and is often run through npx.
    npx: pnpm,
    pnpm,
    yarn: [
      env.YARN_CACHE_FOLDER || join(cache, isMac ? "Yarn" : "yarn"),
      env.XDG_DATA_HOME ? join(data, "yarn/berry") : join(home, ".yarn/berry"),
    ],
    bun: [env.BUN_INSTALL_CACHE_DIR || join(home, ".bun/install/cache")],
    deno: [env.DENO_DIR || join(cache, "deno")],
    python3: [env.PIP_CACHE_DIR || join(cache, "pip")],
    uv: [env.UV_CACHE_DIR || join(xdgCache, "uv")],
    poetry: [env.POETRY_CACHE_DIR || join(cache, "pypoetry")],
    cargo: under(env.CARGO_HOME || join(home, ".cargo"), "registry", "git"),
    go: [
      env.GOCACHE || join(cache, "go-build"),
      env.GOMODCACHE || join(goPath, "pkg/mod"),
      join(goPath, "pkg/sumdb"),
    ],
    // Maven and Gradle often come as a script in the repository.
    java: [
      ...under(join(home, ".m2"), "repository", "wrapper"),
      ...under(gradleHome, "caches", "wrapper", "daemon", "native", "notifications", "workers", ".tmp"),
    ],
    composer: [env.COMPOSER_CACHE_DIR || join(cache, "composer")],
    dotnet: [env.NUGET_PACKAGES || join(home, ".nuget/packages")],
    ccache: [env.CCACHE_DIR || join(cache, "ccache")],
  };
}

function make(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    return false;
  }
}
