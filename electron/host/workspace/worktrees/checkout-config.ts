// Coppice, git and the user's shell take orders from these in a checkout, so an agent's work never reaches them unreviewed.

export const CONFIG_FOLDERS = ['.vscode', '.claude', '.github/hooks', '.github/agents', '.github/copilot']

export const CONFIG_PATHS = [
  ...CONFIG_FOLDERS,
  '.mcp.json',
  '.devcontainer',
  '.devcontainer.json',
  '.husky',
  '.githooks',
  '.envrc',
  'mise.toml',
  '.mise.toml',
]

export const isCheckoutConfig = (path: string) =>
  CONFIG_PATHS.some((config) => `${path}/`.toLowerCase().startsWith(`${config}/`))
