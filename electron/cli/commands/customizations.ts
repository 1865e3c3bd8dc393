import { Command } from 'commander'
import { type Customized, describeProvenance } from '#shared/customization.ts'
import { CoppiceError } from '#shared/problem.ts'
import { count } from '#shared/words.ts'
import { withHost } from '../action.ts'
import { exitStatus, indent, table } from '../output.ts'
import { inRepository, pathOn, type RepositoryOptions, repositoryOf } from '../repository.ts'

function describe({ items, diagnostics }: Pick<Customized, 'items' | 'diagnostics'>): string {
  const rows = items.map((item) => [
    item.kind,
    item.name,
    describeProvenance(item),
    `${item.path}:${item.line}${item.off ? `  (${item.off})` : ''}`,
  ])
  const faults = diagnostics.map(
    ({ path, line, severity, message }) => `${path}:${line}: ${severity}: ${message}`,
  )
  return [table(rows) || 'No customizations were found.', faults.join('\n')].filter(Boolean).join('\n\n')
}

export const customizations = inRepository(new Command('customizations'))
  .description(
    'list the agents, instructions, prompts, skills, hooks, tool sets and MCP servers, and what is wrong with them',
  )
  .action(
    withHost<RepositoryOptions>(async ({ client, options }) => {
      const { items, diagnostics, plugins } = await client.customizations.list({
        repositoryId: await repositoryOf(client, options),
      })
      const json = { items: items.filter(({ scope }) => scope !== 'built-in'), diagnostics, plugins }
      return { json, text: describe(json) }
    }),
  )

export const addPlugin = new Command('add-plugin')
  .description('show what a plugin holds and would run, and with --yes, install or update it')
  .argument('<source>', 'a folder, or a git URL that may end in #FOLDER')
  .option('--yes', 'install it')
  .action(
    withHost<{ yes?: boolean }>(async ({ client, args: [given = ''], options }) => {
      const found = await client.plugins.inspect({
        source: /^(\w+:\/\/|[\w.-]+@[\w.-]+:)/.test(given) ? given : pathOn(options.on, given),
      })
      if ('choices' in found)
        throw new CoppiceError(
          'not-a-plugin',
          `${given} holds ${count(found.choices.length, 'plugin')}. Name the one to install:\n${indent(found.choices.map(({ source }) => source).join('\n'))}`,
        )
      const { ticket, ...preview } = found
      if (options.yes) await client.plugins.install({ ticket })
      const runs = preview.runs.map(({ what, how }) => `${what}:\n${indent(how)}`)
      const ending = options.yes
        ? `Installed ${preview.plugin.name}.`
        : 'Nothing is installed yet. To install it, add --yes.'
      return {
        json: { ...preview, installed: options.yes === true },
        text: [describe(preview), ...runs, ending].join('\n\n'),
        status: options.yes ? exitStatus.ok : exitStatus.waiting,
      }
    }),
  )

export const removePlugin = new Command('remove-plugin')
  .description('remove a plugin')
  .argument('<name>')
  .action(
    withHost(async ({ client, id: name }) => {
      await client.plugins.remove({ name })
      return { json: { name }, text: `Removed ${name}.` }
    }),
  )
