name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Much of the suite reads /proc or makes namespaces, so it needs Linux.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
      - name: Allow user namespaces, and use the runner's browser
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          echo "TETHER_TEST_CHROMIUM=$(command -v google-chrome)" >>"$GITHUB_ENV"
      - run: .ci/run

  # All the particulars of each agent but Claude Code, for which .ci/run has no time.
  profiles:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run test:profiles

  # The demo, the real sandbox, and the tests that need nothing of Linux.
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm run demo
      - run: npx vitest run test/unit/{core,intents,session/shell,system/sandbox} test/system/sandbox/temporary.test.ts
        if: ${{ !cancelled() }}

  # A user's first steps, with each package manager at its defaults.
  install:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        tools:
          - { node: 20.19.0, installer: npm, version: 10 }
          - { node: 22, installer: npm, version: 11 }
          - { node: 24, installer: npm, version: 12 }
          - { node: 26, installer: npm, version: 12 }
          - { node: 24, installer: pnpm, version: 12 }
    env:
      INSTALLER: ${{ matrix.tools.installer }}
      VERSION: ${{ matrix.tools.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.tools.node }}
      - run: npm install -g --allow-scripts=pnpm "$INSTALLER@$VERSION"
      - run: .ci/try-install "$INSTALLER"
