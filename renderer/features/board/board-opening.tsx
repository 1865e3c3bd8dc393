import { useState } from 'react'
import { useOverview, useRemotes } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { TaskComposer } from '../composer/task-composer.tsx'
import { FirstSteps, USES_CLOUD } from '../setup/first-steps.tsx'
import { TourBar } from '../setup/tour.tsx'

/** The top of the board: the composer, or what has to come before it. */
export function BoardOpening() {
  const { repositories, providers, targets, tourRepositoryId } = useOverview()
  const hasAgent = providers.length > 0 || targets.some(({ program }) => program)
  // With several machines, the composer is how the user gets from one to another.
  const hasRemotes = useRemotes().length > 0
  const [usesCloud] = usePreference(USES_CLOUD)
  const hasRepository = repositories.some(({ id, trusted }) => trusted && id !== tourRepositoryId)
  const isSetUp = (hasAgent || hasRemotes || usesCloud) && hasRepository
  // The steps would push the tour's cards out of a small window.
  const [wantsSteps, setWantsSteps] = useState(false)
  const hidesSteps = tourRepositoryId && !wantsSteps && !isSetUp
  return (
    <>
      {tourRepositoryId && <TourBar onSetUp={hidesSteps ? () => setWantsSteps(true) : undefined} />}
      {isSetUp ? <TaskComposer /> : !hidesSteps && <FirstSteps />}
    </>
  )
}
