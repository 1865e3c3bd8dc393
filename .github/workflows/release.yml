# A tag that matches package.json's version makes a draft release, with an unsigned app for each platform.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    # Each is built on its own platform, where npm installs that platform's native modules.
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - run: npm run bundle
      - run: npx electron-builder
      - if: runner.os == 'Linux'
        run: node scripts/build-deb.js
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: |
            release/*.tar.gz
            release/*.dmg
            release/*.deb
          if-no-files-found: error

  draft:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*
