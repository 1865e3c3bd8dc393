import { join } from 'node:path'
import type { Environment } from '../git/run.ts'
import type { Settings } from '../settings/settings.ts'

/** The toolchains' folders that the environment names, which may be anywhere under the home folder. */
export function namedToolchains(): string[] {
  const { env } = process
  const under = (name: string, part: string) => env[name] && join(env[name], part)
  return [
    ...['JAVA_HOME', 'ANDROID_HOME', 'RUSTUP_HOME', 'PYENV_ROOT', 'RBENV_ROOT', 'GOROOT'].map(
      (name) => env[name],
    ),
    ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE'].map(
      (name) => env[name],
    ),
    ...['versions', 'alias', 'nvm.sh', 'nvm-exec'].map((part) => under('NVM_DIR', part)),
  ].flatMap((path) => path || [])
}

// Listed by what is let through, because no pattern can recognise every secret.
const EVERYWHERE = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|DEVELOPER_DIR|SDKROOT)$/,
  /^(JAVA|ANDROID|CARGO|RUSTUP|VOLTA|PNPM|GEM|MAVEN)_HOME$/,
  /^(PYENV|RBENV|DOTNET)_ROOT$/,
  /^(NVM|ASDF|ASDF_DATA|MISE_DATA|SDKMAN)_DIR$/,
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

export function commandEnvironment(settings: Settings, place: 'sandbox' | 'outside'): Environment {
  const patterns = place === 'sandbox' ? EVERYWHERE : [...EVERYWHERE, ...OUTSIDE_ONLY]
  const secretNames = new Set([
    ...Object.values(settings.get('coppice.providers')).map(({ apiKeyEnv }) => apiKeyEnv),
    ...Object.values(settings.get('coppice.forges')).map(({ tokenEnv }) => tokenEnv),
  ])
  const inherited = Object.entries(process.env).filter(
    ([name]) => !secretNames.has(name) && patterns.some((pattern) => pattern.test(name)),
  )
  return { ...Object.fromEntries(inherited), ...UNATTENDED }
}
