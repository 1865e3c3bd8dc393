#!/usr/bin/env node
// The installed `coppice` command. It runs on Node 20, so it imports only Node.
//
// A copy from a git URL has no dist/, and builds it here on first use. It cannot be built at install: given a
// script named build, prepare, prepack or any kind of install, npm runs a second global install over the first.
import { accessSync, constants, existsSync } from 'node:fs'
import { join } from 'node:path'
import { fail, findNode, isNodeNewEnough, npmOrExit, root, runCli, runOrExit } from './checkout.js'

// The page is the last part to be built.
if (!existsSync(join(root, 'dist/renderer/index.html'))) {
  try {
    accessSync(root, constants.W_OK)
  } catch {
    fail(`Coppice has to be built once, in ${root}. Run \`coppice --version\` as that folder's owner.`)
  }
  const inPlace = ['--no-save', '--global=false']
  npmOrExit('Fetching what builds Coppice, once', ['install', '--include=dev', ...inPlace])
  runOrExit('Building', findNode(), ['scripts/build.js'])
  npmOrExit('Tidying up', ['prune', '--omit=dev', ...inPlace])
}

if (isNodeNewEnough) await import('../dist/node/cli.js')
else runCli()
