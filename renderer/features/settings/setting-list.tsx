import { SearchX } from 'lucide-react'
import { hasEveryWord } from '#shared/words.ts'
import { useOverview } from '../../state/host-state.ts'
import { useHostQuery } from '../../state/queries.ts'
import { EmptyState } from '../../ui/empty-state.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Section } from '../../ui/section.tsx'
import { SettingRow } from './setting-row.tsx'

/** A setting goes in the first group that fits it. */
const GROUPS = Object.entries({
  'Local agent':
    /^(github\.copilot(?!.*useInstructionFiles)|chat\.(planAgent|subagents)|coppice\.(models|providers|defaultModel|localModelServers|embeddingModel|webSearch))/,
  Approvals: /^(chat\.(permissions|tools(?!\.terminal))|coppice\.(tools|trusted))/,
  'Sandbox and network': /^(chat\.agent|coppice\.sandbox)\./,
  Terminal: /^chat\.tools\.terminal/,
  'Customization and MCP': /Locations$|Instruction|^chat\.use|\.mcp\./,
  'Editor and browser': /^(inlineChat|workbench|coppice\.(languageServers|checkEdits|suggestions|browser))/,
  Limits: /^coppice\.limits/,
  'Checks and forges': /^coppice\.(checks|forges|pullRequests)/,
  'Cloud and containers': /^(remote|coppice\.(targets|remotes|cloud|containers))/,
  Other: /./,
})

export const groupTitles = GROUPS.map(([title]) => title)

const groupOf = (key: string) => GROUPS.find(([, pattern]) => pattern.test(key))?.[0]

const useSettingEntries = (repositoryId?: string) =>
  useHostQuery((api) => api.settings.list.queryOptions({ input: { repositoryId } }), {
    version: useOverview().revision,
  })

/** A few settings on the page that they bear on, each under the title given for its key. */
export function TitledSettings({ titles }: { titles: Record<string, string> }) {
  return useSettingEntries()
    .data?.filter(({ key }) => titles[key])
    .map((entry) => <SettingRow key={entry.key} entry={entry} title={titles[entry.key]} />)
}

interface SettingListProps {
  search: string
  repositoryId?: string
  /** Nothing else on the page fits the search. */
  isAlone: boolean
}

export function SettingList({ search, repositoryId, isAlone }: SettingListProps) {
  const { data, problem } = useSettingEntries(repositoryId)
  if (!data) return <ProblemNote problem={problem} />
  const found = data.filter(({ key, description, source }) =>
    hasEveryWord(`${key} ${description} ${groupOf(key)} ${source === 'policy' ? 'locked' : ''}`, search),
  )
  if (found.length === 0 && isAlone)
    return (
      <EmptyState icon={SearchX} title="No setting matches">
        Try another word, such as “network” or “timeout”.
      </EmptyState>
    )
  return GROUPS.filter(([title]) => found.some(({ key }) => groupOf(key) === title)).map(([title]) => (
    <Section key={title} title={title}>
      {found
        .filter(({ key }) => groupOf(key) === title)
        .map((entry) => (
          <SettingRow key={`${repositoryId} ${entry.key}`} entry={entry} repositoryId={repositoryId} />
        ))}
    </Section>
  ))
}
