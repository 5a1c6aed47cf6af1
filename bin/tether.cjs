#!/usr/bin/env node
// The package ships its source and compiles itself on first use, because npm cannot install a
// git dependency that has a build step.
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");

const load = (path) => import(pathToFileURL(path).href);

async function findOrCompile() {
  const compiled = join(__dirname, "../dist/main.js");
  if (existsSync(compiled)) return compiled;
  const { compileOnFirstUse } = await load(join(__dirname, "../scripts/compile.mjs"));
  return join(await compileOnFirstUse(), "main.js");
}

findOrCompile()
  .then(load)
  .catch((error) => {
    console.error(`tether: cannot start: ${error.message}\nReinstall tether with Node 20.19 or later.`);
    process.exit(1);
  });
