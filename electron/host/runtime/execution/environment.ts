import type { Environment } from '../../base/git/run.ts'
import type { Settings } from '../../base/settings/settings.ts'
import { toolVariables } from '../../workspace/ecosystems/user-settings.ts'

// Listed by what is let through, because no pattern can recognise every secret.
const EVERYWHERE = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|DEVELOPER_DIR|SDKROOT)$/,
  /^(JAVA|ANDROID|CARGO|RUSTUP|VOLTA|PNPM|GEM|MAVEN)_HOME$/,
  /^(PYENV|RBENV|DOTNET)_ROOT$/,
  /^(NVM|FNM|ASDF|ASDF_DATA|MISE_DATA|SDKMAN)_DIR$/,
  /^((ASDF|MISE)_\w+_VERSION|RBENV_VERSION|CONDA_PREFIX|XDG_(CONFIG|DATA)_HOME)$/,
  /^(GOROOT|GOPATH|GEM_PATH|BUN_INSTALL|PYENV_VERSION|RUSTUP_TOOLCHAIN|PKG_CONFIG_PATH)$/,
  /^(SSL_CERT_FILE|SSL_CERT_DIR|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE|CURL_CA_BUNDLE|GIT_SSL_CAINFO|PIP_CERT)$/,
]

const OUTSIDE_ONLY = [
  /^(TMPDIR|SSH_AUTH_SOCK|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DOCKER_HOST|XDG_\w+)$/,
  /^(https?|all|no)_proxy$/i,
]

// Commands have a terminal, but usually nobody is looking at it.
export const UNATTENDED = {
  MANPAGER: 'cat',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  // Or a plain `npm test` would ask to reach the registry.
  npm_config_update_notifier: 'false',
}

/** Those that Coppice itself signs in with. No command gets them. */
export function ownSecrets(settings: Settings): (string | undefined)[] {
  return [
    ...Object.values(settings.get('coppice.providers')).map(({ apiKeyEnv }) => apiKeyEnv),
    ...Object.values(settings.get('coppice.forges')).map(({ tokenEnv }) => tokenEnv),
  ]
}

/** `named` are passed on beside those that set up toolchains. */
export function commandEnvironment(
  settings: Settings,
  place: 'sandbox' | 'outside',
  from: Environment = process.env,
  named: string[] = [],
): Environment {
  const patterns = place === 'sandbox' ? EVERYWHERE : [...EVERYWHERE, ...OUTSIDE_ONLY]
  const wanted = Object.entries(from).filter(
    ([name]) => named.includes(name) || patterns.some((pattern) => pattern.test(name)),
  )
  const secrets = ownSecrets(settings)
  const inherited = [...Object.entries(toolVariables(from)), ...wanted].filter(
    ([name]) => !secrets.includes(name),
  )
  return { ...Object.fromEntries(inherited), ...UNATTENDED }
}
