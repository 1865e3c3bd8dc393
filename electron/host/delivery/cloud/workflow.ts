import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { parseDocument, Scalar } from 'yaml'
import type { WorkflowOffer } from '#shared/cloud.ts'
import { CoppiceError } from '#shared/problem.ts'
import type { Provider } from '#shared/providers.ts'
import template from './workflow.yml?raw'

export const WORKFLOW_NAME = 'coppice.yml'
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_NAME}`

const secretOf = ({ name, key }: Provider) =>
  key.from === 'nowhere' ? undefined : `COPPICE_${name.toUpperCase().replace(/\W/g, '_')}_KEY`

/** The providers are written into the file, so that no input can say where a key is sent. */
export function offerWorkflow(repository: { path: string }, providers: Provider[]): WorkflowOffer {
  const document = parseDocument(template)
  const steps: { name?: string }[] = document.toJS().jobs.agent.steps
  const setVariable = (step: string, name: string, value: unknown) =>
    document.setIn(
      ['jobs', 'agent', 'steps', steps.findIndex((one) => one.name === step), 'env', name],
      value,
    )
  const described = providers.map((one) => [
    one.name,
    { kind: one.kind, baseUrl: one.baseUrl, apiKeyEnv: secretOf(one) },
  ])
  // GitHub would evaluate an expression in an address.
  const settings = new Scalar(
    JSON.stringify({ 'coppice.providers': Object.fromEntries(described) }, null, 2).replaceAll(
      '$',
      '\\u0024',
    ),
  )
  settings.type = 'BLOCK_LITERAL'
  setVariable('Install Coppice', 'SETTINGS', settings)
  const secrets = providers.flatMap((provider) => secretOf(provider) ?? [])
  for (const secret of secrets) setVariable('Run the task', secret, `\${{ secrets.${secret} }}`)
  const present = existsSync(join(repository.path, WORKFLOW_PATH))
  return { path: WORKFLOW_PATH, text: document.toString({ lineWidth: 0 }), secrets, present }
}

export async function addWorkflow(
  repository: { path: string },
  providers: Provider[],
): Promise<WorkflowOffer> {
  const offer = offerWorkflow(repository, providers)
  const file = join(repository.path, WORKFLOW_PATH)
  if (offer.present)
    throw new CoppiceError('file-exists', `${file} is there already. Delete it to have a new one written.`)
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, offer.text, { flag: 'wx' })
  return { ...offer, present: true }
}
