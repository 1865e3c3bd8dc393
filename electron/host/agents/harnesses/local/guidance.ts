// What the customization files add to an agent's prompt.

import { join } from 'node:path'
import type { Reference } from '#shared/attachments.ts'
import { messageOf } from '#shared/problem.ts'
import { shorten } from '#shared/words.ts'
import {
  filesNamedIn,
  instructionsWithFiles,
  isMissing,
  type Reader,
  readFirst,
  withToolNames,
} from '../../../extensions/customizations/bodies.ts'
import { appliesAlways, nestedAgentsFiles } from '../../../extensions/customizations/instructions.ts'
import { foldersDownTo, STANDING, shortPath } from '../../../extensions/customizations/locations.ts'
import { openSkill } from '../../../extensions/customizations/skills.ts'
import { readInstructions } from '../../tools/read-instructions.ts'
import { runSubagent } from '../../tools/run-subagent.ts'
import { skillTool } from '../../tools/skill.ts'
import type { Outlook } from '../harness.ts'
import { blockOf } from '../notes.ts'
import type { Background } from '../user-memory.ts'
import { isOnDemand, type Toolbox } from './toolbox.ts'

const LONGEST_DESCRIPTION = 1024

/** The checkout's, so that an edit there counts at once. One that only the session's branch has counts too. */
async function standingFiles(turn: Outlook, reader: Reader): Promise<Reference[]> {
  const { catalog, rules } = reader
  const { path: worktree, repository } = turn.workspace.worktree
  const links = rules.settings.get('chat.includeReferencedInstructions')
  const references: Reference[] = []
  const names = Object.entries(STANDING).flatMap(([name, key]) =>
    !name.startsWith('~') && rules.settings.get(key) ? name : [],
  )
  for (const label of ['.', ...foldersDownTo(turn.workspace.folder)].flatMap((folder) =>
    names.map((name) => join(folder, name)),
  )) {
    try {
      const text = await readFirst(rules, [repository.path, worktree], label)
      const file = { path: join(repository.path, label), root: repository.path, scope: 'repository' } as const
      references.push(
        { label, text: withToolNames(text, reader), binding: true },
        ...(await filesNamedIn(text, file, rules, links)),
      )
    } catch (error) {
      if (!isMissing(error)) references.push({ label, text: messageOf(error), failed: true })
    }
  }
  for (const { worktree: part } of turn.parts)
    for (const name of names) {
      const label = join(part.path, name)
      const text = await readFirst(rules, [part.repository.path], name).catch(() => '')
      references.push({ label, text, binding: true })
    }
  const applying = rules.settings.get('chat.includeApplyingInstructions')
  for (const item of catalog.all('instructions'))
    if (item.standing ? item.scope === 'user' : applying && appliesAlways(item))
      references.push(...(await instructionsWithFiles(item, reader)))
  // One is often a link to another.
  return references.filter(
    ({ text, failed }, index) =>
      failed || (text && references.findIndex((other) => other.text === text) === index),
  )
}

const listing = (lead: string, lines: string[]) =>
  lines[0] &&
  [lead, ...lines.map((line) => `- ${shorten(line.replace(/\s+/g, ' '), LONGEST_DESCRIPTION + 200)}`)].join(
    '\n',
  )

/** The instructions that always hold, what else there is to load, and last the agent's own. */
export async function guidanceFor(turn: Outlook, toolbox: Toolbox): Promise<Background> {
  const { catalog, agent, tools } = toolbox
  const rules = turn.rules()
  const reader = { catalog, rules, tools }
  const files = await standingFiles(turn, reader)
  const own = agent
    ? await filesNamedIn(
        agent.instructions,
        agent,
        rules,
        rules.settings.get('chat.includeReferencedInstructions'),
      )
    : []
  for (const skill of catalog.all('skill').filter(({ name }) => agent?.skills?.includes(name)))
    own.push({ label: `/${skill.name}`, text: await openSkill(skill, '', reader), binding: true })
  const nested = rules.settings.get('chat.useNestedAgentsMdFiles')
    ? await nestedAgentsFiles(turn.workspace.worktree.git)
    : []
  const custom = toolbox.subagents.filter(({ scope }) => scope !== 'built-in' || agent?.agents)
  const given = (references: Reference[]) => references.filter(({ failed }) => !failed).map(blockOf)
  const parts = [
    given(files)[0] &&
      [
        'The repository and the user give these instructions. Follow them where the user does not say otherwise.',
        ...given(files),
      ].join('\n'),
    listing('Before you work in one of these folders, read its instructions:', nested),
    tools.includes(readInstructions) &&
      listing(
        `There are more instructions. Before you create or change a file that one applies to, or when it bears on the task, get it with ${readInstructions.name} unless you have it:`,
        catalog
          .all('instructions')
          .filter(isOnDemand)
          .map((one) =>
            [shortPath(one), one.applyTo[0] && `(applies to ${one.applyTo.join(', ')})`, one.description]
              .filter(Boolean)
              .join(' '),
          ),
      ),
    tools.includes(skillTool) &&
      listing(
        `These skills can be loaded with the ${skillTool.name} tool:`,
        catalog
          .all('skill')
          .flatMap(({ name, description, modelInvocable }) =>
            modelInvocable ? `${name}: ${description}` : [],
          ),
      ),
    tools.includes(runSubagent) &&
      listing(
        `These agents can be given a task with ${runSubagent.name}, by agentName:`,
        custom.map(({ name, description }) => `${name}: ${description}`),
      ),
    agent && withToolNames(agent.instructions, reader),
    ...given(own),
  ]
  return {
    text: parts.filter(Boolean).join('\n\n'),
    references: [...files, ...own].map(({ label, text, failed }) =>
      failed ? { label, text, failed } : { label },
    ),
  }
}
