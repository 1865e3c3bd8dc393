import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { inFolder } from '../../../workspace/ecosystems/locations.ts'
import { inStore, linksToStore } from '../login-store.ts'
import { linksTo, type Recipe, readIfThere } from '../recipe.ts'

const ownFolder = () => join(inFolder('GEMINI_CLI_HOME', ''), '.gemini')

const SETTINGS = 'settings.json GEMINI.md .env commands extensions skills'.split(' ')

const SETTINGS_FILE = '.gemini/settings.json'
/** A Google login, its account, and a key that was typed in. */
const LOGIN = ['oauth_creds', 'google_accounts', 'gemini-credentials'].map((name) => `.gemini/${name}.json`)

// In the keychain, its entries are those that the user's own Gemini has.
const pointedAt = (folder: string) => ({
  GEMINI_CLI_HOME: folder,
  GEMINI_FORCE_FILE_STORAGE: 'true',
  GEMINI_FORCE_ENCRYPTED_FILE_STORAGE: undefined,
})

/** The user's settings, with the way of signing in that they chose for Coppice, if they have chosen one. */
function settingsFor(store: string): Record<string, string> {
  const read = (file: string) => parse(readIfThere(file) ?? '') ?? {}
  const selectedType = read(inStore(store, SETTINGS_FILE)).security?.auth?.selectedType
  if (!selectedType) return {}
  const own = read(join(ownFolder(), 'settings.json'))
  const security = { ...own.security, auth: { ...own.security?.auth, selectedType } }
  return { [SETTINGS_FILE]: JSON.stringify({ ...own, security }) }
}

export const gemini: Recipe = {
  name: 'Gemini',
  package: { name: '@google/gemini-cli', version: '0.72.0' },
  command: ['gemini', '--acp'],
  login: {
    args: [],
    variable: 'GEMINI_API_KEY',
    home: (folder) => ({
      links: {},
      // An enterprise account needs the project that this may name.
      texts: { '.gemini/.env': readIfThere(join(ownFolder(), '.env')) },
      env: pointedAt(folder),
    }),
    files: [...LOGIN, SETTINGS_FILE],
    lacking: /visit the following URL to authorize/,
  },
  hosts: ['generativelanguage', 'cloudcode-pa', 'aiplatform', 'oauth2'].map(
    (name) => `${name}.googleapis.com`,
  ),
  variables: /^(GEMINI_(API_KEY|MODEL)|GOOGLE_(API_KEY|CLOUD_PROJECT|CLOUD_LOCATION|GEMINI_\w+|GENAI_\w+))$/,
  // The user has trusted the repository, or there would be no session.
  env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  telemetryHosts: ['play.googleapis.com'],
  alsoWorksIn: (folders) => folders.map((folder) => `--include-directories=${folder}`),
  leavesToCoppice: (servers) =>
    servers.flatMap(({ name, tools }) => tools.map((tool) => `--allowed-tools=mcp_${name}_${tool}`)),
  home: (folder, _containment, store) => ({
    links: linksTo(ownFolder(), SETTINGS, '.gemini'),
    texts: settingsFor(store),
    shared: linksToStore(store, LOGIN),
    // With no login it starts a sign-in, which would not reach the store.
    env: { ...pointedAt(folder), NO_BROWSER: 'true' },
  }),
}
