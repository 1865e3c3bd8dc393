// Installs the dependencies, the system packages, Gitea and the agent programs. Does nothing for what is already there.
import { ensureInstalled } from './checkout.js'
import { ensureAgents, ensureGitea, ensureSystemPackages } from './test-tools.js'

ensureInstalled()
ensureSystemPackages()
ensureAgents()
await ensureGitea()
