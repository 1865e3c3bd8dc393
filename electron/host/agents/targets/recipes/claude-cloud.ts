// Claude on Bedrock or Vertex. A cloud login opens far more than a model, and every command could read it, so it is passed only if the user says so.
import { CoppiceError } from '#shared/problem.ts'
import type { Recipe } from '../recipe.ts'

const isOn = (value = '') => /^(1|true)$/i.test(value)

const lacks = (what: string) =>
  new CoppiceError('agent-cloud-login', `${what} Every command of the session can then use that login.`)

export const cloudHosts: Recipe['cloudHosts'] = (variable, readable) => {
  if (isOn(variable('CLAUDE_CODE_USE_BEDROCK'))) {
    const region = variable('AWS_REGION') ?? variable('AWS_DEFAULT_REGION') ?? 'us-east-1'
    const hasLogin = ['AWS_BEARER_TOKEN_BEDROCK', 'AWS_ACCESS_KEY_ID', 'CLAUDE_CODE_SKIP_BEDROCK_AUTH'].some(
      variable,
    )
    if (!hasLogin && !readable.some((path) => path.includes('/.aws')))
      throw lacks(
        'Claude is set to use Bedrock, but its sandbox has no AWS login. Set AWS_BEARER_TOKEN_BEDROCK to a Bedrock API key. Or add "~/.aws" to "readable", or your AWS variables to "variables", of claude in coppice.targets.',
      )
    return ['bedrock-runtime', 'bedrock', 'sts', 'portal.sso', 'oidc']
      .slice(0, hasLogin ? 2 : undefined)
      .map((service) => `${service}.${region}.amazonaws.com`)
  }
  if (!isOn(variable('CLAUDE_CODE_USE_VERTEX'))) return []
  const file = variable('GOOGLE_APPLICATION_CREDENTIALS')
  if (
    !variable('CLAUDE_CODE_SKIP_VERTEX_AUTH') &&
    !readable.some((path) => path.includes('/gcloud') || file?.startsWith(path))
  )
    throw lacks(
      `Claude is set to use Vertex, but its sandbox has no Google login. Add "${file ?? '~/.config/gcloud/application_default_credentials.json'}" to "readable" of claude in coppice.targets.`,
    )
  return [
    'aiplatform.googleapis.com',
    `${variable('CLOUD_ML_REGION') ?? 'us-east5'}-aiplatform.googleapis.com`,
    'oauth2.googleapis.com',
  ]
}
