// Prompt files and skills, which both run as slash commands.
import { basename, dirname } from 'node:path'
import { z } from 'zod'
import { asWord } from '#shared/customization.ts'
import { modelsOf } from './agents.ts'
import { hint, type Loaded, list, oneOrMore, type Source, text } from './source.ts'

export interface Prompt extends Loaded<'prompt'> {
  argumentHint?: string
  agent?: string
  models: string[]
  tools?: string[]
  body: string
}

export interface Skill extends Loaded<'skill'> {
  argumentHint?: string
  userInvocable: boolean
  modelInvocable: boolean
  /** A subagent carries it out. */
  forks: boolean
  body: string
}

const common = { name: text, description: text, 'argument-hint': hint }

/** In Claude it spares a skill its approvals, which here no file can do. */
const APPROVES = 'allowed-tools'

const notesOn = (source: Source) =>
  source.at([APPROVES]) ? [`${APPROVES} approves nothing here. The permission rules decide.`] : []

export function loadPrompt(source: Source): Prompt {
  const fields = source.fields(
    { ...common, agent: text, mode: text, model: oneOrMore, tools: list },
    [],
    [APPROVES, 'metadata'],
  )
  const agent = fields.agent ?? fields.mode
  return {
    ...source.item('prompt', asWord(fields.name || basename(source.path).replace(/(\.prompt)?\.md$/, ''))),
    description: fields.description,
    argumentHint: fields['argument-hint'],
    // Agent does what the old Edit mode did.
    agent: agent === 'edit' ? 'agent' : agent,
    models: modelsOf(fields.model),
    tools: fields.invalid.includes('tools') ? [] : fields.tools,
    notes: notesOn(source),
    body: source.document.body,
  }
}

const LONGEST_DESCRIPTION = 1024

export function loadSkill(source: Source): Skill {
  const flags = {
    'user-invocable': z.boolean(),
    'user-invokable': z.boolean(),
    'disable-model-invocation': z.boolean(),
  }
  const fields = source.fields(
    { ...common, ...flags, context: z.enum(['fork', 'inline']) },
    [],
    [APPROVES, 'license', 'compatibility', 'metadata', 'version'],
  )
  const { name, description = '' } = fields
  const folder = basename(dirname(source.path))
  const fault = !name
    ? 'The skill has no name.'
    : !/^[a-z\d-]{1,64}$/.test(name)
      ? `The name “${name}” may have only lowercase letters, digits and hyphens, at most 64.`
      : name !== folder &&
        dirname(source.path) !== source.origin.root &&
        `The name “${name}” differs from the folder's, “${folder}”.`
  if (fault)
    source.report('warning', ['name'], `${fault} Other programs skip it. Here it is /${asWord(folder)}.`)
  if (!description)
    source.report('error', ['description'], 'The skill has no description, so the model is not told of it.')
  if (description.length > LONGEST_DESCRIPTION)
    source.report('warning', ['description'], `The description is cut at ${LONGEST_DESCRIPTION} characters.`)
  return {
    ...source.item('skill', asWord(fault || !name ? folder : name)),
    description: description.slice(0, LONGEST_DESCRIPTION),
    argumentHint: fields['argument-hint'],
    userInvocable: fields['user-invocable'] ?? fields['user-invokable'] ?? true,
    modelInvocable: description !== '' && !fields['disable-model-invocation'],
    forks: fields.context === 'fork',
    notes: notesOn(source),
    body: source.document.body,
  }
}
