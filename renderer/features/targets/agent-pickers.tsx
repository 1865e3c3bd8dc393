import { Compass, type LucideIcon, SlidersHorizontal } from 'lucide-react'
import { capabilitiesOf } from '#shared/capabilities.ts'
import type { Level } from '#shared/permissions.ts'
import type { Problem } from '#shared/problem.ts'
import type { AgentChoice, AgentOffer, AgentOption } from '#shared/target.ts'
import { openDialog } from '../../state/dialogs.ts'
import { useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { classes } from '../../ui/classes.ts'
import { MenuGroup, MenuItem } from '../../ui/menu.tsx'
import { Picker, pillLook } from '../../ui/picker.tsx'
import { Spinner } from '../../ui/waiting.tsx'
import { afterWarning } from '../permissions/level-picker.tsx'

export interface Offered {
  target: string
  offer?: AgentOffer
  problem?: Problem
  loading: boolean
  reload(): void
}

/** With a session, what its agent offers there. */
export function useOffer(
  target: string,
  repositoryId: string,
  session?: { id: string; offeredAt?: number; starting: boolean },
): Offered {
  const { revision } = useOverview()
  // An agent that is starting is about to say, so a second one is not started to ask.
  const asks =
    !capabilitiesOf(target).chatModel &&
    (capabilitiesOf(target).remote || !(session?.starting && !session.offeredAt))
  const { data, problem, loading, reload } = useHostQuery(
    (_, client) => ({
      queryKey: ['offer', target, repositoryId, session?.id],
      queryFn: async () => ({
        target,
        offer: await client.targets.offer({ target, repositoryId, id: session?.id }),
      }),
    }),
    { version: session?.offeredAt ?? revision, enabled: asks },
  )
  const offer = data?.target === target ? data.offer : undefined
  return { target, offer, problem: loading ? undefined : problem, loading: loading && asks, reload }
}

interface AgentPickersProps {
  offered: Offered
  picks: Record<string, string>
  level: Level
  onPick(option: string, value: string): unknown
  onLevel(level: Level): unknown
}

const ICONS: Record<string, LucideIcon | undefined> = { model: undefined, mode: Compass, agent: Compass }

export function AgentPickers({ offered, picks, level, onPick, onLevel }: AgentPickersProps) {
  const { offer, problem, loading, target, reload } = offered
  const lacksLogin = useOverview().targets.some(({ id, login }) => id === target && login === 'missing')
  const signIn = () => openDialog({ name: 'sign-in', target })
  const warning = (label: string, onClick: () => void) => (
    <button
      type="button"
      title={problem?.message}
      onClick={onClick}
      className={classes(pillLook, 'border-warn-line text-warn!')}
    >
      {label}
    </button>
  )
  if (problem?.code === 'agent-login') return warning('Sign in…', signIn)
  if (problem) return warning('It did not start. Try again', reload)
  if (!offer)
    return (
      loading && (
        <span role="status" className={pillLook}>
          <Spinner />
          Asking for its models
        </span>
      )
    )

  const current = ({ id, value, choices }: AgentOption) =>
    choices.find((choice) => choice.value === picks[id] && !(choice.unasking && level === 'default')) ??
    choices.find((choice) => choice.value === value)
  const pick = ({ id }: AgentOption, { value, unasking }: AgentChoice) => {
    if (!unasking || level !== 'default') return onPick(id, value)
    afterWarning('bypass', async () => {
      await onLevel('bypass')
      await onPick(id, value)
    })
  }
  const items = (option: AgentOption) =>
    option.choices.map((choice) => (
      <MenuItem
        key={choice.value}
        id={`${option.id} ${choice.value}`}
        label={choice.name}
        hint={choice.unasking && level === 'default' ? 'With Bypass Approvals' : choice.description}
        chosen={choice === current(option)}
        onSelect={() => pick(option, choice)}
      />
    ))
  const others = offer.options.filter(({ id }) => !Object.hasOwn(ICONS, id))
  return (
    <>
      {lacksLogin && warning('Sign in…', signIn)}
      {Object.entries(ICONS).map(([id, icon]) => {
        const option = offer.options.find((one) => one.id === id)
        return (
          option && (
            <Picker
              key={id}
              label={option.name}
              icon={icon}
              isUsual={id !== 'model' && current(option) === option.choices[0]}
              shown={(current(option)?.name ?? option.value).replace(/^Default \(.*\)$/, `Default ${id}`)}
              warn={current(option)?.unasking}
            >
              {() => items(option)}
            </Picker>
          )
        )
      })}
      {others.length > 0 && (
        <Picker label="Setting" icon={SlidersHorizontal} shown="Options" isUsual>
          {() =>
            others.map((option) => (
              <MenuGroup key={option.id} heading={option.name}>
                {items(option)}
              </MenuGroup>
            ))
          }
        </Picker>
      )}
    </>
  )
}
