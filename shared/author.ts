import { listed } from './words.ts'

/**
 * `script` is the project's setup command or a commit hook. `either` is a change during a command long enough
 * for the user to have made it. `unknown` is one made while a process was running in the background.
 * `other` is someone else's commit on the pull request.
 */
export type Author = 'agent' | 'user' | 'script' | 'other' | 'either' | 'unknown'

export const isUncertain = (author: Author) => author === 'either' || author === 'unknown'

export interface Attribution {
  author: Author
  /** How many messages had been sent, so 0 is before the first. */
  turn: number
  /** The agent's, where the session has several. */
  chat?: string
}

export const authorNames: Record<Author, string> = {
  agent: 'Agent',
  user: 'You',
  script: 'Project script',
  other: 'Pushed by someone else',
  either: "Agent's command or you",
  unknown: 'Unknown author',
}

/** Such as "Agent, turns 1 and 3 · You, turn 2". */
export function describeAuthors(attributions: Attribution[]): string {
  const nameOf = ({ author, chat }: Attribution) => chat ?? authorNames[author]
  return [...new Set(attributions.map(nameOf))]
    .map((name) => {
      const turns = attributions.flatMap((one) => (nameOf(one) === name && one.turn > 0 ? `${one.turn}` : []))
      return turns[0] ? `${name}, turn${turns.length > 1 ? 's' : ''} ${listed(turns)}` : name
    })
    .join(' · ')
}
