// Installs what the tests run against. It does nothing for what is already there.
import { ensureInstalled } from './checkout.js'
import {
  basicPackages,
  ensureActionlint,
  ensureAgents,
  ensureBrowser,
  ensureGitea,
  ensureGlab,
  ensureSystemPackages,
  ensureToolchains,
  morePackages,
} from './test-tools.js'

export async function installForQuickTests() {
  ensureInstalled()
  ensureSystemPackages(basicPackages)
  ensureBrowser()
  await ensureGitea()
}

export async function installForEveryTest() {
  await installForQuickTests()
  ensureSystemPackages(morePackages)
  ensureAgents()
  ensureActionlint()
  ensureGlab()
  ensureToolchains()
}
