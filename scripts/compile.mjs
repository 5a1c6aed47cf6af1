// Compiles the source into dist/, for `npm run compile` or on the first use of an install.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";
import { findBuild, isBuild, isWritable, mirrorFolder } from "../bin/compiled.cjs";

const thisFile = fileURLToPath(import.meta.url);
const root = dirname(dirname(thisFile));
const FOR_NODE = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  logLevel: "warning",
};

/** What only `--output-schema` and `--web-allow` need. It is loaded from where npm put it. */
const FOR_RUN_OPTIONS = ["ajv", "ajv-formats", "html-to-text"];

/** ws loads Node's modules for TLS and compression at once, which a connection to the clone's master never uses. */
const LOAD_ON_FIRST_USE = {
  name: "load-on-first-use",
  setup(build) {
    build.onResolve({ filter: /^(?:https|tls|zlib)$/ }, ({ path, importer }) =>
      importer.includes("/node_modules/ws/") ? { path, namespace: "first-use" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "first-use" }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require("node:${path}")[name] });`,
    }));
  },
};

/** The models' providers would add a third to what every command reads. They are an entry of their own. */
const PROVIDERS_APART = {
  name: "providers-apart",
  setup(build) {
    build.onResolve({ filter: /^\.\/sdk\.ts$/ }, ({ resolveDir }) =>
      resolveDir.endsWith("/model/apis") ? { path: "sdk", namespace: "apart" } : undefined,
    );
    // An entry is given the `require` of bin/compiled.cjs.
    build.onResolve({ filter: /./, namespace: "apart" }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /./, namespace: "apart" }, () => ({
      contents: `module.exports = require("./compiled.cjs").loadCompiled(require("node:path").dirname(__filename), "sdk");`,
    }));
  },
};

if (process.argv[1] === thisFile) await compile(join(root, "dist"), { replace: true });

/** Returns the folder of the compiled program, which is in the user's cache if the install is read-only. */
export async function compileOnFirstUse() {
  const found = findBuild();
  if (found) return found;
  const output = join(isWritable(root) ? root : mirrorInCache(), "dist");
  if (isatty(2)) fs.writeSync(2, "tether: compiling itself, which happens once after an install…\n");
  const isIncomplete = fs.existsSync(output) && !isBuild(output);
  await compile(output, { replace: isIncomplete });
  return output;
}

async function compile(output, { replace }) {
  // Built aside and renamed into place, so that commands racing on first use never see half of it.
  const staging = `${output}.${process.pid}`;
  try {
    // Only `tether mcp` needs the SDK, and every other command would have to read it.
    await bundleCommand("src/cli/main.ts", staging, ["@modelcontextprotocol/server", ...FOR_RUN_OPTIONS]);
    // undici would be a third of it, and only OpenCode's TUI needs that. It is loaded from where npm put it.
    await bundleCommand("src/cli/wrap-agent.ts", staging, ["undici"]);
    // It only asks whether a command is an agent, and so needs none of their guards.
    await bundleCommand("src/cli/passthrough.ts", staging, ["*/guard.ts", "*/probe.ts"]);
    await bundleCommand("src/model/apis/sdk.ts", staging);
    await bundle({ library: "src/harness/library/index.ts" }, staging);
    await bundlePreload(staging);
    await bundlePage(join(staging, "dashboard"));
    if (replace) fs.rmSync(output, { recursive: true, force: true });
    fs.renameSync(staging, output);
  } catch (error) {
    const lostTheRace = !replace && isBuild(output);
    if (!lostTheRace) throw error;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Compiles the named entries, and the parser's thread beside them. */
export async function bundle(entries, outdir) {
  const { build } = await import("esbuild");
  await build({
    ...FOR_NODE,
    entryPoints: { ...entries, "parser-worker": "src/registry/parsing/parser-worker.ts" },
    outdir,
    splitting: true,
    format: "esm",
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  });
}

/**
 * The entry becomes one function for bin/compiled.cjs to call, since Node 20 keeps no bytecode of ES modules.
 * A module in it still runs only when it is first imported.
 */
async function bundleCommand(entry, outdir, leftOut = []) {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    ...FOR_NODE,
    write: false,
    entryPoints: [entry],
    external: leftOut,
    plugins: [LOAD_ON_FIRST_USE, PROVIDERS_APART],
    outdir,
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: "eof",
    // A tagged template would see the escapes of `inAscii`.
    supported: { "dynamic-import": false, "template-literal": false },
    // ws would look for two addons that are not installed.
    define: {
      "import.meta.url": "__url",
      "process.env.WS_NO_BUFFER_UTIL": "true",
      "process.env.WS_NO_UTF_8_VALIDATE": "true",
    },
    banner: {
      js: '(function (module, require, __filename) { "use strict"; const __url = require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: "})" },
  });
  fs.mkdirSync(outdir, { recursive: true });
  for (const { path, text } of outputFiles) fs.writeFileSync(path, inAscii(text));
}

/** Escapes what esbuild leaves as it is, in regular expressions. One such character makes each start decode the whole file. */
function inAscii(source) {
  return source.replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Node loads this inside Gemini CLI. */
async function bundlePreload(outdir) {
  const { build } = await import("esbuild");
  const entryPoints = { "gemini-preload": "src/profiles/gemini/preload/index.ts" };
  await build({ ...FOR_NODE, entryPoints, outdir, format: "esm" });
}

async function bundlePage(outdir) {
  const { build } = await import("esbuild");
  await build({
    absWorkingDir: join(root, "src/dashboard/page"),
    entryPoints: ["index.html", "icon.svg", "main.tsx", "style.css"],
    loader: { ".html": "copy", ".svg": "copy" },
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    // The page's tsconfig.json extends one that an install does not have.
    tsconfigRaw: { compilerOptions: { jsx: "react-jsx", jsxImportSource: "preact" } },
    logLevel: "warning",
  });
}

/** The program finds its install through the nearest package.json, so the mirror links to that. */
function mirrorInCache() {
  const manifest = join(root, "package.json");
  const mirror = mirrorFolder();
  try {
    fs.mkdirSync(mirror, { recursive: true, mode: 0o700 });
    fs.symlinkSync(manifest, join(mirror, "package.json"));
  } catch (error) {
    if (error.code === "EEXIST" && isWritable(mirror)) return mirror;
    const cause = `it compiles itself on first use, and can write neither in ${root} nor in ${dirname(mirror)} (${error.code}).`;
    throw Object.assign(new Error(cause), {
      advice: "Set XDG_CACHE_HOME to a folder that you can write in.",
    });
  }
  return mirror;
}
