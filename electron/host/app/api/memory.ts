import type { MemoryOwner } from '#shared/memory.ts'
import { checkInsight } from '../../extensions/memory/insights.ts'
import { MemoryError, ownerOf } from '../../extensions/memory/memory.ts'
import { type ApiContext, api } from './implementer.ts'

/** Ids become folder names, so only known ones pass. */
function known({ log, repositories }: ApiContext, { sessionId, repositoryId }: MemoryOwner): MemoryOwner {
  return sessionId
    ? ownerOf(log.get(sessionId))
    : { repositoryId: repositoryId && repositories.get(repositoryId).id }
}

export const memory = {
  list: api.memory.list.handler(({ context }) => context.memory.listAll()),
  read: api.memory.read.handler(({ context, input }) => {
    const text = context.memory.read(input.path, known(context, input))
    if (text === undefined) throw new MemoryError(`${input.path} is not a file, or is no longer there.`)
    return text
  }),
  write: api.memory.write.handler(({ context, input }) =>
    context.memory.write(input.path, known(context, input), input.text, input.expected),
  ),
  remove: api.memory.remove.handler(({ context, input }) =>
    context.memory.remove(input.path, known(context, input)),
  ),
  clear: api.memory.clear.handler(({ context }) => {
    context.memory.clear()
    context.insights.clear()
  }),
  insights: api.memory.insights.handler(({ context: { insights, repositories, rules } }) =>
    Promise.all(
      insights.list().map(async (insight) => {
        const repository = repositories.list().find(({ id }) => id === insight.repositoryId)
        const checked = repository && (await checkInsight(insight, rules.forCheckout(repository)))
        return { ...insight, ...checked, holds: checked !== undefined }
      }),
    ),
  ),
  removeInsight: api.memory.removeInsight.handler(({ context, input }) =>
    context.insights.remove(input.insightId),
  ),
}
