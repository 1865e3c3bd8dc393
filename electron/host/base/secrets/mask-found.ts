import { findSecrets } from './find.ts'
import { maskSecrets } from './mask.ts'

const MASK = '[secret]'
/** Keys of providers that Coppice connects to, for which secretlint has no rule. */
const PROVIDER_KEY = /\b(sk-(?=[\w-]*\d)[\w-]{32,}|AIza[\w-]{35}|xai-\w{40,})/g
/** What is left of a word where a title or a summary was shortened. */
const CUT_WORD = /[\w-]{12,}(?=…)/g

function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_, one) => (typeof one === 'string' ? change(one) : one))
}

/**
 * A copy of `value` with known and likely secrets masked. Its strings are searched before they are quoted or
 * escaped, and a secret that is recognized in one is masked in all.
 */
export async function withoutSecrets<Value>(value: Value): Promise<Value> {
  const texts = new Set<string>()
  mapStrings(value, (text) => {
    texts.add(text)
    return text
  })
  // A key of several lines is not recognized with read_file's numbers before them.
  const all = [...texts].join('\n').replace(/^\d+\t/gm, '')
  const found = (await findSecrets(all, 'conversation.txt')).map(({ start, end }) => all.slice(start, end))
  const secrets = [...new Set([...found, ...(all.match(PROVIDER_KEY) ?? [])])]
    // A match can begin in one string and end in another.
    .flatMap((secret) => [secret, ...secret.split('\n').filter((line) => /^\S{20,}\r?$/.test(line))])
    .sort((a, b) => b.length - a.length)
  const mask = (text: string) =>
    maskSecrets(secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text))
  const maskedAll = mask(all)
  const isCutSecret = (word: string) =>
    !maskedAll.replaceAll(`${word}…`, '').includes(word) && all.replaceAll(`${word}…`, '').includes(word)
  return mapStrings(value, (text) =>
    mask(text).replace(CUT_WORD, (word) => (isCutSecret(word) ? MASK : word)),
  )
}
