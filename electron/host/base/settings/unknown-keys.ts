// Tells a misspelt or misplaced key of Coppice's from another program's.
import { platform } from '../platform/index.ts'
import { restricts } from './restrictions.ts'
import { settingsSchema } from './schema.ts'
import { distance, findName, fold, nearest } from './spelling.ts'

const KEYS = Object.keys(settingsSchema.shape)

/** VS Code's own, which look like slips for one of Coppice's. */
const LOOKALIKES = [
  'chat.agent.enabled',
  'chat.tools.autoApprove',
  'chat.agent.sandbox.enabledWindows',
  'chat.agent.sandbox.fileSystem.windows',
]

/** Whatever is under these is meant to restrict. */
const RESTRICTING_GROUPS = ['chat.agent.sandbox', 'coppice.sandbox', 'coppice.limits']

/** Last words that say which setting is meant, wherever they are put. */
const TELLING_WORDS: Record<string, string> = {
  ...Object.fromEntries(
    KEYS.filter(restricts)
      .map((key) => [key.split('.').at(-1) ?? '', key] as const)
      .filter(([word]) => /[A-Z]/.test(word) && word !== 'autoApprove'),
  ),
  denyRead: platform.fileSystemSetting,
  denyWrite: platform.fileSystemSetting,
  denyList: 'chat.tools.terminal.autoApprove',
  deniedDomains: 'chat.agent.deniedNetworkDomains',
}

const isUnder = (group: string, key: string) => `${fold(key)}.`.startsWith(`${fold(group)}.`)

export const isLookalike = (written: string) => LOOKALIKES.some((key) => isUnder(key, written))

const lacksOneWord = (written: string, key: string) =>
  key.split('.').some((_, index, words) => fold(words.toSpliced(index, 1).join('.')) === fold(written))

/** The key that `written` was meant to be. Undefined if it seems to be another program's. */
export function meantKey(written: string): string | undefined {
  if (isLookalike(written)) return undefined
  const words = written.split('.')
  const [first = ''] = words
  const slip =
    KEYS.find((key) => isUnder(key, written) || `.${fold(written)}`.endsWith(`.${fold(key)}`)) ??
    nearest(written, KEYS, written.length < 20 ? 2 : 4)
  if (slip) return slip
  const isCoppices = distance(first, 'coppice', 2) <= 2
  const isAboutAgents = isCoppices || words.length === 1 || findName(first, ['chat', 'sandbox', 'limits'])
  if (!isAboutAgents) return undefined
  const word = nearest(words.at(-1) ?? '', Object.keys(TELLING_WORDS), 2)
  const group = RESTRICTING_GROUPS.find((one) => isUnder(one, written))
  const inGroup = KEYS.filter((key) => group && isUnder(group, key))
  return (
    (word && TELLING_WORDS[word]) ??
    KEYS.find((key) => words.length > 1 && lacksOneWord(written, key)) ??
    nearest(written, inGroup) ??
    (isCoppices ? nearestKey(written) : undefined)
  )
}

export const nearestKey = (written: string) => nearest(written, KEYS)
