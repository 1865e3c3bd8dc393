import { betweenMarkers, mergeText } from './merge-text.ts'

type Fields = Record<string, unknown>

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b)

/** Only what `JSON.stringify` wrote, so that JSON typed into a message stays text. */
function fieldsOf(draft: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(draft)
    return isFields(value) && JSON.stringify(value) === draft ? value : undefined
  } catch {
    return undefined
  }
}

/** One draft out of two that were written from `common` without seeing each other. It drops no text of either. */
export function mergeDrafts(common: string, mine: string, theirs: string): string {
  if (mine === common || mine === theirs) return theirs
  if (theirs === common) return mine
  if (!mine || !theirs) return mine || theirs
  const [ours, others] = [fieldsOf(mine), fieldsOf(theirs)]
  return ours && others
    ? JSON.stringify(mergeFields(fieldsOf(common) ?? {}, ours, others))
    : mergeProse(common, mine, theirs)
}

const mergeProse = (common: string, mine: string, theirs: string) =>
  mergeText(common, mine, theirs, (ours, others) => [...others, ...ours]).text

function mergeFields(common: Fields, mine: Fields, theirs: Fields): Fields {
  // An edit of a file has its `text`, and the `base` or the `version` that it started from.
  const isFileEdit = isFields(mine.base) || 'version' in mine
  const mergeField = (name: string) => {
    const [was, ours, others] = [common[name], mine[name], theirs[name]]
    if (isSame(ours, was)) return others
    if (isSame(others, was) || isSame(ours, others)) return ours
    if (typeof ours !== 'string' || typeof others !== 'string') return ours ?? others
    if (!isFileEdit) return mergeProse(String(was ?? ''), ours, others)
    if (name !== 'text') return ours
    const start = was ?? (isFields(mine.base) ? mine.base.text : '')
    return mergeText(String(start), ours, others, betweenMarkers('In another window')).text
  }
  return Object.fromEntries(Object.keys({ ...mine, ...theirs }).map((name) => [name, mergeField(name)]))
}
