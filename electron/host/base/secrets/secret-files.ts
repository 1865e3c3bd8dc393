import picomatch from 'picomatch'

const matches = picomatch(
  [
    '**/.env*',
    '**/*.{env,pem,key,p12,tfvars,tfstate}',
    '**/{id_rsa,id_ecdsa,id_ed25519,.netrc,.npmrc,.pypirc,.pgpass,.git-credentials}',
    '**/{credentials,secrets}{,.json,.yml,.yaml,.toml}',
  ],
  { dot: true, nocase: true },
)

/** Told by the name. Such a file is kept out of requests that nobody asked for: embeddings and suggestions. */
export const holdsSecrets = (path: string) => matches(path)

/** Without the examples and the tool settings that projects commit. */
export const isKeyFile = (path: string) =>
  matches(path) && !/\.(example|sample|template|dist|defaults|npmrc|envrc)(\.\w+)?$/i.test(path)
