import { Command, Option } from 'commander'
import type { Scope } from '#shared/review.ts'
import { withHost } from '../action.ts'
import { describeChanges } from '../describe-changes.ts'
import { listInEach } from '../parts.ts'

interface ScopeOptions {
  scope?: Scope
  from?: string
  to?: string
}

const scopeOf = ({ scope, from, to }: ScopeOptions) => (to ? { from, to } : scope)

const inScope = (name: string, description: string) =>
  new Command(name)
    .description(description)
    .argument('<id>')
    .addOption(
      new Option('--scope <scope>', 'the whole session, its last turn, or what is unreviewed')
        .choices(['session', 'turn', 'unreviewed'])
        .conflicts('to'),
    )
    .option('--to <checkpoint>', 'what this checkpoint changed')
    .option('--from <checkpoint>', 'with --to, what changed between the two')
    .hook('preAction', (command) => {
      if (command.opts().from && !command.opts().to) command.error('error: --from needs --to')
    })

export const changes = inScope('changes', "list the session's changed files").action(
  withHost<ScopeOptions>(({ client, id: whole, options }) => {
    const list = async (id: string) =>
      describeChanges(
        await client.review.changes({ id, scope: scopeOf(options) }),
        options.scope !== 'turn' && !options.to,
      )
    return options.to ? list(whole) : listInEach(client, whole, list)
  }),
)

export const diff = inScope('diff', "print the session's changes as a patch").action(
  withHost<ScopeOptions>(async ({ client, id, options }) => {
    const bytes = Buffer.from(await client.review.patch({ id, scope: scopeOf(options) }), 'base64')
    const patch = bytes.toString()
    return { json: { patch }, text: patch.trimEnd(), bytes }
  }),
)
