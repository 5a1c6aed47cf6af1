#!/bin/sh
# Readies a clone for the demo and the tests. Each step is quick once it has been done.
# Usage: set-up.sh [postgresql] [chromium] [agents], which also installs those if they are missing.
set -eu
cd "$(dirname "$0")/.."

has() { command -v "$1" >/dev/null; }

# In the places where the tests look.
has_postgresql() {
  for folder in "$(pg_config --bindir 2>/dev/null)" /usr/lib/postgresql/*/bin; do
    [ ! -x "$folder/initdb" ] || return 0
  done
  has initdb
}
has_chromium() { [ -n "${TETHER_TEST_CHROMIUM:-}" ] || has chromium || has chromium-browser; }

install_packages() {
  has apt-get || return 1
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  echo "Installing$* with ${as_root:+sudo }apt-get, as the tests need them." >&2
  $as_root apt-get update >&2 &&
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $* >&2
}

missing=
for package in "$@"; do [ "$package" = agents ] || "has_$package" || missing="$missing $package"; done
# apt works beside npm, as compiling SQLite keeps only one core busy.
[ -z "$missing" ] || install_packages "$missing" &
apt=$!
trap wait EXIT

# The lock file has better-sqlite3 13, which does not run on Node 20. That version is named all the same: the lock
# file drops its `gypfile: false`, so that npm would run node-gyp on it, which needs python3 and make.
case $(node --version) in
  v20.*) sqlite=12.11.1 note=" If SQLite has to be compiled, this takes a few minutes." ;;
  *) sqlite=$(node -p 'require("./package-lock.json").packages["node_modules/better-sqlite3"].version') note= ;;
esac
stamp=node_modules/.tether-installed
installed() { echo "$sqlite" | cat - package.json package-lock.json node_modules/.package-lock.json | cksum; }
if [ ! -f "$stamp" ] || [ "$(cat "$stamp")" != "$(installed)" ]; then
  echo "Installing dependencies.$note" >&2
  # Caches in node_modules make npm distrust its record of what is installed, and it would compile SQLite again.
  touch -c node_modules/.package-lock.json
  npm install --no-save --include=dev --no-audit --no-fund --loglevel=error "better-sqlite3@$sqlite" >&2
  installed >"$stamp"
fi
node scripts/compile.mjs

# The real project that the agents work on.
samples=node_modules/.cache/tether
if [ ! -d "$samples/fastify" ]; then
  mkdir -p "$samples"
  npm pack fastify@4.20.0 --pack-destination "$samples" --loglevel=error >/dev/null
  tar -xzf "$samples/fastify-4.20.0.tgz" -C "$samples"
  mv "$samples/package" "$samples/fastify"
fi
# Its dependencies, with which the demo runs it.
if [ ! -f demo/node_modules/.package-lock.json ]; then
  npm install --prefix demo --no-save --ignore-scripts --no-audit --no-fund --loglevel=error fastify@4.20.0 >&2
fi

case " $* " in *" agents "*) sh scripts/install-agents.sh "$samples/agents" ;; esac

if ! wait "$apt"; then
  echo "Could not install:$missing. Install by hand, and run this again. PostgreSQL's initdb (14 or later)" >&2
  echo "has to be on the PATH, and so has chromium, unless TETHER_TEST_CHROMIUM names its executable." >&2
  exit 1
fi
