# Has Claude Code work on a task under tether, and keeps the change as a patch. Copy it to .github/workflows/.
# It needs the variable TETHER_SOURCE, a git URL or a tarball's URL of tether, and the secret ANTHROPIC_API_KEY.
# To join a team, also set the variable TETHER_MASTER_URL and the secret TETHER_TOKEN.
name: Agent

on:
  workflow_dispatch:
    inputs:
      task:
        description: What to change
        required: true

permissions:
  contents: read

jobs:
  agent:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # edits on two machines are compared from the commit that they share
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22

      - name: Install
        env:
          TETHER_SOURCE: ${{ vars.TETHER_SOURCE }}
        run: |
          npm install -g --allow-git=all --allow-remote=all "${TETHER_SOURCE:?set it to a git URL or a tarball of tether}"
          npm install -g --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code
          npm ci

      - name: Work on the task
        env:
          TASK: ${{ inputs.task }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TETHER_TRANSCRIPT_TIMEOUT_SECS: 120 # exit 124 if the agent has not begun by then
          TETHER_HOLD_TIMEOUT_SECS: 900 # exit 75 if it is held for longer
          TETHER_TRUST: 1 # the gates and safe commands in tether.yaml take effect
          TETHER_MASTER_URL: ${{ vars.TETHER_MASTER_URL }}
          TETHER_TOKEN: ${{ secrets.TETHER_TOKEN }}
          TETHER_DEVELOPER: run-${{ github.run_number }}
        run: |
          tether wrap --verify "npm test" claude -p --permission-mode acceptEdits <<<"$TASK"
          git add --all
          git diff --cached --binary >"$RUNNER_TEMP/change.patch"

      - uses: actions/upload-artifact@v5
        with:
          name: change
          path: ${{ runner.temp }}/change.patch
