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
  return [...new Set(attributions.map(({ author }) => author))]
    .map((author) => {
      const turns = attributions.flatMap((one) =>
        one.author === author && one.turn > 0 ? `${one.turn}` : [],
      )
      if (turns.length === 0) return authorNames[author]
      return `${authorNames[author]}, turn${turns.length > 1 ? 's' : ''} ${listed(turns)}`
    })
    .join(' · ')
}
