import { host, useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { Checkbox } from '../../ui/checkbox.tsx'
import { classes } from '../../ui/classes.ts'
import { Section } from '../../ui/section.tsx'
import { showFailure } from '../../ui/toasts.tsx'
import { Locked } from '../settings/setting-row.tsx'

const KEY = 'coppice.tools.ask'

const moments = { beforeRun: 'Ask before it runs', beforeResult: 'Review its result' }

type Asks = Record<string, Partial<Record<keyof typeof moments, boolean>>>

export function ToolApprovals() {
  const { data } = useHostQuery(
    (_, client) => ({
      queryKey: ['tool-approvals'],
      queryFn: async () => ({
        tools: await client.permissions.tools(),
        setting: (await client.settings.list({})).find(({ key }) => key === KEY),
      }),
    }),
    { version: useOverview().revision },
  )
  if (!data?.setting) return null
  const locked = data.setting.source === 'policy'
  const asks = data.setting.value as Asks
  const rows = [...new Set(data.tools.map(({ source }) => source))].flatMap((source) => [
    { name: `${source}/*`, title: `All ${source} tools`, parent: undefined },
    ...data.tools
      .filter((tool) => tool.source === source)
      .map(({ name }) => ({ name, title: name, parent: `${source}/*` })),
  ])
  const set = (name: string, moment: string, on: boolean) =>
    host()
      .settings.set({ key: KEY, value: { ...asks, [name]: { ...asks[name], [moment]: on } } })
      .catch(showFailure)
  return (
    <Section title="Tools" action={locked && <Locked />}>
      <li className="flex gap-2 px-3.5 py-2 text-xs text-muted">
        <span className="flex-1">These add to what the rules already ask.</span>
        {Object.values(moments).map((title) => (
          <span key={title} className="w-28 text-center">
            {title}
          </span>
        ))}
      </li>
      {rows.map(({ name, title, parent }) => (
        <li key={name} className="flex items-center gap-2 px-3.5 py-1.5">
          <span className={classes('flex-1 truncate', parent ? 'pl-4 font-mono text-xs' : 'font-medium')}>
            {title}
          </span>
          {(Object.keys(moments) as (keyof typeof moments)[]).map((moment) => (
            <div key={moment} className="grid w-28 place-items-center">
              <Checkbox
                hideLabel
                label={`${title}: ${moments[moment]}`}
                disabled={locked}
                checked={asks[name]?.[moment] ?? asks[parent ?? '']?.[moment] ?? false}
                onChange={(on) => set(name, moment, on)}
              />
            </div>
          ))}
        </li>
      ))}
    </Section>
  )
}
