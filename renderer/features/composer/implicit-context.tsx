import { CircleAlert, FileText, GitBranch, Plus, X } from 'lucide-react'
import { useState } from 'react'
import { type Attachment, labelOf } from '#shared/attachments.ts'
import { isError } from '#shared/editor.ts'
import { useOpenFile, useShownDiagnosis } from '../../state/open-file.ts'
import { usePreference } from '../../state/preferences.ts'
import { classes } from '../../ui/classes.ts'
import { pillLook } from '../../ui/picker.tsx'
import { Extra } from './extras.tsx'

/** What goes with a message unasked. Leaving out the git state holds for the session, and a file until another is opened. */
export function useImplicitContext(sessionId: string) {
  const open = useOpenFile(sessionId)
  const [withoutGit, setWithoutGit] = usePreference(`without-git.session.${sessionId}`)
  const [leftOut, setLeftOut] = useState<string[]>([])
  const hasErrors = useShownDiagnosis(({ shown }) => shown?.diagnostics.some(isError))
  const file: Attachment | undefined =
    open &&
    (open.lines ? { kind: 'file', path: open.path, lines: open.lines } : { kind: 'open', path: open.path })
  const leavable = (attachment: Attachment, Icon: typeof FileText) => {
    const label = labelOf(attachment)
    const set = (on: boolean) =>
      setLeftOut(on ? leftOut.filter((one) => one !== label) : [...leftOut.slice(-1), label])
    return { attachment, Icon, on: !leftOut.includes(label), set }
  }
  const offered = [
    {
      attachment: { kind: 'git' } as Attachment,
      Icon: GitBranch,
      on: !withoutGit,
      set: (on: boolean) => setWithoutGit(on ? '' : 'yes'),
    },
    ...(file ? [leavable(file, FileText)] : []),
    ...(open && hasErrors ? [leavable({ kind: 'problems', path: open.path }, CircleAlert)] : []),
  ]
  const chips = offered.map(({ attachment, Icon, on, set }) => (
    <Extra key={attachment.kind} isSet={attachment.kind !== 'git' || !on}>
      <button
        type="button"
        aria-pressed={on}
        aria-label={`Context: ${labelOf(attachment)}`}
        title={on ? 'Goes with your message. Press to leave it out' : 'Left out. Press to send it'}
        onClick={() => set(!on)}
        className={classes(pillLook, 'h-5! px-2! text-[11px]!', !on && 'border-dashed line-through')}
      >
        <Icon aria-hidden size={11} className="shrink-0" />
        <span className="truncate">
          {attachment.kind === 'problems' ? 'Problems' : labelOf(attachment).replace(/^.*\/| is open$/g, '')}
        </span>
        {on ? (
          <X aria-hidden size={11} className="shrink-0" />
        ) : (
          <Plus aria-hidden size={11} className="shrink-0" />
        )}
      </button>
    </Extra>
  ))
  return { chips, attachments: offered.flatMap(({ attachment, on }) => (on ? attachment : [])) }
}
