// Finds the compiled program, and loads it with the bytecode that V8 made of it in an earlier run.
// Without the bytecode, the start of a wrapped agent takes about 1.5 times as long.
const fs = require("node:fs");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

/** When a long run saves its bytecode. It has done its starting by then. */
const KEEP_AFTER_MS = 5000;
/** How often a run adds to the kept bytecode. The first may have done little, as a master that finds another does. */
const CHANCE_OF_ADDING = 0.1;
const LEAST_BYTES_TO_ADD = 4096;

const root = dirname(__dirname);

/** The folder of the compiled program. Undefined until it has been compiled. */
function findBuild() {
  if (isBuild(join(root, "dist"))) return join(root, "dist");
  const mirrored = join(mirrorFolder(), "dist");
  return isBuild(mirrored) ? mirrored : undefined;
}

function isBuild(folder) {
  return fs.existsSync(join(folder, "main.cjs"));
}

/** Where a read-only install is compiled to. Installing again gives another. */
function mirrorFolder() {
  const { ino, ctimeMs } = fs.statSync(join(root, "package.json"));
  const cache = process.env.XDG_CACHE_HOME || join(require("node:os").homedir(), ".cache");
  return join(cache, "tether", `build-${ino}-${ctimeMs}`);
}

/** Returns the entry's exports. Only what has run has bytecode, so each `use` of an entry keeps its own. */
function loadCompiled(build, entry, use = "all") {
  const filename = join(build, `${entry}.cjs`);
  const descriptor = fs.openSync(filename);
  const { size, mtimeMs } = fs.fstatSync(descriptor);
  // It is all ASCII, and this encoding is the quickest to read.
  const source = fs.readFileSync(descriptor, "latin1");
  fs.closeSync(descriptor);

  // V8 refuses the bytecode of another version or other flags, but knows a source by its length alone.
  const key = [entry, use, size, mtimeMs, process.version, process.arch].join("-");
  const cache = join(build, `${key}.bytecode`);
  const cachedData = readIfPossible(cache);
  const script = new Script(source, { filename, cachedData });
  const keptBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  if ((keptBytes === 0 || Math.random() < CHANCE_OF_ADDING) && isWritable(build))
    keepLater(script, cache, keptBytes);

  const module = { exports: {} };
  script.runInThisContext()(module, require, filename);
  return module.exports;
}

/** Saves the bytecode that was loaded with what this run has compiled, if that is clearly more than is kept. */
function keepLater(script, cache, keptBytes) {
  const keep = () => {
    process.off("exit", keepIfSucceeded);
    const bytecode = script.createCachedData();
    if (keptBytes === 0 || bytecode.length > keptBytes + LEAST_BYTES_TO_ADD) writeIfPossible(cache, bytecode);
  };
  // A run that failed may have stopped short of most of the code.
  const keepIfSucceeded = (code) => code === 0 && keep();
  process.on("exit", keepIfSucceeded);
  setTimeout(keep, KEEP_AFTER_MS).unref();
}

function readIfPossible(path) {
  try {
    return fs.readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Writes the file whole or not at all, even if the power fails: V8 does not look for damage. */
function writeIfPossible(path, bytes) {
  const staging = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}`;
  try {
    try {
      fs.writeFileSync(staging, bytes, { flush: true, mode: 0o644 });
      fs.renameSync(staging, path);
    } finally {
      fs.rmSync(staging, { force: true });
    }
  } catch {
    // The next run tries again.
  }
}

function isWritable(folder) {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

module.exports = { findBuild, isBuild, isWritable, loadCompiled, mirrorFolder };
