import { stripVTControlCharacters } from 'node:util'
import { messageOf } from '#shared/problem.ts'

/** Why an action failed. The library's message quotes the page, which has not been reviewed, so only its own words are kept. */
export function explainFailure(error: unknown): string {
  const message = stripVTControlCharacters(messageOf(error))
  const [first = ''] = message.split('\n')
  const matches = /strict mode violation: .* resolved to (\d+) elements/.exec(first)?.[1]
  if (matches) return `${matches} elements match. Name one by its ref.`
  const state = /^ *- element is not (visible|enabled|editable|stable)$/m.exec(message)?.[1]
  if (state) return `The element is not ${state}.`
  if (/ intercepts pointer events$/m.test(message)) return 'Another element covers it.'
  if (message.includes('did not find some options')) return 'The list has no such option.'
  if (message.includes('waiting for locator') && !message.includes('locator resolved to'))
    return 'No element matches. Read the page again for its current refs.'
  return first.split('resolved to')[0] ?? ''
}
