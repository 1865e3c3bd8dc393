import { Sparkles } from 'lucide-react'
import { useEffect, useMemo, useRef, useState } from 'react'
import type { Diagnostic } from '#shared/editor.ts'
import type { Problem } from '#shared/problem.ts'
import { describeKeys, useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { useShownDiagnosis } from '../../state/open-file.ts'
import { ActionMenu } from '../../ui/action-menu.tsx'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { showToast } from '../../ui/toasts.tsx'
import { disposing, type Editing } from './editing.ts'
import { InlineChatBox } from './inline-chat-box.tsx'
import { selectedLines } from './line-edits.ts'
import { type InlineChat, useInlineChat } from './use-inline-chat.ts'
import { useLanguage } from './use-language.ts'
import { useGhostText, useNextEdit } from './use-suggestions.ts'

const INLINE_CHAT_KEYS = 'Mod+I'

/** The cause of an error is often a few lines away. */
const LINES_AROUND_FIX = 5

const WRITE_DOCS = 'Add documentation comments, in the style of this language and file. Change no code.'

function fixProblem(
  inline: InlineChat,
  { model }: Editing,
  { line, end, message, source }: Diagnostic,
): void {
  const start = Math.max(1, Math.min(line, model.getLineCount()) - LINES_AROUND_FIX)
  // The empty line after the last one is no line of the file's.
  const lastLine = model.getLineCount() - Number(model.getLineLength(model.getLineCount()) === 0)
  const count = Math.max(1, Math.min(lastLine, end.line + LINES_AROUND_FIX) - start + 1)
  const where = model.getLineContent(Math.min(line, model.getLineCount())).trim()
  inline.open({ instruction: `Fix: ${message} (${source})\nIt is on this line: ${where}` }, { start, count })
}

function smartActions(inline: InlineChat, editing: Editing) {
  const { view, model } = editing
  const selectionOrFile = () =>
    selectedLines(view) ?? { start: 1, count: Math.max(1, model.getLineCount() - 1) }
  function fixHere() {
    const caret = view.getPosition()?.lineNumber ?? 1
    const distance = ({ line }: Diagnostic) => Math.abs(line - caret)
    const [nearest] =
      useShownDiagnosis.getState().shown?.diagnostics.toSorted((a, b) => distance(a) - distance(b)) ?? []
    if (nearest) fixProblem(inline, editing, nearest)
    else showToast({ message: 'No problem is known in this file.' })
  }
  return [
    { title: 'Fix this problem', run: fixHere },
    { title: 'Explain', run: () => inline.open('explain', selectionOrFile()) },
    { title: 'Write tests', run: () => inline.open('tests', selectionOrFile()) },
    { title: 'Write docs', run: () => inline.open({ instruction: WRITE_DOCS }, selectionOrFile()) },
  ]
}

/** All that helps with a file's text. It lays a box over the editor and a bar under it. */
export function EditorAids({
  id,
  path,
  view,
  model,
  fix,
  opensChat,
}: Editing & { fix?: { fix?: Diagnostic }; opensChat?: boolean }) {
  const editing = useMemo(() => ({ id, path, view, model }), [id, path, view, model])
  const [trouble, setTrouble] = useState<Problem>()
  const { suggestions } = useOverview()
  useLanguage(editing)
  useGhostText(editing, setTrouble)
  const nextEdit = useNextEdit(editing, setTrouble)
  const inline = useInlineChat(editing)
  const actions = smartActions(inline, editing)
  const chat = { title: 'Inline chat', keys: INLINE_CHAT_KEYS, run: () => inline.open() }
  const chooseModels = () => openDialog({ name: 'suggestions' })
  useCommands([chat, ...actions, { title: 'Choose models for suggestions', run: chooseModels }])

  const latest = useRef({ inline, editing, menu: [chat, ...actions] })
  latest.current = { inline, editing, menu: [chat, ...actions] }
  useEffect(
    () => void (fix?.fix && fixProblem(latest.current.inline, latest.current.editing, fix.fix)),
    [fix],
  )
  useEffect(
    () =>
      disposing(
        latest.current.menu.map(({ title }, index) =>
          view.addAction({
            id: `coppice.action${index}`,
            label: title,
            contextMenuGroupId: '1_modification',
            contextMenuOrder: index,
            run: () => latest.current.menu[index]?.run(),
          }),
        ),
      ),
    [view],
  )

  useEffect(() => void (opensChat && latest.current.inline.open()), [opensChat])

  const isOn = suggestions.inline ?? suggestions.nextEdit
  const standing = !isOn
    ? 'off'
    : !trouble
      ? 'on'
      : trouble.code === 'file-withheld'
        ? 'not for this file'
        : 'failing'
  return (
    <>
      {inline.chat && <InlineChatBox editing={editing} inline={inline} />}
      <div className="relative z-20 flex h-8 shrink-0 items-center gap-1 border-t bg-canvas px-1 text-xs">
        <Button variant="quiet" title={describeKeys(INLINE_CHAT_KEYS)} onClick={chat.run}>
          <Sparkles aria-hidden size={12} />
          {inline.hasProposalPutAway ? 'Show the proposal' : 'Inline chat'}
        </Button>
        <ActionMenu label="Smart actions" groups={[actions]} />
        <p role="status" className="min-w-0 flex-1 truncate text-center text-accent">
          {nextEdit && (
            <span data-dismissable>
              {nextEdit.isHere ? 'Tab accepts the edit' : `Tab goes to an edit on line ${nextEdit.line}`}
            </span>
          )}
        </p>
        <Button
          variant="quiet"
          title={trouble?.message}
          className={classes(standing === 'failing' && 'text-warn!')}
          onClick={() => openDialog({ name: 'suggestions', problem: trouble })}
        >
          Suggestions: {standing}
        </Button>
      </div>
    </>
  )
}
