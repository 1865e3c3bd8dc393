import { useState } from 'react'
import { missingBaseOf, type Session } from '#shared/session.ts'
import { host, useRepository } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { BasePicker } from '../composer/base-picker.tsx'

export function MissingBase({ session }: { session: Session }) {
  const problem = missingBaseOf(session)
  if (!problem) return null
  const message = `The base branch ${session.workspace.baseRef} was renamed or deleted. Choose the branch that this work is for.`
  return (
    <ProblemNote problem={{ ...problem, message }}>
      <BaseChoice session={session} />
    </ProblemNote>
  )
}

function BaseChoice({
  session: {
    id,
    workspace: { repositoryId },
  },
}: {
  session: Session
}) {
  const repository = useRepository(repositoryId)
  const { data } = useHostQuery((api) => api.repositories.branches.queryOptions({ input: { repositoryId } }))
  const [picked, setPicked] = useState('')
  const base = picked || data?.current || ''
  return (
    <>
      {repository && <BasePicker repository={repository} base={base} onChange={setPicked} />}
      <ActionButton action={() => host().worktrees.chooseBase({ id, base })}>Use this base</ActionButton>
    </>
  )
}
