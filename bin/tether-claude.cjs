#!/usr/bin/env node
// `tether wrap claude` as one executable, for an editor's setting that takes no arguments. VS Code puts the path of its
// own Claude Code first. Zed passes only the arguments, and then the one on the PATH is run.
const { existsSync } = require("node:fs");
const { isAbsolute } = require("node:path");

const [first = ""] = process.argv.slice(2);
const program = isAbsolute(first) && existsSync(first) ? [] : ["claude"];
process.argv.splice(2, 0, "wrap", "--profile", "claude", ...program);
require("./tether.cjs");
