// When a provider refuses one part of a request, later requests go without it. Each of these says what has changed, if anything has.
import { modelId } from '#shared/local-agent.ts'
import { toProblem } from '#shared/problem.ts'
import { listed } from '#shared/words.ts'
import { blamedTools } from '../../models/tool-schemas.ts'
import type { Draft } from './request.ts'
import type { Run } from './run.ts'

function refusalIn(error: unknown): string {
  const { code, message, detail } = toProblem(error)
  return ['model-refused', 'model-server-error'].includes(code) ? `${message} ${detail}` : ''
}

export function withoutImages(
  run: Run,
  model: string,
  { conversation }: Draft,
  error: unknown,
): string | undefined {
  const hasImages = conversation.some(
    (entry) => entry.role === 'tool' && entry.results.some(({ images }) => images),
  )
  if (!hasImages || !/image|vision|modal/i.test(refusalIn(error))) return undefined
  run.context.blind.add(model)
  return `${modelId(model)} takes no images, so it gets only the text of results`
}

export function withoutSchemas({ context, offered }: Run, model: string, error: unknown): string | undefined {
  const suspects = offered.flatMap(({ name, isMcp }) =>
    isMcp && !context.refusedSchemas.has(`${model} ${name}`) ? name : [],
  )
  const blamed = blamedTools(refusalIn(error), offered).filter((name) => suspects.includes(name))
  for (const name of blamed) context.refusedSchemas.add(`${model} ${name}`)
  return blamed[0] && `The provider refused the schema of ${listed(blamed)}, so the model is told it in words`
}
