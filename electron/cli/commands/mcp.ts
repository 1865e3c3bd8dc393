import { Argument, Command } from 'commander'
import type { HostClient } from '#shared/client.ts'
import {
  type ListedServer,
  type ServerAction,
  type ServerAddress,
  serverActions,
} from '#shared/contract/customizations.ts'
import { CoppiceError } from '#shared/problem.ts'
import { describeRequest } from '#shared/wording.ts'
import { count } from '#shared/words.ts'
import { jsonObject, withHost } from '../action.ts'
import { describeForm } from '../describe.ts'
import { first } from '../first.ts'
import { failing, indent, inert, table } from '../output.ts'
import { inRepository, type RepositoryOptions, repositoryOf } from '../repository.ts'

interface Options extends RepositoryOptions {
  args?: Record<string, unknown>
  answers?: Record<string, unknown>
}

const describe = (servers: ListedServer[]) =>
  table(
    servers.map(({ name, state, offer, problem }) => [
      name,
      state,
      offer ? count(offer.tools.length, 'tool') : '',
      problem?.message ?? '',
    ]),
  ) || 'There are no MCP servers.'

/** Never resolves. It answers a form with `answers`, prints the address of a sign-in, and fails at any other question. */
async function attend(
  client: HostClient,
  { repositoryId, name }: ServerAddress,
  answers?: Options['answers'],
): Promise<never> {
  const seen = new Set<string>()
  for await (const servers of await client.mcp.watch({ repositoryId })) {
    const { question } = servers.find((one) => one.name === name) ?? {}
    if (!question || seen.has(question.id)) continue
    seen.add(question.id)
    const { request, reason, id: questionId } = question
    if (request.kind === 'form' && request.signIn) process.stderr.write(inert(`Sign in at ${request.url}\n`))
    else if (request.kind === 'form' && answers)
      await client.mcp.answer({ questionId, allow: true, input: answers })
    else if (request.kind === 'form')
      throw new CoppiceError('mcp-asks', `${describeForm(request)}\nGive the answers with --answers JSON.`)
    else
      throw new CoppiceError(
        'mcp-untrusted',
        `${name} is not trusted yet:\n${indent(describeRequest(request).subject)}\n${reason} Trust it with \`coppice mcp trust ${name}\`.`,
      )
  }
  return new Promise(() => {})
}

export const mcp = inRepository(new Command('mcp'))
  .description('list the MCP servers, act on one, read its log, or call one of its tools')
  .addArgument(new Argument('[action]').choices([...serverActions, 'log', 'call']))
  .argument('[server]')
  .argument('[tool]')
  .option('--args <json>', 'the arguments of the call', jsonObject)
  .option('--answers <json>', 'the answers to a form that the server brings up', jsonObject)
  .action(
    withHost<Options>(async ({ client, args: [action, name = '', tool = ''], options }) => {
      const address = { repositoryId: await repositoryOf(client, options), name }
      if (!action) {
        const json = (await first(await client.mcp.watch(address))) ?? []
        return { json, text: describe(json) }
      }
      if (action === 'log') {
        const json = (await client.mcp.log(address)).sort((a, b) => a.at - b.at)
        return {
          json,
          text: json
            .map(({ kind, text }) => `${{ output: ' ', sent: '>', received: '<' }[kind]} ${text}`)
            .join('\n'),
        }
      }
      const attended = <Result>(work: Promise<Result>) =>
        ['call', 'start', 'restart'].includes(action)
          ? Promise.race([work, attend(client, address, options.answers)])
          : work
      if (action === 'call') {
        const json = await attended(client.mcp.call({ ...address, tool, input: options.args ?? {} }))
        const outcome = { json, text: json.text }
        return json.ok
          ? outcome
          : failing(outcome, { code: 'mcp-call-failed', message: json.text || `${tool} failed.` })
      }
      const json = await attended(client.mcp.act({ ...address, action: action as ServerAction }))
      return { json, text: describe([json]) }
    }),
  )
