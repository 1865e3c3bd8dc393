import { useState } from 'react'
import { methodWords } from '#shared/landing-wording.ts'
import type { Session } from '#shared/session.ts'
import { count } from '#shared/words.ts'
import { closeDialog } from '../../state/dialogs.ts'
import { useDraft } from '../../state/drafts.ts'
import { host } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { useHostQuery } from '../../state/queries.ts'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { showToast } from '../../ui/toasts.tsx'
import { useAction } from '../../ui/use-action.ts'
import { CollisionLines } from '../collisions/collision-notes.tsx'
import { messageDraftOf } from './commit-message-dialog.tsx'
import { type Choice, DeliveryProblem, Selection, useSelection } from './delivery-parts.tsx'

const ways = { ...methodWords, apply: 'Apply to checkout' }

const effects: Record<keyof typeof ways, string> = {
  merge: 'Commits the work, and adds a merge commit if the branch has moved on.',
  squash: 'Adds all of the work as one commit, your own commits included.',
  rebase: 'Commits the work on top of the branch.',
  apply: 'Changes the files in your checkout, and commits nothing.',
}

export function MergeDialog({ session }: { session: Session }) {
  const { id } = session
  const { baseRef, repositoryId } = session.workspace
  const [usual, remember] = usePreference(`local-method.${repositoryId}`)
  const [way, setWay] = useState((usual || 'merge') as keyof typeof ways)
  const [choice, setChoice] = useState<Choice>({ acceptedOnly: false })
  const selection = useSelection(session, choice, { route: way === 'apply' ? way : 'merge' })
  const [isCleared, setCleared] = useState(false)
  const [typed, setTyped] = useDraft(messageDraftOf(id))
  const proposed =
    useHostQuery((api) => api.delivery.wording.queryOptions({ input: { id } })).data?.message ?? ''
  const { busy, problem, run } = useAction(selection.plan.reload)
  async function land(skipHooks = false) {
    const { delivery } = host()
    if (way === 'apply') {
      showToast({
        message: `Changed ${count((await delivery.apply(selection.request)).length, 'file')} in your checkout`,
      })
    } else {
      const { commit } = await delivery.merge({
        ...selection.request,
        method: way,
        message: typed || (isCleared ? '' : undefined),
        skipHooks,
      })
      showToast({ message: `Merged, as \`${commit.slice(0, 7)}\`` })
    }
    remember(way)
    setTyped('')
    closeDialog()
  }
  return (
    <FormDialog
      title={way === 'apply' ? 'Apply to your checkout' : `Merge into ${baseRef}`}
      description={`This happens on ${session.machine ?? 'your machine'}, and pushes nothing. Your uncommitted work is never overwritten.`}
      onClose={closeDialog}
      onSubmit={() => run(land)}
      submit={{ label: ways[way], busy }}
    >
      <div className="space-y-1.5">
        <div className="flex">
          <Segmented label="Method" value={way} options={ways} onChange={setWay} />
        </div>
        <p className="text-xs text-muted">{effects[way]}</p>
      </div>
      {way !== 'apply' && (
        <Field
          label="Commit message"
          rows={3}
          value={typed || (isCleared ? '' : proposed)}
          onChange={(text) => {
            setTyped(text)
            setCleared(true)
          }}
        />
      )}
      <Selection session={session} selection={selection} onChange={setChoice} />
      {!problem && <CollisionLines session={session} />}
      <DeliveryProblem session={session} problem={problem} onSkipHooks={() => run(() => land(true))} />
    </FormDialog>
  )
}
