import type { ListedServer, ServerAddress } from '#shared/contract/customizations.ts'
import { CoppiceError } from '#shared/problem.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { addServer } from '../../extensions/customizations/editing.ts'
import type { ServerDefinition } from '../../extensions/customizations/servers.ts'
import { fromCall } from '../../extensions/mcp/content.ts'
import { searchRegistry } from '../../extensions/mcp/registry.ts'
import { requireTrust } from '../../workspace/worktrees/repositories.ts'
import { type ApiContext, api, checkoutOf } from './implementer.ts'
import { wakeups } from './wakeups.ts'

const serversIn = ({ customizations, repositories }: ApiContext, repositoryId: string) =>
  customizations.of(repositories.get(repositoryId)).all('mcp-server')

function find(
  context: ApiContext,
  { repositoryId, name, path }: ServerAddress,
  signal?: AbortSignal,
  quiet = false,
) {
  const checkout = context.repositories.get(repositoryId)
  // Even the user's own server runs in the checkout, and may run what it finds there.
  requireTrust(checkout)
  const all = serversIn(context, repositoryId)
  const server = all.find((one) => one.name === name && (path ?? one.path) === one.path)
  if (server) return { server, use: context.byHand.use(server, checkout, signal, quiet) }
  throw new CoppiceError(
    'mcp-not-found',
    `There is no MCP server named “${name}”. The servers are: ${all.map((one) => one.name).join(', ') || 'none'}.`,
  )
}

const describe = ({ mcp, byHand }: ApiContext, server: ServerDefinition): ListedServer => ({
  ...mcp.status(server),
  path: server.path,
  question: byHand.questionOf(server),
})

export const mcp = {
  watch: api.mcp.watch.handler(async function* ({ context, input, signal }) {
    for await (const _ of wakeups([context.mcp, context.rules], 'changed', signal)) {
      const servers = serversIn(context, input.repositoryId)
      void context.mcp.keepOnly(context.repositories.get(input.repositoryId).path, servers)
      yield servers.map((server) => describe(context, server))
    }
  }),
  running: api.mcp.running.handler(async function* ({ context, signal }) {
    for await (const _ of wakeups([context.mcp], 'changed', signal)) yield context.mcp.running
  }),
  act: api.mcp.act.handler(async ({ context, input: { action, ...address }, signal }) => {
    const { server, use } = find(context, address, signal)
    const { mcp: servers } = context
    await {
      start: () => servers.start(server, use),
      stop: () => servers.stop(server),
      restart: () => servers.stop(server).then(() => servers.start(server, use)),
      reset: () => servers.resetOffer(server),
      forget: () => servers.forget(server),
      enable: () => servers.setEnabled(server, true),
      disable: () => servers.setEnabled(server, false),
      trust: () => servers.trust(server),
    }[action]()
    return describe(context, server)
  }),
  answer: api.mcp.answer.handler(({ context, input }) =>
    context.byHand.answer(input.questionId, input.allow, input.input),
  ),
  call: api.mcp.call.handler(async ({ context, input, signal }) => {
    const { server, use } = find(context, input, signal)
    const result = await context.mcp.request(
      server,
      use,
      (client, options) => client.callTool({ name: input.tool, arguments: input.input }, options),
      () => {},
    )
    const { text, images } = fromCall(result)
    return { ok: !result.isError, text: maskSecrets(text), images }
  }),
  log: api.mcp.log.handler(({ context, input }) => context.mcp.logOf(find(context, input).server).lines),
  complete: api.mcp.complete.handler(
    async ({ context, input: { ref, argument: name, values, ...address }, signal }) => {
      const { server, use } = find(context, address, signal, true)
      const params = { ref, argument: { name, value: values[name] ?? '' }, context: { arguments: values } }
      return context.mcp
        .request(server, use, (client, options) => client.complete(params, options))
        .then(
          ({ completion }) => completion.values,
          () => [],
        )
    },
  ),
  search: api.mcp.search.handler(({ context, input }) =>
    searchRegistry(context.settings.get('chat.mcp.gallery.serviceUrl'), input.query.trim()),
  ),
  add: api.mcp.add.handler(({ context, input }) => {
    const path = addServer(
      input.name,
      input.server,
      input.inputs,
      context.layout,
      checkoutOf(context, input)?.path,
    )
    context.rules.emit('changed')
    return path
  }),
}
