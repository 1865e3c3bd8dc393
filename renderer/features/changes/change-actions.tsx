import { useState } from 'react'
import type { Session } from '#shared/session.ts'
import { count, listed } from '#shared/words.ts'
import { useCommands } from '../../state/commands.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host } from '../../state/host-state.ts'
import { ActionMenu, type MenuAction } from '../../ui/action-menu.tsx'
import { showToast } from '../../ui/toasts.tsx'
import { Waiting } from '../../ui/waiting.tsx'

/** What a model can do with all of the changes, and the ways of `viewing` them. */
export function ChangeActions({ session: { id }, viewing }: { session: Session; viewing: MenuAction[] }) {
  const [reviewing, setReviewing] = useState(false)
  async function review() {
    setReviewing(true)
    try {
      const { findings, unread } = await host().assist.review({ id })
      const found =
        findings > 0 ? `The review left ${count(findings, 'comment')}.` : 'The review found nothing.'
      showToast({ message: unread[0] ? `${found} It did not read ${listed(unread, 3)}.` : found })
    } finally {
      setReviewing(false)
    }
  }
  const actions = [
    ...(reviewing ? [] : [{ title: 'Review the changes with the model', run: review }]),
    { title: 'Generate a commit message', run: () => openDialog({ name: 'commit-message', sessionId: id }) },
  ]
  useCommands([...viewing, ...actions])
  return (
    <>
      {reviewing && (
        <div className="flex text-xs">
          <Waiting>Reviewing</Waiting>
        </div>
      )}
      <ActionMenu label="More on the changes" groups={[viewing, actions]} />
    </>
  )
}
