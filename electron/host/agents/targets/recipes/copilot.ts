import { join } from 'node:path'
import { inFolder } from '../../../workspace/ecosystems/locations.ts'
import { linksToStore } from '../login-store.ts'
import { linksTo, type Recipe } from '../recipe.ts'

const ownFolder = () => inFolder('COPILOT_HOME', '.copilot')

const SETTINGS = 'settings.json mcp-config.json copilot-instructions.md agents skills hooks'.split(' ')

const LOGIN = 'config.json'

// In the keychain, its entry for an account is the one that the user's own Copilot has.
const pointedAt = (folder: string) => ({
  COPILOT_HOME: folder,
  COPILOT_PKG_CACHE_HOME: join(folder, 'cache'),
  COPILOT_DISABLE_KEYTAR: '1',
})

export const copilot: Recipe = {
  name: 'Copilot',
  package: { name: '@github/copilot', version: '1.0.102' },
  command: ['copilot', '--acp', '--no-auto-update'],
  login: {
    args: ['login'],
    variable: 'COPILOT_GITHUB_TOKEN',
    home: (folder) => ({
      links: {},
      texts: { 'settings.json': JSON.stringify({ storeTokenPlaintext: true }) },
      env: {
        ...pointedAt(folder),
        COPILOT_AUTO_UPDATE: 'false',
        GH_TOKEN: undefined,
        GITHUB_TOKEN: undefined,
      },
    }),
    files: [LOGIN],
  },
  hosts: ['*.githubcopilot.com', 'api.github.com'],
  // Not GH_TOKEN or GITHUB_TOKEN, which it would also take: those can usually push.
  variables: /^COPILOT_(GITHUB_TOKEN|GH_HOST|MODEL|OFFLINE|PROVIDER_\w+)$/,
  home: (folder, _containment, store) => ({
    links: linksTo(ownFolder(), SETTINGS),
    shared: linksToStore(store, [LOGIN]),
    env: pointedAt(folder),
  }),
  history: () => linksTo(ownFolder(), ['session-state']),
  leavesToCoppice: (servers) => servers.map(({ name }) => `--allow-tool=${name}`),
  stopsWhenDenied: true,
  reportsInText: true,
  totalsUsage: true,
}
