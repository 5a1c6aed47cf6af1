#!/usr/bin/env node
// The package ships its source and compiles itself on first use, because npm cannot install a
// git dependency that has a build step.

async function start(args) {
  requireSupportedNode();
  const { findBuild, loadCompiled } = require("./compiled.cjs");
  const build = findBuild() ?? (await (await import("../scripts/compile.mjs")).compileOnFirstUse());
  const command = bareWrapIn(args);
  if (!command) loadCompiled(build, "main", useOf(args));
  else if (!loadCompiled(build, "passthrough").passThrough(command))
    loadCompiled(build, "wrap-agent").wrapAgent(command);
}

function requireSupportedNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19))
    throw Object.assign(new Error(`Node ${process.versions.node} is too old.`), {
      advice: "Upgrade to Node 20.19, 22.14, or 24 or later.",
    });
}

/** Which part of the program these arguments will run, and so whose bytecode serves them. */
function useOf(args) {
  if (args.includes("--help") || args.includes("-h")) return "help";
  if (args[0] === "master" && args[1] === "run") return "daemon";
  return /^[a-z_]{1,20}$/.test(args[0] ?? "") ? args[0] : "help";
}

/** The command of a `wrap` with no options of ours, which need not wait for the parser to load. */
function bareWrapIn([subcommand, ...rest]) {
  const [file, ...args] = rest[0] === "--" ? rest.slice(1) : rest;
  return subcommand === "wrap" && file !== undefined && !file.startsWith("-") ? { file, args } : undefined;
}

start(process.argv.slice(2)).catch((error) => {
  console.error(`tether: cannot start: ${error.message}\n${error.advice ?? "Install tether again."}`);
  process.exit(1);
});
