import { Minus, Plus } from 'lucide-react'
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { type Problem, toProblem } from '#shared/problem.ts'
import type { AgentCommand, Image } from '#shared/target.ts'
import { useDialog } from '../../state/dialogs.ts'
import { getDraft, useDraft } from '../../state/drafts.ts'
import { useMachine, useRemote } from '../../state/host-state.ts'
import { Button } from '../../ui/button.tsx'
import { IconButton } from '../../ui/icon-button.tsx'
import { isSubmitKey } from '../../ui/keys.ts'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { type MentionScope, useMentions } from './completions.ts'
import { Extra, ShowsExtras } from './extras.tsx'
import { AttachButton, AttachedImages, addImages, attachImages, takeImages } from './images.tsx'
import { useSlashCommands } from './slash-commands.ts'
import { useSuggestions } from './suggestions.tsx'

interface ComposerProps {
  label: string
  placeholder: string
  draftKey: string
  submitLabel: string
  onSubmit(text: string, images: Image[]): Promise<unknown>
  commands?: AgentCommand[]
  /** The repository's prompts and skills are commands too. */
  picksAgent: boolean
  mentions: MentionScope
  /** Each in an `Extra`. */
  extras?: ReactNode
  /** What the Up key puts into an empty box. */
  recall?(): Promise<string | undefined>
  allowsEmpty?: boolean
  /** May hold the text back, by not calling `send`. */
  beforeSubmit?(send: () => void): void
  /** Bump it to move the focus here. */
  focusRequest?: number
  pickers: ReactNode
  /** At the end of the row. */
  actions?: ReactNode
  /** Shown above the text and sent with it, so that the text may be empty. */
  attached?: ReactNode
  below?: ReactNode
}

export function Composer({
  label,
  placeholder,
  draftKey,
  submitLabel,
  onSubmit,
  commands = [],
  picksAgent,
  mentions,
  extras,
  recall,
  allowsEmpty,
  beforeSubmit = (send) => send(),
  focusRequest,
  pickers,
  actions,
  attached,
  below,
}: ComposerProps) {
  const [draft, setDraft] = useDraft(draftKey)
  const [problem, setProblem] = useState<Problem>()
  const isLinked = !useRemote(useMachine())?.problem
  useEffect(() => {
    if (isLinked) setProblem((shown) => (shown?.code === 'remote-unreachable' ? undefined : shown))
  }, [isLinked])
  const box = useRef<HTMLTextAreaElement>(null)
  const [showsExtras, setShowsExtras] = useState(false)
  const [caret, setCaret] = useState(0)
  const mentioning = useMentions(mentions, draft.slice(0, caret))
  const commanding = useSlashCommands(commands, draft, picksAgent ? mentions.repositoryId : undefined)
  const offered = mentioning ?? commanding
  const suggestions = useSuggestions(offered, (text) => {
    const end = offered === mentioning ? caret : draft.length
    const start =
      draft.slice(0, end - (offered?.typed.length ?? 0)) + text + (/(\/\/|=)$/.test(text) ? '' : ' ')
    flushSync(() => setDraft(start + draft.slice(end)))
    box.current?.setSelectionRange(start.length, start.length)
    setCaret(start.length)
  })
  const attach = (files: File[]) =>
    attachImages(draftKey, files).catch((error) => setProblem(toProblem(error)))

  // biome-ignore lint/correctness/useExhaustiveDependencies: the box's height follows its text
  useLayoutEffect(() => fitToText(box.current), [draft])
  useEffect(() => {
    let width = 0
    const resized = new ResizeObserver(([entry]) => {
      if (entry?.contentRect.width !== width) requestAnimationFrame(() => fitToText(box.current))
      width = entry?.contentRect.width ?? 0
    })
    if (box.current) resized.observe(box.current)
    return () => resized.disconnect()
  }, [])

  // A request waits for the dialog above to close.
  const isCovered = useDialog(({ dialog }) => dialog !== undefined)
  const served = useRef<number>(undefined)
  useLayoutEffect(() => {
    if (isCovered || focusRequest === undefined || served.current === focusRequest) return
    served.current = focusRequest
    box.current?.focus()
  }, [focusRequest, isCovered])

  const submit = () => (draft.trim() || attached || allowsEmpty ? beforeSubmit(send) : box.current?.focus())

  async function send() {
    // Cleared at once, so that the next task can be typed while this one starts.
    setDraft('')
    const images = takeImages(draftKey)
    box.current?.focus()
    setProblem(undefined)
    try {
      await onSubmit(draft, images)
    } catch (error) {
      addImages(draftKey, images)
      setDraft([draft, getDraft(draftKey)].filter(Boolean).join('\n\n'))
      setProblem(toProblem(error))
    }
  }

  return (
    <div className="space-y-2">
      <div className="@container rounded-xl border bg-card has-[textarea:focus]:border-accent/60">
        {suggestions.list}
        {attached}
        <AttachedImages draftKey={draftKey} />
        <textarea
          ref={box}
          aria-label={label}
          placeholder={placeholder}
          rows={1}
          data-draft={draftKey}
          value={draft}
          onChange={({ target }) => {
            setDraft(target.value)
            setCaret(target.selectionEnd)
          }}
          onSelect={({ currentTarget }) => setCaret(currentTarget.selectionEnd)}
          {...suggestions.boxProps}
          onPaste={({ clipboardData }) =>
            clipboardData.types.includes('text/plain') || attach([...clipboardData.files])
          }
          onKeyDown={(event) => {
            if (suggestions.onKeyDown(event)) return event.preventDefault()
            if (event.key === 'ArrowUp' && !draft && !event.nativeEvent.isComposing)
              recall?.().then((text) => getDraft(draftKey) || setDraft(text ?? ''), showFailure)
            if (!isSubmitKey(event)) return
            event.preventDefault()
            submit()
          }}
          className="block max-h-[35vh] w-full resize-none bg-transparent px-3.5 pt-2.5 pb-1.5 text-base outline-none"
        />
        <div className="hidden flex-wrap items-center gap-1 px-2 pb-1 has-data-shown:flex">
          <ShowsExtras value={showsExtras}>
            <Extra>
              <AttachButton onFiles={attach} />
            </Extra>
            {extras}
          </ShowsExtras>
        </div>
        <div className="flex items-center px-2 pb-2">
          <IconButton
            icon={showsExtras ? Minus : Plus}
            label="More options"
            aria-expanded={showsExtras}
            onClick={() => setShowsExtras(!showsExtras)}
          />
          {pickers}
          <span className="flex-1" />
          {actions}
          <Button variant="primary" className="ml-1.5" onClick={submit}>
            {submitLabel}
          </Button>
        </div>
      </div>
      <ProblemNote problem={problem} />
      {below}
    </div>
  )
}

function fitToText(box: HTMLTextAreaElement | null): void {
  if (!box) return
  box.style.height = 'auto'
  box.style.height = `${box.scrollHeight}px`
}
