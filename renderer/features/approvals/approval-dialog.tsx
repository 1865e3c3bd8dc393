import { MessageCircleQuestion, ShieldAlert } from 'lucide-react'
import { useEffect, useId, useRef, useState } from 'react'
import type { ApprovalRequest } from '#shared/events.ts'
import { describeRequest, headingOf } from '#shared/wording.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Caution } from '../../ui/caution.tsx'
import { classes } from '../../ui/classes.ts'
import { CodeBlock, DiffBlock, WithCode } from '../../ui/code.tsx'
import { inputLook } from '../../ui/field.tsx'
import { isSubmitKey } from '../../ui/keys.ts'
import { showFailure } from '../../ui/toasts.tsx'
import {
  AnswerButtons,
  type ApprovalProps,
  answer,
  ignoreSecondClick,
  QuestionButtons,
  reasonDraftOf,
} from './answer.tsx'
import { ArgumentEditor } from './argument-editor.tsx'
import { Offers } from './offers.tsx'
import { ServerForm } from './server-form.tsx'

/** Not modal, and with no shortcut: it takes no focus, so no key meant for a text box can answer it. */
export function ApprovalDialog({ standsAlone, ...props }: ApprovalProps & { standsAlone?: boolean }) {
  const { request } = props.approval
  const waiting = props.session.chat.approvals.length - 1
  const [editing, setEditing] = useState(false)
  const titleId = useId()
  const byKeyboard = useRef(false)
  useEffect(
    () => () => {
      if (byKeyboard.current && document.activeElement === document.body)
        document.querySelector<HTMLElement>('textarea[aria-label=Message]:not([data-aside] *)')?.focus()
    },
    [],
  )
  const Icon = request.kind === 'question' || request.kind === 'form' ? MessageCircleQuestion : ShieldAlert
  return (
    // biome-ignore lint/a11y: the role is one of two that take these
    <div
      role={standsAlone ? 'group' : 'dialog'}
      onClickCapture={ignoreSecondClick}
      onKeyDown={() => {
        byKeyboard.current = true
      }}
      aria-labelledby={titleId}
      className="flex min-h-0 flex-col gap-2 rounded-xl border border-warn-line bg-card p-3"
    >
      <h2 id={titleId} role="alert" className="flex items-center gap-2 font-semibold">
        <Icon aria-hidden size={15} className="shrink-0 text-warn" />
        {headingOf(request, props.session.workspace.preparing && "The worktree's setup")}
        {waiting > 0 && (
          <span className="ml-auto shrink-0 text-xs font-normal text-muted">{waiting} more</span>
        )}
      </h2>
      {request.kind === 'question' ? (
        <Question {...props} request={request} standsAlone={standsAlone} />
      ) : request.kind === 'form' ? (
        <ServerForm
          form={request}
          reason={props.approval.reason}
          repositoryId={props.session.workspace.repositoryId}
          sessionId={props.session.id}
          onAnswer={(allow, input) => answer(props, { allow, input })}
        />
      ) : editing ? (
        <ArgumentEditor {...props} onCancel={() => setEditing(false)} />
      ) : (
        <Permission {...props} onEdit={() => setEditing(true)} />
      )}
    </div>
  )
}

function Permission({ onEdit: editArguments, ...props }: ApprovalProps & { onEdit(): void }) {
  const { request, reason, offers, input } = props.approval
  const onEdit = () =>
    request.kind === 'split'
      ? openDialog({
          ...request,
          name: 'split',
          start: (title, tasks) => answer(props, { allow: true, input: { title, tasks } }),
        })
      : editArguments()
  const { action, subject } = describeRequest(request)
  const [feedback, setFeedback] = useDraft(reasonDraftOf(props))
  const deny = () => answer(props, { allow: false, feedback })
  useCommands([
    { title: `Allow the agent to ${action}`, run: () => answer(props, { allow: true }) },
    { title: "Deny the agent's request", run: deny },
    input && { title: "Edit the request's arguments", run: onEdit },
  ])
  return (
    <>
      <section
        aria-label="What will happen"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it
        tabIndex={0}
        className="max-h-[50vh] min-h-0 space-y-2 overflow-y-auto"
      >
        <CodeBlock whole>{subject}</CodeBlock>
        {request.kind === 'write' && <DiffBlock diff={request.diff} />}
        {request.kind === 'result' && <CodeBlock>{request.content || 'The result is empty.'}</CodeBlock>}
        {'explanation' in request && request.explanation && (
          <p className="line-clamp-3 text-xs break-words">
            <span className="text-muted">The agent says: </span>
            {request.explanation}
          </p>
        )}
        {request.kind === 'opening' ? (
          <Caution>{reason}</Caution>
        ) : (
          <p className="text-xs break-words text-muted">
            <WithCode>{reason}</WithCode>
          </p>
        )}
        {offers?.[0] && <Offers {...props} />}
      </section>
      <div className="flex flex-wrap items-center gap-2">
        <AnswerButtons {...props} feedback={feedback} />
        {input && (
          <Button title="Change the arguments before allowing it" onClick={onEdit}>
            Edit
          </Button>
        )}
        {!['continue', 'server', 'push'].includes(request.kind) && (
          <input
            aria-label="Reason for denying"
            placeholder="Reason, if you deny"
            value={feedback}
            onChange={(event) => setFeedback(event.target.value)}
            onKeyDown={(event) => isSubmitKey(event) && feedback.trim() && deny().catch(showFailure)}
            className={classes(inputLook, 'h-[26px] flex-1 basis-36 text-xs')}
          />
        )}
      </div>
    </>
  )
}

function Question({
  request,
  standsAlone,
  ...props
}: ApprovalProps & { request: ApprovalRequest & { kind: 'question' }; standsAlone?: boolean }) {
  const [feedback, setFeedback] = useDraft(reasonDraftOf(props))
  return (
    <>
      <p className="max-h-[28vh] overflow-y-auto break-words whitespace-pre-wrap">{request.question}</p>
      <div className="flex flex-wrap gap-2">
        <QuestionButtons {...props} options={request.options} />
        {!request.yesOrNo && (
          <ActionButton action={() => answer(props, { allow: false })}>Let it decide</ActionButton>
        )}
      </div>
      {standsAlone ? (
        <input
          aria-label="Your answer"
          placeholder="Or type your answer, and press Enter"
          value={feedback}
          onChange={(event) => setFeedback(event.target.value)}
          onKeyDown={(event) =>
            isSubmitKey(event) &&
            feedback.trim() &&
            answer(props, { allow: true, feedback }).catch(showFailure)
          }
          className={inputLook}
        />
      ) : (
        <p className="text-xs text-muted">Or type your answer below.</p>
      )}
    </>
  )
}
