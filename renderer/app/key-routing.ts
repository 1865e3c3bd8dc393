// Decides whether a key is a command or text.
import { type AppCommand, currentCommands, isMac } from '../state/commands.ts'
import { useKeyFocus } from '../state/key-focus.ts'
import { showFailure } from '../ui/toasts.tsx'

/** Letters pressed in a read-only side of the diff are commands, though Monaco takes them through a text box. */
const TEXT_BOX =
  'input, textarea:not(.inputarea), [data-editable] .editor.modified *, [data-code] .monaco-editor *'
/** What lies over the page has its own use for letters, and gives the focus back when it closes. */
const OVERLAY = '[data-modal], [data-radix-popper-content-wrapper]'

export async function runCommand(command: AppCommand): Promise<void> {
  try {
    await command.run()
  } catch (error) {
    showFailure(error)
  }
}

/** Escape closes that first, and only then leaves the text. */
function hasSomethingToClose(target: HTMLElement): boolean {
  const inEditor =
    '.ghost-text-decoration, .ghost-text, .find-widget.visible, .monaco-hover:not(.hidden), [data-dismissable], [data-code] .selected-text'
  return Boolean(
    target.closest('.find-widget, [aria-activedescendant], [data-closes-on-escape]') ??
      target.closest('[data-code], [data-editable]')?.querySelector(inEditor),
  )
}

const replyBox = () =>
  document.querySelector<HTMLTextAreaElement>('textarea[aria-label=Message]:not([data-aside] *)')

function commandFor(keys: string): AppCommand | undefined {
  const { isInReview } = useKeyFocus.getState()
  const offered = currentCommands().filter((command) => command.keys === keys)
  return offered.find(({ inReview }) => inReview && isInReview) ?? offered.find(({ inReview }) => !inReview)
}

function runFor(event: KeyboardEvent, keys: string): boolean {
  const command = commandFor(keys)
  if (!command || (command.leavesEditors && (event.target as Element).closest('.monaco-editor'))) return false
  event.preventDefault()
  event.stopPropagation()
  // A held key may move through hunks, but must not decide them unseen.
  if (!event.repeat || keys === 'J' || keys === 'K') void runCommand(command)
  return true
}

/** A key with no modifier, outside any text box. Beside a conversation it is text, unless the user has shown otherwise. */
function onBareKey(event: KeyboardEvent, keys: string): void {
  const { isInReview, isGivingCommands } = useKeyFocus.getState()
  const isCharacter = /^(\S|Dead|Process)$/u.test(event.key)
  const box = isCharacter ? replyBox() : null
  if ((!box || isInReview || isGivingCommands) && runFor(event, keys)) {
    if (isCharacter && !document.activeElement?.matches(TEXT_BOX))
      useKeyFocus.setState({ isGivingCommands: true })
  } else if (box && !isInReview) {
    // The key goes on to whatever has the focus once this returns.
    box.focus()
    box.setSelectionRange(box.value.length, box.value.length)
  }
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.isComposing || event.altKey || document.querySelector('[data-modal]')) return
  const target = event.target as HTMLElement
  // A terminal needs every key that a shell does, so one more leads out of it.
  if (target.closest('[data-terminal]') && !event.metaKey) {
    if (event.ctrlKey && event.code === 'Backquote') {
      document.querySelector<HTMLElement>('[role=tab][data-state=active]')?.focus()
      useKeyFocus.setState({ isGivingCommands: true })
    }
    return
  }
  const isTyping = target.matches(TEXT_BOX)
  const isCovered = target.closest(OVERLAY) !== null
  if (event.key === 'Escape' && !isCovered && !(isTyping && hasSomethingToClose(target))) {
    if (isTyping) target.blur()
    useKeyFocus.setState({ isGivingCommands: true })
  }
  if (event.key === 'Enter') useKeyFocus.setState({ isGivingCommands: false })
  const keys = `${event.shiftKey ? 'Shift+' : ''}${event.key.toUpperCase()}`
  if (isMac ? event.metaKey : event.ctrlKey) return void runFor(event, `Mod+${keys}`)
  // Letters that are meant for an editor that is still loading are no commands either.
  const isAwaited = document.querySelector('[data-awaiting-keys]') !== null
  if (!isTyping && !isCovered && !isAwaited && !event.ctrlKey && !event.metaKey) onBareKey(event, keys)
}

function onFocusMoved({ type, target }: Event): void {
  if (!(target instanceof Element) || target.closest(OVERLAY)) return
  useKeyFocus.setState({ isInReview: target.closest('[data-review]') !== null })
  if (type === 'pointerdown' || target.matches(TEXT_BOX)) useKeyFocus.setState({ isGivingCommands: false })
}

/** Returns a function that stops it. */
export function routeKeys(): () => void {
  const leaving = new AbortController()
  const options = { capture: true, signal: leaving.signal }
  addEventListener('keydown', onKeyDown, options)
  for (const type of ['focusin', 'pointerdown']) addEventListener(type, onFocusMoved, options)
  return () => leaving.abort()
}
