import type { ModelFacts, Spent, Usage } from '#shared/spending.ts'
import { figure, today } from '#shared/words.ts'
import { openDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { ActionButton } from '../../ui/action-button.tsx'
import { Button } from '../../ui/button.tsx'
import { Page } from '../../ui/page.tsx'
import { Entry, Section } from '../../ui/section.tsx'
import { TitledSettings } from '../settings/setting-list.tsx'
import { SpentLines } from './spent-lines.tsx'
import { useCost, useSpendingDays } from './use-cost.ts'

const CAPS = {
  'coppice.limits.sessionDollars': 'Dollars for a session',
  'coppice.limits.dailyDollars': 'Dollars for a day',
}

function describeFacts({ price, contextTokens, images }: ModelFacts = {}, usage?: Usage): string {
  const unknown = usage?.dollars ? 'It reports its own cost' : 'Price unknown, so a cap asks before using it'
  return [
    price
      ? price.input || price.output
        ? `$${price.input} in, $${price.output} out for a million tokens`
        : 'Free'
      : unknown,
    contextTokens && `context of ${figure(contextTokens)}`,
    images !== undefined && (images ? 'takes images' : 'text only'),
  ]
    .filter(Boolean)
    .join(' · ')
}

export function SpendingPage() {
  const { profiles, facts, catalogueDate } = useOverview()
  const days = useSpendingDays()
  const used = new Map(days.flatMap(({ spent }) => Object.entries(spent)))
  const unlisted = [...used.keys()].filter((model) => !profiles[model])
  const edit = (model?: string) => () => openDialog({ name: 'model-profile', model })
  return (
    <Page
      title="Spending"
      lead={`What your sessions have used, at the prices of ${catalogueDate} from models.dev. Your own figures win. A subscription's use is shown at API prices.`}
    >
      <Section title="Prices and Auto" action={<Button onClick={edit()}>Add a model</Button>}>
        {Object.entries(profiles).map(([model, profile], index) => (
          <Entry
            key={model}
            title={model}
            detail={`${describeFacts(facts[model])} · ${profile.auto === false ? 'not for Auto' : 'for Auto'}`}
          >
            {index > 0 && (
              <ActionButton
                title="Auto prefers the first"
                action={async () =>
                  host().settings.set({ key: 'coppice.models', value: { [model]: profile, ...profiles } })
                }
              >
                Put first
              </ActionButton>
            )}
            <Button onClick={edit(model)}>Edit</Button>
            <ActionButton action={async () => host().models.setProfile({ model })}>Remove</ActionButton>
          </Entry>
        ))}
        {unlisted.map((model) => (
          <Entry key={model} title={model} detail={describeFacts(facts[model], used.get(model))}>
            {!used.get(model)?.dollars && (
              <Button onClick={edit(model)}>{facts[model]?.price ? 'Edit' : 'Set its price'}</Button>
            )}
          </Entry>
        ))}
        <li className="px-3.5 py-2.5 text-xs text-muted">
          Auto uses the first model that you list here, and the cheapest for Ask, subagents and summaries. It
          passes over one that has just failed or whose context is too small.
        </li>
      </Section>
      <Section title="Caps">
        <TitledSettings titles={CAPS} />
      </Section>
      <Section title="By day">
        {days.map(({ day, spent }) => (
          <Day key={day} day={day} spent={spent} />
        ))}
        {days.length === 0 && <Entry title="Nothing yet" detail="Start a task." />}
      </Section>
    </Page>
  )
}

function Day({ day, spent }: { day: string; spent: Spent }) {
  return (
    <li className="space-y-1 px-3.5 py-2.5">
      <p className="flex justify-between font-medium">
        <span>{day === today() ? 'Today' : day}</span> <span className="tabular-nums">{useCost(spent)}</span>
      </p>
      <SpentLines spent={spent} />
    </li>
  )
}
