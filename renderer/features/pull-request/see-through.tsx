import { mergeMethods } from '#shared/landing.ts'
import type { SeeThroughChoices } from '#shared/see-through.ts'
import { isSeeingThrough, MOST_ROUNDS } from '#shared/see-through.ts'
import type { Session } from '#shared/session.ts'
import { host } from '../../state/host-state.ts'
import { usePreference } from '../../state/preferences.ts'
import { Checkbox } from '../../ui/checkbox.tsx'
import { classes } from '../../ui/classes.ts'
import { FindingLine } from '../../ui/finding.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { MethodChoice } from './method-choice.tsx'

/** The switch, its two choices, and what it has done. */
export function SeeThroughSwitch({ session }: { session: Session }) {
  const { id } = session
  const { seeThrough: state, pullRequestStatus: status, repositoryId } = session.workspace
  const [usual] = usePreference(`merge-method.${repositoryId}`)
  const methods = status?.methods ?? mergeMethods
  const isOn = isSeeingThrough(state)
  const { push = false, merge } = (isOn && state) || {}
  const choose = (choices?: SeeThroughChoices) =>
    host().delivery.seeThrough({ id, choices }).catch(showFailure)
  return (
    <div className="space-y-2">
      {!state?.done && (
        <>
          <Checkbox
            label="See it through"
            checked={isOn}
            onChange={(on) => choose(on ? { push: false } : undefined)}
          />
          <p className="pl-6 text-xs text-muted">
            The agent fixes failing checks, answers comments from people with write access, and resolves
            conflicts, also with the window closed. It stops after {MOST_ROUNDS} rounds.
          </p>
        </>
      )}
      {isOn && (
        <div className="space-y-2 pl-6">
          <Checkbox
            label="Push its fixes and replies without my review"
            checked={push}
            onChange={(on) => choose({ push: on, merge })}
          />
          <div className="flex min-h-[26px] flex-wrap items-center gap-x-3 gap-y-1">
            <Checkbox
              label="Merge once the forge allows it"
              checked={merge !== undefined}
              onChange={(on) =>
                choose({ push, merge: on ? (methods.find((one) => one === usual) ?? methods[0]) : undefined })
              }
            />
            {merge && (
              <MethodChoice
                methods={methods}
                value={merge}
                onChange={(next) => choose({ push, merge: next })}
              />
            )}
          </div>
          {(push || merge) && (
            <p className="text-xs text-muted">Anything that is worth a look waits for you even so.</p>
          )}
        </div>
      )}
      {state?.did[0] && (
        <ol aria-label="What it did" className={classes('space-y-1', !state.done && 'pl-6')}>
          {[...state.did.entries()].map(([position, text]) => (
            <li key={position}>
              <FindingLine tone="good" text={text} />
            </li>
          ))}
        </ol>
      )}
    </div>
  )
}
