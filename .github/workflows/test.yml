name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      # The tests start bubblewrap from many programs. The next job runs with the restriction on.
      - if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test

  packaged:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - run: npm run package
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb "$(node scripts/build-deb.js)"
          xvfb-run node e2e/packaging/start-installed.ts /opt/coppice/coppice-window /usr/bin/coppice
      - if: runner.os == 'macOS'
        run: |
          app=$(echo "$PWD"/release/mac*/Coppice.app)
          node e2e/packaging/start-installed.ts "$app/Contents/MacOS/Coppice" "$app/Contents/Resources/bin/coppice"
