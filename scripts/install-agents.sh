#!/bin/sh
# Installs the agents of fixtures/agents in FOLDER, with a command for each in FOLDER/bin.
# Usage: install-agents.sh FOLDER
set -eu
mkdir -p "$1/bin"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")/../fixtures/agents"

wanted=$(command -v node | cat - package-lock.json | cksum)
[ "$(cat "$folder/installed" 2>/dev/null)" != "$wanted" ] || exit 0
echo "Installing more agents." >&2
cp package.json package-lock.json "$folder"
cd "$folder"
npm install --ignore-scripts --legacy-peer-deps --no-audit --no-fund --loglevel=error >&2

# Some of them need Node 22.
node=$(command -v node)
if node --version | grep -q '^v20\.'; then
  rm -rf node
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$folder/node" --channel conda-forge nodejs=22 >&2
    node=$folder/node/bin/node
  else
    npm install --prefix node --no-audit --no-fund --loglevel=error node@22 >&2
    node=$folder/node/node_modules/node/bin/node
  fi
fi
for agent in pi copilot gemini qwen; do
  printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$node" "$folder/node_modules/.bin/$agent" >"bin/$agent"
  chmod +x "bin/$agent"
done
echo "$wanted" >installed
