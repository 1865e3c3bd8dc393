import type { ModelFacts } from '#shared/spending.ts'

export interface ListedModel extends ModelFacts {
  id: string
  /** The model behind an Azure deployment. */
  model?: string
}

/** Without case, punctuation, a date at the end or a vendor in brackets. */
export const plainName = (name: string) => name.toLowerCase().replace(/\(.*\)|-\d{8}$|[^a-z\d]/g, '')

const versionOf = ({ id }: ListedModel) =>
  id
    .replace(/-\d{8}$/, '')
    .match(/\d+/g)
    ?.join('.') ?? ''

export function findNamed(models: ListedModel[], name: string): ListedModel | undefined {
  // Claude's agents name only a family, which means its newest.
  const family = /^(sonnet|opus|haiku)$/.test(name) ? models.filter(({ id }) => id.includes(name)) : []
  return (
    models.find(({ id }) => plainName(id.replace(/.*\//, '')) === plainName(name)) ??
    family.sort((a, b) => versionOf(b).localeCompare(versionOf(a), 'en', { numeric: true }))[0]
  )
}
