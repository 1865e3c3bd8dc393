import { Dialog } from 'radix-ui'
import { useEffect } from 'react'
import type { Session } from '#shared/session.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { Modal } from '../../ui/dialog.tsx'
import { ApprovalDialog } from './approval-dialog.tsx'

/** A request in full, over the board. It closes with that request, so that no key lands on the next. */
export function RequestDialog({ session, approvalId }: { session: Session; approvalId: string }) {
  const approval = session.chat.approvals.find(({ id }) => id === approvalId)
  useEffect(() => void (approval || closeDialog()), [approval])
  return (
    approval && (
      <Modal wide onClose={closeDialog}>
        <div className="space-y-2 p-3">
          {/* It takes the focus, which would otherwise go to Allow. */}
          <Dialog.Title ref={focus} tabIndex={-1} className="truncate px-1 font-semibold outline-none">
            {session.title}
          </Dialog.Title>
          <Dialog.Description className="sr-only">This session waits for your answer.</Dialog.Description>
          <ApprovalDialog session={session} approval={approval} standsAlone />
        </div>
      </Modal>
    )
  )
}

const focus = (element: HTMLElement | null) => element?.focus()
