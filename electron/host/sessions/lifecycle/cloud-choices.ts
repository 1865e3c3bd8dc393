// What may be picked for a cloud target: a model, and one of the repository's agents.

import { basename } from 'node:path'
import { capabilitiesOf } from '#shared/capabilities.ts'
import { cloudTargets } from '#shared/cloud.ts'
import type { AgentChoice, AgentOffer } from '#shared/target.ts'
import type { Providers } from '../../agents/models/providers.ts'
import type { Targets } from '../../agents/targets/targets.ts'
import type { Settings } from '../../base/settings/settings.ts'
import type { KnownRepository, RepositoryTable } from '../../base/store/repository-table.ts'
import type { Customizations } from '../../extensions/customizations/customizations.ts'
import { chooseLevel } from '../approvals/permissions.ts'

interface Context {
  settings: Settings
  repositories: RepositoryTable
  customizations: Customizations
  providers: Providers
}

/** As GitHub's API description lists them. It has no call that does, and takes others by their ids. */
const COPILOT_MODELS = [
  'claude-opus-4.6',
  'claude-sonnet-4.6',
  'claude-opus-4.5',
  'claude-sonnet-4.5',
  'gpt-5.4',
  'gpt-5.3-codex',
  'gpt-5.2-codex',
]

/** An agent program that the user has given the same name comes first. */
export function findCloudTarget(targets: Targets, typed = '') {
  const found = cloudTargets.find(({ id, word }) => [id, word].includes(typed.toLowerCase()))
  return found && !targets.list().some(({ id }) => id === typed) ? found : undefined
}

/** GitHub knows an agent by its file's name, and Coppice by the name in it. */
function agentsFor({ customizations }: Context, target: string, repository: KnownRepository): AgentChoice[] {
  return customizations.of(repository).items.flatMap((item) => {
    if (item.kind !== 'agent' || item.scope !== 'repository') return []
    const { name, path, description, off } = item
    if (capabilitiesOf(target).agentFiles === 'coppice') return off ? [] : { value: name, name, description }
    const isOnGitHub = path.startsWith(`${repository.path}/.github/agents/`) && item.target !== 'vscode'
    return isOnGitHub ? { value: basename(path).replace(/(\.agent)?\.md$/, ''), name, description } : []
  })
}

export async function cloudChoices(
  context: Context,
  target: string,
  repository: KnownRepository,
  { model, agent }: { model?: string; agent?: string },
): Promise<Record<string, string>> {
  // A run is on Autopilot, which an administrator may have forbidden.
  if (capabilitiesOf(target).workflow) chooseLevel(context.settings.layers(repository), 'autopilot')
  if (capabilitiesOf(target).agentFiles === 'coppice' && agent)
    context.customizations.of(repository).agent(agent)
  const known = agentsFor(context, target, repository).find(
    ({ name }) => name.toLowerCase() === agent?.toLowerCase(),
  )
  return {
    model: capabilitiesOf(target).providerModels
      ? await context.providers.choose(model || undefined)
      : (model ?? ''),
    // One that is not in the checkout may be the organization's.
    agent: known?.value ?? agent ?? '',
  }
}

export async function cloudOffer(
  context: Context,
  target: string,
  repositoryId?: string,
): Promise<AgentOffer> {
  const { providers, repositories, settings } = context
  const named = (value: string) => ({ value, name: value })
  const usual = capabilitiesOf(target).providerModels ? (settings.get('coppice.defaultModel') ?? '') : ''
  const ofProvider = async ({ name }: { name: string }) =>
    (await providers.models(name).catch(() => [])).map((id) => `${name}/${id}`)
  const models = !capabilitiesOf(target).providerModels
    ? [{ value: '', name: 'Auto' }, ...COPILOT_MODELS.map(named)]
    : [...new Set([usual, ...(await Promise.all(providers.list().map(ofProvider))).flat()])]
        .filter(Boolean)
        .map(named)
  const agents = repositoryId ? agentsFor(context, target, repositories.get(repositoryId)) : []
  const options = [
    { id: 'model', name: 'Model', value: usual, choices: models },
    {
      id: 'agent',
      name: 'Agent',
      value: '',
      choices: agents[0] ? [{ value: '', name: 'Default agent' }, ...agents] : [],
    },
  ]
  return { options: options.filter(({ choices }) => choices[0]), commands: [] }
}
