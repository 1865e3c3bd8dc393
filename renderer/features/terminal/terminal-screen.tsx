import type { Terminal } from '@xterm/xterm'
import { use, useEffect, useRef, useState } from 'react'
import { type Problem, toProblem } from '#shared/problem.ts'
import { useSubscription } from '../../state/use-subscription.ts'
import { FileOpeners } from '../../ui/file-link.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { openAddress } from '../worktrees/preview.tsx'
import { fileLinks } from './file-links.ts'

interface TerminalScreenProps {
  id: string
  terminalId: string
  /** Bump it to move the focus here. */
  focusRequest?: number
}

export function TerminalScreen({ id, terminalId, focusRequest }: TerminalScreenProps) {
  const element = useRef<HTMLDivElement>(null)
  const [shown, setShown] = useState<Terminal>()
  const [problem, setProblem] = useState<Problem>()
  const opener = use(FileOpeners)
  useEffect(() => {
    const links = shown && opener && shown.registerLinkProvider(fileLinks(shown, opener))
    return () => links?.dispose()
  }, [shown, opener])
  useEffect(() => {
    if (focusRequest) shown?.focus()
  }, [shown, focusRequest])
  useSubscription(terminalId, async ({ terminals }, signal) => {
    const target = { id, terminalId }
    const { openScreen } = await import('./xterm.ts')
    const screen = await openScreen(element.current as HTMLElement, signal, (address) =>
      openAddress(id, address).catch(showFailure),
    )
    const resize = () =>
      terminals.resize({ ...target, columns: screen.cols, rows: screen.rows }).catch(() => {})
    screen.onResize(resize)
    void resize()
    setProblem(undefined)
    let replayed = false
    try {
      for await (const text of await terminals.attach(target, { signal })) {
        await new Promise<void>((resolve) => screen.write(text, resolve))
        if (replayed) continue
        replayed = true
        // Only now, or the screen would answer questions that programs asked it long ago.
        screen.onData((typed) => terminals.write({ ...target, text: typed }).catch(() => {}))
        setShown(screen)
      }
    } catch (error) {
      if (!replayed && !signal.aborted) setProblem(toProblem(error))
    }
  })
  return (
    <div data-terminal className="h-full bg-canvas py-2 pl-3">
      <ProblemNote problem={problem} />
      <div ref={element} className="h-full overflow-hidden" />
    </div>
  )
}
