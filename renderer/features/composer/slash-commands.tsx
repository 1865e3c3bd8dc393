import { type KeyboardEvent, useId, useState } from 'react'
import type { AgentCommand } from '#shared/target.ts'
import { classes } from '../../ui/classes.ts'

const MOST_SHOWN = 8

/** Offers the agent's commands while a message is only a slash and the start of a name. */
export function useSlashCommands(commands: AgentCommand[], draft: string, setDraft: (text: string) => void) {
  const id = useId()
  const [cursor, setCursor] = useState({ draft, index: 0 })
  const typed = /^\/(\S*)$/.exec(draft)?.[1]?.toLowerCase()
  const index = cursor.draft === draft ? cursor.index : 0
  const place = (name: string) => name.toLowerCase().indexOf(typed ?? '')
  const matches =
    typed === undefined || index < 0
      ? []
      : commands.filter(({ name }) => place(name) !== -1).sort((a, b) => place(a.name) - place(b.name))
  const complete = ({ name }: AgentCommand) => setDraft(`/${name} `)

  /** Whether it took the key. */
  function onKeyDown({ key, shiftKey, nativeEvent }: KeyboardEvent): boolean {
    const chosen = matches[index]
    if (!chosen || shiftKey || nativeEvent.isComposing) return false
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[key]
    if (step !== undefined) setCursor({ draft, index: (index + step) % matches.length })
    else if (key === 'Escape') setCursor({ draft, index: -1 })
    else if (key === 'Tab' || (key === 'Enter' && chosen.name !== typed)) complete(chosen)
    else return false
    return true
  }

  const first = Math.max(0, index - MOST_SHOWN + 1)
  const list = matches.length > 0 && (
    <div id={id} role="listbox" aria-label="Commands" className="border-b p-1">
      {matches.slice(first, first + MOST_SHOWN).map((command, offset) => (
        <button
          key={command.name}
          id={`${id}-${first + offset}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={first + offset === index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => complete(command)}
          className={classes(
            'flex h-7 w-full items-center gap-2 rounded-md px-2 text-left text-xs',
            first + offset === index && 'bg-selected',
          )}
        >
          <code className="max-w-1/2 shrink-0 truncate">
            /{command.name} <span className="text-muted">{command.hint}</span>
          </code>
          <span className="truncate text-muted">{command.description}</span>
        </button>
      ))}
    </div>
  )
  const boxProps = list ? { 'aria-controls': id, 'aria-activedescendant': `${id}-${index}` } : {}
  return { list, onKeyDown, boxProps }
}
