// `npm run test:live`: real models through Ollama and llama.cpp. It downloads them all, so it is not part of CI.
import { ensureBuilt, ensureInstalled, findNode, runOrExit } from './checkout.js'
import { basicPackages, ensureSystemPackages } from './test-tools.js'

ensureInstalled()
ensureSystemPackages(basicPackages)
ensureBuilt()
runOrExit('Testing with a real model', findNode(), [
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config',
  'e2e/live/vitest.config.ts',
  ...process.argv.slice(2),
])
