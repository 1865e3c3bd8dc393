import { ShieldAlert } from 'lucide-react'
import { useId, useState } from 'react'
import { describeRequest } from '#shared/wording.ts'
import { useCommands } from '../../state/commands.ts'
import { classes } from '../../ui/classes.ts'
import { CodeBlock, DiffBlock } from '../../ui/code.tsx'
import { inputLook } from '../../ui/field.tsx'
import { AnswerButtons, type ApprovalProps, answer } from './answer.tsx'

/** Not modal, and with no shortcut: it takes no focus, so no key meant for a text box can answer it. */
export function ApprovalDialog(props: ApprovalProps) {
  const { request, reason } = props.approval
  const { action, subject } = describeRequest(request)
  const waiting = props.session.approvals.length - 1
  const [feedback, setFeedback] = useState('')
  const titleId = useId()
  useCommands([
    { title: `Allow the agent to ${action}`, run: () => answer(props, true) },
    { title: "Deny the agent's request", run: () => answer(props, false, feedback) },
  ])
  return (
    <div
      role="dialog"
      aria-labelledby={titleId}
      className="space-y-2 rounded-xl border border-warn-line bg-card p-3"
    >
      <h2 id={titleId} role="alert" className="flex items-center gap-2 font-semibold">
        <ShieldAlert aria-hidden size={15} className="shrink-0 text-warn" />
        The agent wants to {action}
        {waiting > 0 && (
          <span className="ml-auto shrink-0 text-xs font-normal text-muted">{waiting} more</span>
        )}
      </h2>
      <div className="max-h-[40vh] space-y-2 overflow-y-auto">
        <CodeBlock whole>{subject}</CodeBlock>
        {request.kind === 'write' && <DiffBlock diff={request.diff} />}
      </div>
      {request.kind === 'command' && request.explanation && (
        <p className="line-clamp-3 text-xs break-words">
          <span className="text-muted">The agent says: </span>
          {request.explanation}
        </p>
      )}
      <p className="text-xs text-muted">{reason}</p>
      <div className="flex items-center gap-2">
        <AnswerButtons {...props} feedback={feedback} />
        {request.kind !== 'continue' && (
          <input
            aria-label="Reason for denying"
            placeholder="Reason, if you deny"
            value={feedback}
            onChange={(event) => setFeedback(event.target.value)}
            className={classes(inputLook, 'h-[26px] text-xs')}
          />
        )}
      </div>
    </div>
  )
}
