import { Command } from 'commander'
import { withHost } from '../action.ts'
import { describeSession } from '../describe.ts'
import { table } from '../output.ts'

export const search = new Command('search')
  .description('find the sessions that have these words in their title or transcript')
  .argument('<words...>')
  .action(
    withHost(async ({ client, args, options: { on } }) => {
      const hits = await client.sessions.search({ query: args.join(' ') })
      const there = on ? (await client.sessions.list()).filter(({ machine }) => machine === on) : hits
      const json = hits.filter((hit) => there.some(({ id }) => id === hit.id))
      return {
        json,
        text:
          table(json.map(({ id, status, title, excerpt }) => [id, status, title, excerpt])) ||
          'Nothing was found.',
      }
    }),
  )

export const rename = new Command('rename')
  .description('give a session another title, or its branch another name')
  .argument('<id>')
  .argument('[title]')
  .option('--branch <name>', 'until it has been pushed')
  .action(
    withHost<{ branch?: string }>(async ({ client, id, args: [, title], options: { branch } }) => {
      const renamed = branch === undefined ? undefined : await client.sessions.renameBranch({ id, branch })
      return describeSession(
        renamed && title === undefined ? renamed : await client.sessions.rename({ id, title: title ?? '' }),
      )
    }),
  )

const pinning = (name: string, description: string, pinned: boolean) =>
  new Command(name)
    .description(description)
    .argument('<id>')
    .action(withHost(async ({ client, id }) => describeSession(await client.sessions.pin({ id, pinned }))))

export const pin = pinning('pin', 'keep a session at the top of its lists', true)
export const unpin = pinning('unpin', 'put it back in its place', false)

export const exportSession = new Command('export')
  .description("print a session's conversation as Markdown, or with --json, as JSON")
  .argument('<id>')
  .action(
    withHost(async ({ client, id, json }) => {
      const text = await client.sessions.export({ id, format: json ? 'json' : 'markdown' })
      return { json: json && JSON.parse(text), text: text.trimEnd() }
    }),
  )
