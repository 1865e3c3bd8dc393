// Installs the dependencies, the system packages, Gitea, actionlint, toolchains and the agent programs. Does nothing for what is already there.
import { ensureInstalled } from './checkout.js'
import {
  ensureActionlint,
  ensureAgents,
  ensureGitea,
  ensureSystemPackages,
  ensureToolchains,
} from './test-tools.js'

ensureInstalled()
ensureSystemPackages()
ensureAgents()
ensureActionlint()
ensureToolchains()
await ensureGitea()
