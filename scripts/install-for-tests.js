// Installs the dependencies, the system packages and Gitea. Does nothing for what is already there.
import { ensureInstalled } from './checkout.js'
import { ensureGitea, ensureSystemPackages } from './test-tools.js'

ensureInstalled()
ensureSystemPackages()
await ensureGitea()
