#!/bin/sh
# Readies a clone for the demo and the tests. Each step is quick once it has been done.
set -eu
cd "$(dirname "$0")/.."

[ -d node_modules/better-sqlite3 ] || echo "Installing dependencies. If SQLite has to be compiled, this takes a few minutes." >&2
npm install --no-save --include=dev --no-audit --no-fund --loglevel=error >&2
node scripts/compile.mjs

# The real project that the agents work on.
samples=node_modules/.cache/tether
if [ ! -d "$samples/fastify" ]; then
  mkdir -p "$samples"
  npm pack fastify@4.20.0 --pack-destination "$samples" --loglevel=error >/dev/null
  tar -xzf "$samples/fastify-4.20.0.tgz" -C "$samples"
  mv "$samples/package" "$samples/fastify"
fi
