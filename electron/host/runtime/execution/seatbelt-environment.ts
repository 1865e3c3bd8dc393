// On macOS many programs ask the system, and not the environment, for the home folder, the temporary folder and the
// certificates. The sandbox closes all three, so each is told in its own way.
import { join } from 'node:path'
import type { Environment } from '../../base/git/run.ts'

const CERTIFICATE_VARIABLES = [
  ...['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
  ...['CARGO_HTTP_CAINFO', 'CODEX_CA_CERTIFICATE'],
]

/** `certificates` is a file of all that the host trusts. */
export const withCertificates = (env: Environment, certificates: string, hasAgent: boolean): Environment => ({
  // It slows every start of Node, and of what runs on that only agents would have looked in the keychain.
  ...(hasAgent && { NODE_EXTRA_CA_CERTS: certificates }),
  ...Object.fromEntries(CERTIFICATE_VARIABLES.map((name) => [name, certificates])),
  ...env,
})

export function seatbeltEnvironment(env: Environment, temporary: string): Environment {
  const { HOME = '' } = env
  return {
    ...env,
    // With this, Go 1.27 and newer read SSL_CERT_FILE whatever version the project's go.mod names.
    GODEBUG: [env.GODEBUG ?? [], 'x509sslcertoverrideplatform=1'].flat().join(),
    CFFIXED_USER_HOME: HOME,
    JAVA_TOOL_OPTIONS: `"-Duser.home=${HOME}" "-Djava.io.tmpdir=${temporary}"`,
    CLAUDE_CODE_TMPDIR: temporary,
    TMUX_TMPDIR: temporary,
    // For zsh's here-documents.
    TMPPREFIX: join(temporary, 'zsh'),
    // Apple's git, make, cc and python3 all start through xcrun.
    xcrun_db: join(temporary, 'xcrun_db'),
    CLANG_MODULE_CACHE_PATH: join(temporary, 'clang-modules'),
  }
}
