// Bedrock and Vertex take the login that the machine's own cloud tools use.
import { CoppiceError, messageOf } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import { rememberSecret } from '../../base/secrets/mask.ts'

/** Either library looks for a cloud machine's metadata service when it finds no login, which is slow to fail elsewhere. */
const PATIENCE_MS = 20_000

async function signedIn<Login>({ name }: Provider, how: string, finding: Promise<Login>): Promise<Login> {
  const timeout = AbortSignal.timeout(PATIENCE_MS)
  const late = new Promise<never>((_, reject) =>
    timeout.addEventListener('abort', () => reject(timeout.reason)),
  )
  return Promise.race([finding, late]).catch((error) => {
    throw new CoppiceError(
      'model-key-missing',
      `${name} has no login that works. ${how}, then retry.`,
      messageOf(error),
    )
  })
}

let awsChain:
  | (() => Promise<{ accessKeyId: string; secretAccessKey: string; sessionToken?: string }>)
  | undefined

export async function awsCredentials(provider: Provider) {
  // The chain keeps its credentials until they expire.
  awsChain ??= (await import('@aws-sdk/credential-provider-node')).defaultProvider({ ignoreCache: true })
  const login = await signedIn(
    provider,
    'Run `aws sso login` or `aws configure`, or connect it with a Bedrock API key',
    awsChain(),
  )
  for (const secret of [login.secretAccessKey, login.sessionToken]) if (secret) rememberSecret(secret)
  return login
}

let google: import('google-auth-library').GoogleAuth | undefined

export async function googleLogin(provider: Provider) {
  const { GoogleAuth } = await import('google-auth-library')
  google ??= new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform' })
  const auth = google
  const find = async () => {
    const token = rememberSecret((await auth.getAccessToken()) ?? '')
    return { token, client: await auth.getClient(), project: provider.project ?? (await auth.getProjectId()) }
  }
  return signedIn(
    provider,
    'Run `gcloud auth application-default login`, and give the project',
    find(),
  ).catch((error) => {
    // So that the next try reads a new login.
    google = undefined
    throw error
  })
}
